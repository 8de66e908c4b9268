# The cases are small programs with known outcomes. A host of their own explores them, so these
# tests need nothing outside this folder.
file(GLOB case_sources CONFIGURE_DEPENDS cases/*.cpp)
add_library(scheduler_cases OBJECT ${case_sources})
poolcheck_warnings(scheduler_cases)
target_compile_options(scheduler_cases PRIVATE -O1 -g1 -UNDEBUG -fsanitize=thread
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan -Wno-use-after-free>)
target_include_directories(scheduler_cases PRIVATE .)
target_link_libraries(scheduler_cases PRIVATE poolcheck_scheduler_headers)

add_library(scheduler_test_host OBJECT host.cpp)
poolcheck_worker_target(scheduler_test_host)
target_link_libraries(scheduler_test_host PRIVATE poolcheck_scheduler_headers)

add_library(scheduler_test_main OBJECT cases_test.cpp)
poolcheck_warnings(scheduler_test_main)
target_compile_options(scheduler_test_main PRIVATE -O0)
target_link_libraries(scheduler_test_main PRIVATE poolcheck_scheduler_headers GTest::gtest)

add_library(scheduler_test_fibers SHARED)
set_target_properties(scheduler_test_fibers PROPERTIES OUTPUT_NAME poolcheck_test_fibers)
target_link_libraries(scheduler_test_fibers PRIVATE poolcheck_scheduler_fibers scheduler_test_host)
target_link_options(scheduler_test_fibers PRIVATE -Wl,-Bsymbolic-functions,-z,now)

set(wrap_memory -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset)

add_executable(scheduler_fibers_test $<TARGET_OBJECTS:scheduler_cases>)
target_link_libraries(scheduler_fibers_test PRIVATE scheduler_test_main scheduler_test_fibers GTest::gtest)
target_link_options(scheduler_fibers_test PRIVATE -no-pie ${wrap_memory})
add_test(NAME scheduler.controlled COMMAND scheduler_fibers_test)

add_executable(scheduler_threads_test $<TARGET_OBJECTS:scheduler_cases>)
target_link_libraries(scheduler_threads_test PRIVATE scheduler_test_main poolcheck_scheduler_threads
                      scheduler_test_host GTest::gtest)
target_link_options(scheduler_threads_test PRIVATE -no-pie -fsanitize=thread
                    -Wl,@${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libpoolcheck_tsan.wrap)
add_test(NAME scheduler.tsan COMMAND scheduler_threads_test --slow-engine)
