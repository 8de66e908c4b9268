# How the project's own targets are compiled.

option(POOLCHECK_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
set(POOLCHECK_SANITIZER "" CACHE STRING "Value of -fsanitize= for code that runs outside workers")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Parsing headers is most of the compile time, so each target is compiled as one source. A file that
# must stand alone sets SKIP_UNITY_BUILD_INCLUSION.
option(POOLCHECK_UNITY "Compile each target as one source" ON)
set(CMAKE_UNITY_BUILD ${POOLCHECK_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_package(Threads REQUIRED)

# A newer compiler's new warning must not stop someone who only wants to use poolcheck.
set(is_tested_compiler OFF)
if(PROJECT_IS_TOP_LEVEL AND "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES
                            "^(GNU 12|Clang 14)\\.")
  set(is_tested_compiler ON)
endif()
option(POOLCHECK_WERROR "Treat warnings as errors" ${is_tested_compiler})

function(poolcheck_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
                         $<$<BOOL:${POOLCHECK_WERROR}>:-Werror>)
  # Keeps the checkout's path out of __FILE__, so that a compiler cache serves every checkout.
  target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
endfunction()

# Ordinary code: it follows the preset's build type and sanitizer.
function(poolcheck_target target)
  poolcheck_warnings(${target})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  if(POOLCHECK_SANITIZER)
    target_compile_options(${target} PRIVATE -fsanitize=${POOLCHECK_SANITIZER}
                           -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${POOLCHECK_SANITIZER})
  endif()
endfunction()

# Code that shares a process with the code under test. It is never instrumented and always
# optimised, so that it stays invisible to the race detectors in every preset.
function(poolcheck_worker_target target)
  poolcheck_warnings(${target})
  target_compile_options(${target} PRIVATE -O2 -fno-plt)
  # g++ would clear and copy small structures with `rep` instructions, which are slow to start.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(${target} PRIVATE -mtune=znver2)
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

if(POOLCHECK_TESTS)
  enable_testing()
  find_package(GTest CONFIG REQUIRED)
  include(GoogleTest)
  add_custom_target(threaded_tests)
endif()

# poolcheck_test(NAME [THREADED] SOURCES ... LIBRARIES ...): one GoogleTest program. THREADED says
# that it runs our code on real threads, so the gate runs it under ThreadSanitizer too.
function(poolcheck_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "THREADED" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  poolcheck_target(${name})
  # Optimising a test takes longer than running it.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  set(label unit)
  if(test_THREADED)
    set(label threaded)
    add_dependencies(threaded_tests ${name})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 LABELS ${label})
endfunction()

# poolcheck_end_to_end_tests(SUITE): each end_to_end/test_NAME.py is the CTest test SUITE.NAME.
function(poolcheck_end_to_end_tests suite)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(environment POOLCHECK=$<TARGET_FILE:poolcheck_command>
                  PYTHONPATH=${PROJECT_SOURCE_DIR}/cli/tests/end_to_end)
  file(GLOB scripts CONFIGURE_DEPENDS end_to_end/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    string(REGEX REPLACE "^test_" "${suite}." name ${name})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script} --verbose)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 COST 100 LABELS end-to-end
                         ENVIRONMENT "${environment}")
  endforeach()
endfunction()
