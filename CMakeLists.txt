cmake_minimum_required(VERSION 3.25)
project(poolcheck VERSION 0.1.0 LANGUAGES C CXX)

include(ci/cmake/targets.cmake)

foreach(folder pool scheduler faults properties stress cli adapters)
  add_subdirectory(${folder})
endforeach()
