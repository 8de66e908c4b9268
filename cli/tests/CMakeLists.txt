poolcheck_test(cli_tests
  SOURCES build_cache_test.cpp flags_test.cpp inference_test.cpp recipe_test.cpp
          text_report_test.cpp timeline_test.cpp words_test.cpp
  LIBRARIES poolcheck_infer)

# These use the command as a person would, and read its reports with parsers that are not ours.
# Each file is one CTest test.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE "test_" "EndToEnd." name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script} --verbose)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 COST 100 LABELS end-to-end
                       ENVIRONMENT "POOLCHECK=$<TARGET_FILE:poolcheck_command>")
endforeach()
