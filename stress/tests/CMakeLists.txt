poolcheck_test(stress_tests
  SOURCES cause_test.cpp files_test.cpp merge_test.cpp readers_test.cpp reorder_test.cpp
          symbols_test.cpp
  LIBRARIES poolcheck_stress poolcheck_properties)
target_include_directories(stress_tests PRIVATE ../src)

# These drive real workers through the command, with the command's own test harness.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE "test_" "Supervisor." name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script} --verbose)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 COST 100 LABELS end-to-end ENVIRONMENT
    "POOLCHECK=$<TARGET_FILE:poolcheck_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/cli/tests/end_to_end")
endforeach()
