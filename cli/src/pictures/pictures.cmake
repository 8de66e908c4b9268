# Adds the HTML page and the Perfetto trace to poolcheck_cli. The page's files are compiled in.

function(poolcheck_read_page_files variable)
  set(text "")
  foreach(name IN LISTS ARGN)
    set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page/${name})
    file(READ ${path} part)
    string(APPEND text "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

poolcheck_read_page_files(page_template page.html)
poolcheck_read_page_files(page_style page.css lanes.css)
poolcheck_read_page_files(page_script
  elements.js outline.js drawing.js lanes.js source.js finding.js coverage.js main.js)
configure_file(${CMAKE_CURRENT_LIST_DIR}/page_files.hpp.in generated/page_files.hpp @ONLY)

target_include_directories(poolcheck_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_sources(poolcheck_cli PRIVATE
  ${CMAKE_CURRENT_LIST_DIR}/arrows.cpp
  ${CMAKE_CURRENT_LIST_DIR}/excerpts.cpp
  ${CMAKE_CURRENT_LIST_DIR}/html.cpp
  ${CMAKE_CURRENT_LIST_DIR}/perfetto.cpp
  ${CMAKE_CURRENT_LIST_DIR}/spans.cpp
  ${CMAKE_CURRENT_LIST_DIR}/timeline.cpp
)
