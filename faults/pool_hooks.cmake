# Ready-made faults for the reference pool, for people's own tests.
add_library(poolcheck_pool_faults INTERFACE)
add_library(poolcheck::pool_faults ALIAS poolcheck_pool_faults)
set_target_properties(poolcheck_pool_faults PROPERTIES EXPORT_NAME pool_faults)
target_include_directories(poolcheck_pool_faults INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(poolcheck_pool_faults INTERFACE poolcheck_pool)

# These tests join the pool's own, so that its headers are compiled once.
if(POOLCHECK_TESTS)
  target_sources(pool_test PRIVATE ${CMAKE_CURRENT_LIST_DIR}/tests/pool_faults_test.cpp)
  target_link_libraries(pool_test PRIVATE poolcheck_pool_faults)
endif()
