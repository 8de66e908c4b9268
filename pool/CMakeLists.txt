add_library(poolcheck_pool INTERFACE)
add_library(poolcheck::pool ALIAS poolcheck_pool)
set_target_properties(poolcheck_pool PROPERTIES EXPORT_NAME pool)
target_include_directories(poolcheck_pool INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(poolcheck_pool INTERFACE cxx_std_20)
target_link_libraries(poolcheck_pool INTERFACE Threads::Threads)

if(POOLCHECK_TESTS)
  find_package(rapidcheck CONFIG REQUIRED)
  poolcheck_test(pool_test THREADED
    SOURCES tests/backpressure_test.cpp tests/cancellation_test.cpp tests/cpu_count_test.cpp
            tests/forks_test.cpp tests/future_test.cpp tests/lifecycle_test.cpp
            tests/model_test.cpp tests/nesting_test.cpp tests/stats_test.cpp
            tests/workers_test.cpp
    LIBRARIES poolcheck::pool rapidcheck)
  if(NOT POOLCHECK_SANITIZER)
    target_sources(pool_test PRIVATE tests/allocation_test.cpp)
  endif()
  add_subdirectory(example)
endif()

option(POOLCHECK_POOL_BENCHMARK "Build pool_benchmark, which needs oneTBB, Asio, Eigen and Qt" OFF)
if(POOLCHECK_POOL_BENCHMARK)
  add_subdirectory(benchmarks)
endif()
