cmake_minimum_required(VERSION 3.25)
project(poolcheck VERSION 0.2.2 LANGUAGES C CXX
        DESCRIPTION "Tests thread pools and threaded programs, one schedule at a time")

# A project that only wants the reference pool then needs no other package.
option(POOLCHECK_COMMAND "Build the poolcheck command and its engines" ${PROJECT_IS_TOP_LEVEL})

include(ci/cmake/targets.cmake)
include(ci/cmake/PoolcheckTesting.cmake)

add_subdirectory(pool)
if(POOLCHECK_COMMAND)
  foreach(folder scheduler faults properties properties/bench stress cli adapters)
    add_subdirectory(${folder})
  endforeach()
  include(ci/cmake/layout.cmake)
else()
  include(faults/pool_hooks.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(ci/cmake/package.cmake)
endif()
