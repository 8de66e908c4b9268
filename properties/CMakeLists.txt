add_library(poolcheck_properties_headers INTERFACE)
target_include_directories(poolcheck_properties_headers INTERFACE include)
target_link_libraries(poolcheck_properties_headers
                      INTERFACE poolcheck_faults_headers poolcheck_scheduler_headers)
