poolcheck_test(properties_tests SOURCES judge_test.cpp scenarios_test.cpp
               LIBRARIES poolcheck_properties)
