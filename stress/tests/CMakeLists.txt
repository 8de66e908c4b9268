poolcheck_test(stress_tests
  SOURCES cause_test.cpp files_test.cpp merge_test.cpp readers_test.cpp reorder_test.cpp
          symbols_test.cpp
  LIBRARIES poolcheck_stress poolcheck_properties)
target_include_directories(stress_tests PRIVATE ../src)

# These drive real workers through the command, with the command's own test harness.
poolcheck_end_to_end_tests(Supervisor)
