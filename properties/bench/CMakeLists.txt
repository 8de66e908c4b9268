# What `poolcheck bench` links an adapter with, in place of the driver.
add_library(poolcheck_bench STATIC main.cpp measurements.cpp subject.cpp tasks.cpp)
poolcheck_worker_target(poolcheck_bench)
target_link_libraries(poolcheck_bench PRIVATE poolcheck_properties_headers)
