# For projects that use poolcheck: poolcheck_instrument() and poolcheck_add_test().
# docs/gating-ci.md and docs/reproducing-a-race.md show them in use.
include_guard(GLOBAL)

function(_poolcheck_require_command caller)
  if(NOT TARGET poolcheck::command)
    message(FATAL_ERROR "${caller} needs the poolcheck command. Set POOLCHECK_COMMAND to ON "
                        "before adding poolcheck, or install it and use find_package(poolcheck).")
  endif()
endfunction()

# poolcheck_instrument(TARGETS target...)
#
# Builds these programs and libraries so that `poolcheck run --exe` can control them. A program that
# links one of the libraries is linked for it too. Run by themselves, they behave as before.
function(poolcheck_instrument)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "TARGETS")
  _poolcheck_require_command(poolcheck_instrument)
  if(NOT arg_TARGETS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: poolcheck_instrument(TARGETS target...)")
  endif()
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  # The engine must come before the C library, and be loaded even if nothing names it.
  set(link_options "$<${is_program}:-no-pie>" "LINKER:--wrap=memcpy,--wrap=memmove,--wrap=memset"
                   "LINKER:--no-as-needed")
  foreach(target IN LISTS arg_TARGETS)
    # Only the compiler gets -fsanitize=thread: the engine stands in for ThreadSanitizer's runtime.
    target_compile_options(${target} PRIVATE -fsanitize=thread -g -U_FORTIFY_SOURCE -fno-lto
      $<$<COMPILE_LANGUAGE:C>:-fexceptions>
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-tsan> $<$<COMPILE_LANG_AND_ID:C,GNU>:-Wno-tsan>
      $<$<OR:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<COMPILE_LANG_AND_ID:C,Clang>>:-gdwarf-aranges>)
    target_link_options(${target} PUBLIC ${link_options})
    # target_link_libraries() would clash with a project that calls it without PRIVATE or PUBLIC.
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      get_property(libraries TARGET ${target} PROPERTY ${property})
      set_property(TARGET ${target} PROPERTY ${property} poolcheck::controlled ${libraries})
    endforeach()
  endforeach()
endfunction()

# Appends to `sources` and `flags` what it takes to compile and link against these libraries. The
# project's own are compiled again from their sources, so that they are instrumented.
function(_poolcheck_add_libraries)
  foreach(library IN LISTS ARGN)
    string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" library "${library}")
    if(library IN_LIST visited OR library MATCHES "^(::@|\\$<|poolcheck::controlled$)")
      continue()
    endif()
    list(APPEND visited ${library})
    if(NOT TARGET ${library})
      string(REGEX REPLACE "^([^-/].*)" "-l\\1" library "${library}")
      list(APPEND flags ${library})
      continue()
    endif()

    get_property(type TARGET ${library} PROPERTY TYPE)
    get_property(is_imported TARGET ${library} PROPERTY IMPORTED)
    set(scopes INTERFACE_)
    if(NOT is_imported AND NOT type STREQUAL INTERFACE_LIBRARY)
      list(APPEND scopes "")
      get_property(folder TARGET ${library} PROPERTY SOURCE_DIR)
      get_property(files TARGET ${library} PROPERTY SOURCES)
      list(FILTER files INCLUDE REGEX "\\.(c|cc|cpp|cxx|C)$")
      foreach(file IN LISTS files)
        cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${folder} NORMALIZE)
        list(APPEND sources ${file})
      endforeach()
    elseif(NOT type STREQUAL INTERFACE_LIBRARY)
      list(APPEND flags $<TARGET_LINKER_FILE:${library}>)
    endif()

    foreach(scope IN LISTS scopes)
      set(folders $<TARGET_PROPERTY:${library},${scope}INCLUDE_DIRECTORIES>)
      set(macros $<TARGET_PROPERTY:${library},${scope}COMPILE_DEFINITIONS>)
      list(APPEND flags "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
                        "$<$<BOOL:${macros}>:-D$<JOIN:${macros},$<SEMICOLON>-D>>")
      get_property(dependencies TARGET ${library} PROPERTY ${scope}LINK_LIBRARIES)
      _poolcheck_add_libraries(${dependencies})
    endforeach()
  endforeach()
  foreach(result sources flags visited)
    set(${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

# poolcheck_add_test(NAME name
#                    POOL file... | PROGRAM file... | TARGET program
#                    [LIBRARIES target...] [FLAGS flag...] [ARGS argument...]
#                    [OPTIONS option...] [SHARDS count])
#
# Adds a CTest test that runs poolcheck with --ci: `check` on a pool's adapter or header, `run` on
# a program's sources, or `run --exe` on a target given to poolcheck_instrument(). ARGS are for the
# program and OPTIONS for poolcheck. With SHARDS, the parts are tests that `ctest -j` runs at once.
function(poolcheck_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;TARGET;SHARDS"
                        "POOL;PROGRAM;LIBRARIES;FLAGS;ARGS;OPTIONS")
  _poolcheck_require_command(poolcheck_add_test)
  set(subjects "")
  foreach(keyword POOL PROGRAM TARGET)
    if(DEFINED arg_${keyword})
      list(APPEND subjects ${keyword})
    endif()
  endforeach()
  if(NOT DEFINED arg_NAME OR arg_UNPARSED_ARGUMENTS OR NOT subjects MATCHES "^[A-Z]+$")
    message(FATAL_ERROR "poolcheck_add_test needs a NAME and one of POOL, PROGRAM and TARGET")
  endif()

  set(sources "")
  set(flags ${arg_FLAGS})
  set(visited "")
  foreach(file IN LISTS arg_POOL arg_PROGRAM)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND sources ${file})
  endforeach()
  _poolcheck_add_libraries(${arg_LIBRARIES})
  list(TRANSFORM arg_ARGS PREPEND --arg=)
  if(DEFINED arg_POOL)
    set(command check ${sources})
  elseif(DEFINED arg_PROGRAM)
    set(command run ${sources} ${arg_ARGS})
  else()
    set(command run --exe $<TARGET_FILE:${arg_TARGET}> ${arg_ARGS})
  endif()
  list(APPEND command --ci)
  if(NOT arg_OPTIONS MATCHES "(^|;)--out[=;]")
    list(APPEND command --out poolcheck-out/${arg_NAME})
  endif()

  set(environment "")
  if(CMAKE_CXX_COMPILER)
    set(environment CXX=${CMAKE_CXX_COMPILER})
  endif()
  if(NOT DEFINED arg_SHARDS)
    add_test(NAME ${arg_NAME} COMMAND poolcheck::command ${command} ${arg_OPTIONS} -- ${flags}
             COMMAND_EXPAND_LISTS)
    set_tests_properties(${arg_NAME} PROPERTIES ENVIRONMENT "${environment}" LABELS poolcheck)
    return()
  endif()

  # A shard passes if it gives a verdict, whichever that is. The merge decides.
  set(reports "")
  foreach(shard RANGE 1 ${arg_SHARDS})
    set(report poolcheck-out/${arg_NAME}/shard-${shard}.json)
    list(APPEND reports ${report})
    add_test(NAME ${arg_NAME}.${shard}
             COMMAND poolcheck::command ${command} ${arg_OPTIONS} --jobs 1
                     --shard ${shard}/${arg_SHARDS} --json ${report} -- ${flags}
             COMMAND_EXPAND_LISTS)
    set_tests_properties(${arg_NAME}.${shard} PROPERTIES ENVIRONMENT "${environment}"
                         LABELS poolcheck FIXTURES_SETUP ${arg_NAME}.shards
                         PASS_REGULAR_EXPRESSION "\n(held|violated|inconclusive): [^\n]*\n$")
  endforeach()
  add_test(NAME ${arg_NAME} COMMAND poolcheck::command merge ${reports})
  set_tests_properties(${arg_NAME} PROPERTIES LABELS poolcheck FIXTURES_REQUIRED ${arg_NAME}.shards)
endfunction()
