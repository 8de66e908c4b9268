poolcheck_test(cli_tests
  SOURCES build_cache_test.cpp flags_test.cpp inference_test.cpp recipe_test.cpp
          text_report_test.cpp timeline_test.cpp words_test.cpp
  LIBRARIES poolcheck_infer)

# These use the command as a person would, and read its reports with parsers that are not ours.
poolcheck_end_to_end_tests(EndToEnd)
