find_package(benchmark CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(Qt6 CONFIG REQUIRED COMPONENTS Core)

add_executable(pool_benchmark main.cpp asio.cpp eigen.cpp qt.cpp reference.cpp tbb.cpp)
poolcheck_target(pool_benchmark)
# Apart, so that no library's macros or inlining decisions affect another's figures.
set_target_properties(pool_benchmark PROPERTIES UNITY_BUILD OFF)
target_link_libraries(pool_benchmark PRIVATE poolcheck::pool benchmark::benchmark TBB::tbb
                      Boost::headers Eigen3::Eigen Qt6::Core)
