find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
find_library(POOLCHECK_CONTEXT_ARCHIVE libboost_context.a REQUIRED)

add_library(poolcheck_scheduler_headers INTERFACE)
target_include_directories(poolcheck_scheduler_headers INTERFACE include)

file(GLOB shared_sources CONFIGURE_DEPENDS src/core/*.cpp src/model/*.cpp src/strategies/*.cpp)

# An engine is the shared model and one folder of its own, compiled as a whole so that the hot
# path inlines across files.
function(poolcheck_scheduler_engine folder)
  file(GLOB own_sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  set(target poolcheck_scheduler_${folder})
  add_library(${target} OBJECT ${shared_sources} ${own_sources})
  poolcheck_worker_target(${target})
  target_include_directories(${target} PRIVATE src src/${folder})
  # The compiler must not turn our definitions of libc's functions into calls to one another.
  target_compile_options(${target} PRIVATE -O3 -g1 -msse4.1 -mpopcnt -mcx16 -fno-semantic-interposition
                         -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free -fno-builtin-strnlen
                         -fno-stack-protector -fcf-protection=none -U_FORTIFY_SOURCE)
  target_link_libraries(${target} PUBLIC poolcheck_scheduler_headers)
endfunction()

poolcheck_scheduler_engine(fibers)
target_link_libraries(poolcheck_scheduler_fibers PRIVATE Boost::headers
                      PUBLIC ${POOLCHECK_CONTEXT_ARCHIVE})

poolcheck_scheduler_engine(threads)
target_link_libraries(poolcheck_scheduler_threads PRIVATE Boost::headers
                      PUBLIC ${POOLCHECK_CONTEXT_ARCHIVE})
target_compile_options(poolcheck_scheduler_threads PRIVATE
                       -include threads/own_memory_functions.hpp -fplt)

# The linker options for a program with that engine, to pass as -Wl,@FILE.
set(wrapped memcpy memmove memset __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort)
set(entries read_range write_range vptr_read vptr_update atomic_thread_fence atomic_signal_fence)
foreach(size 1 2 4 8 16)
  math(EXPR bits "${size} * 8")
  list(APPEND entries read${size} write${size} unaligned_read${size} unaligned_write${size})
  foreach(operation load store exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_nand
          compare_exchange_strong compare_exchange_weak compare_exchange_val)
    list(APPEND entries atomic${bits}_${operation})
  endforeach()
endforeach()
list(TRANSFORM entries PREPEND __tsan_)
list(APPEND wrapped ${entries})
list(JOIN wrapped "\n--wrap=" options)
file(CONFIGURE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libpoolcheck_tsan.wrap
     CONTENT "--wrap=${options}\n")

if(POOLCHECK_TESTS)
  add_subdirectory(tests)
endif()
