add_library(poolcheck_faults_headers INTERFACE)
target_include_directories(poolcheck_faults_headers INTERFACE include)
include(pool_hooks.cmake)

# Compiled into properties' worker objects, since one OBJECT library does not carry another's.
add_library(poolcheck_faults_injector INTERFACE)
target_sources(poolcheck_faults_injector INTERFACE src/injector.cpp)
target_link_libraries(poolcheck_faults_injector
                      INTERFACE poolcheck_faults_headers poolcheck_scheduler_headers)
