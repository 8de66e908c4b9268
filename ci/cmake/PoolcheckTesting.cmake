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

# Appends to `sources` and `flags` what it takes to link against these libraries. The project's own
# are compiled again from their sources, so that they are instrumented, and are listed in `rebuilt`.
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
      list(APPEND rebuilt ${library})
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
      get_property(dependencies TARGET ${library} PROPERTY ${scope}LINK_LIBRARIES)
      _poolcheck_add_libraries(${dependencies})
    endforeach()
  endforeach()
  foreach(result sources flags visited rebuilt)
    set(${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Appends to `lines` each item of a list, which may be a generator expression, after a prefix.
function(_poolcheck_add_lines prefix items)
  set(lines "${lines}$<$<NOT:$<STREQUAL:${items},>>:${prefix}$<JOIN:${items},\n${prefix}>\n>"
      PARENT_SCOPE)
endfunction()

# Appends to `lines` the model's language standard, then each later one that a target asks for.
function(_poolcheck_add_standards language model targets)
  set(levels 90 99 11 17 23)
  set(suffix "")
  if(language STREQUAL CXX)
    set(levels 98 11 14 17 20 23 26)
    set(suffix ++)
  endif()
  get_property(lowest TARGET ${model} PROPERTY ${language}_STANDARD)
  if(lowest)
    list(FIND levels ${lowest} first)
  else()
    list(FIND levels "${CMAKE_${language}_STANDARD_DEFAULT}" first)
    math(EXPR first "${first} + 1")
  endif()
  get_property(extensions TARGET ${model} PROPERTY ${language}_EXTENSIONS)
  set(dialect gnu)
  if(NOT "${extensions}" STREQUAL "" AND NOT extensions)
    set(dialect c)
  endif()
  string(TOLOWER ${language}_std feature)
  foreach(level IN LISTS levels)
    list(FIND levels ${level} position)
    if(position LESS first)
      continue()
    endif()
    set(wanted 0)
    foreach(target IN LISTS targets)
      string(APPEND wanted ",$<STREQUAL:${level},$<TARGET_PROPERTY:${target},${language}_STANDARD>>"
             ",$<IN_LIST:${feature}_${level},$<TARGET_PROPERTY:${target},COMPILE_FEATURES>>")
    endforeach()
    # CMake knows how this compiler spells the level, as in c++2b.
    set(flag "${CMAKE_${language}${level}_EXTENSION_COMPILE_OPTION}")
    if(NOT flag)
      set(flag -std=gnu${suffix}${level})
    endif()
    string(REPLACE =gnu =${dialect} flag "${flag}")
    string(APPEND lines "$<$<OR:${wanted}>:${flag}\n>")
  endforeach()
  set(lines "${lines}" PARENT_SCOPE)
endfunction()

# Writes the file for --flags-from. Only file(GENERATE) can evaluate $<COMPILE_LANGUAGE>, so the
# flags cannot go on the test's command line. Later lines win, so the model's come last.
function(_poolcheck_write_flags model language)
  get_property(rebuilt TARGET ${model} PROPERTY POOLCHECK_REBUILT)
  get_property(sources TARGET ${model} PROPERTY POOLCHECK_SOURCES)
  set(targets ${rebuilt} ${model})
  set(lines "")
  foreach(target ${model} ${rebuilt})
    _poolcheck_add_lines(-I "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  endforeach()
  foreach(target IN LISTS targets)
    _poolcheck_add_lines(-D "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  endforeach()
  foreach(target IN LISTS targets)
    get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
    get_directory_property(text DIRECTORY ${folder} DEFINITION CMAKE_${language}_FLAGS)
    string(APPEND lines "SHELL:${text}\n")
    foreach(config IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
      string(TOUPPER CMAKE_${language}_FLAGS_${config} variable)
      get_directory_property(text DIRECTORY ${folder} DEFINITION ${variable})
      string(REPLACE ">" "$<ANGLE-R>" text "${text}")
      string(APPEND lines "$<$<CONFIG:${config}>:SHELL:${text}\n>")
    endforeach()
  endforeach()
  _poolcheck_add_standards(${language} ${model} "${targets}")
  foreach(target IN LISTS targets)
    string(APPEND lines "SHELL:$<TARGET_PROPERTY:${target},COMPILE_FLAGS>\n")
    _poolcheck_add_lines("" "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>")
    set(prefixes -I -D SHELL: "")
    set(properties INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS)
    foreach(file IN LISTS sources)
      foreach(prefix property IN ZIP_LISTS prefixes properties)
        get_property(items SOURCE ${file} TARGET_DIRECTORY ${target} PROPERTY ${property})
        if(NOT "${items}" STREQUAL "")
          _poolcheck_add_lines("${prefix}" "${items}")
        endif()
      endforeach()
    endforeach()
  endforeach()
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${model}-$<CONFIG>.${language}.flags
       CONTENT "${lines}" CONDITION $<COMPILE_LANGUAGE:${language}> TARGET ${model})
endfunction()

# Appends to `command` the options that give poolcheck what CMake would compile `sources` with.
# CMake works that out for the model: a target that links the libraries and is never built.
function(_poolcheck_inherit_flags name libraries)
  set(languages "")
  if(CMAKE_C_COMPILER_LOADED AND (sources MATCHES "\\.c(;|$)" OR NOT CMAKE_CXX_COMPILER_LOADED))
    list(APPEND languages C)
  endif()
  set(others ${sources})
  list(FILTER others EXCLUDE REGEX "\\.c$")
  if(CMAKE_CXX_COMPILER_LOADED AND (others OR NOT languages))
    list(APPEND languages CXX)
  endif()
  if(NOT languages)
    message(FATAL_ERROR "poolcheck_add_test needs a project with the language C or CXX")
  endif()

  string(SHA1 digest "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  string(SUBSTRING ${digest} 0 12 digest)
  set(model poolcheck_flags_${digest})
  add_library(${model} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_link_libraries(${model} PRIVATE ${libraries})
  set_target_properties(${model} PROPERTIES POOLCHECK_REBUILT "${rebuilt}"
                                            POOLCHECK_SOURCES "${sources}")
  foreach(language IN LISTS languages)
    set_property(TARGET ${model} PROPERTY LINKER_LANGUAGE ${language})
    # CMAKE_CXX_FLAGS counts as it stands at the end of the directory.
    cmake_language(EVAL CODE
                   "cmake_language(DEFER CALL _poolcheck_write_flags ${model} ${language})")
    list(APPEND command --flags-from
         ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${model}-$<CONFIG>.${language}.flags)
  endforeach()
  set(command "${command}" PARENT_SCOPE)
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
  set(rebuilt "")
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
  if(NOT DEFINED arg_TARGET)
    _poolcheck_inherit_flags(${arg_NAME} "${arg_LIBRARIES}")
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

  # Reports are of the whole campaign, so their options are the merge's.
  set(file_option "--(json|junit|sarif|markdown|html|perfetto|write-baseline)")
  set(shard_options "")
  set(merge_options "")
  set(previous "")
  foreach(word IN LISTS arg_OPTIONS)
    if(word MATCHES "^(${file_option}(=.*)?|--github|--all-steps)$"
       OR previous MATCHES "^${file_option}$")
      list(APPEND merge_options "${word}")
    else()
      list(APPEND shard_options "${word}")
    endif()
    set(previous "${word}")
  endforeach()

  # A shard passes if it gives a verdict, whichever that is. The merge decides.
  set(reports "")
  foreach(shard RANGE 1 ${arg_SHARDS})
    set(report poolcheck-out/${arg_NAME}/shard-${shard}.json)
    list(APPEND reports ${report})
    add_test(NAME ${arg_NAME}.${shard}
             COMMAND poolcheck::command ${command} ${shard_options} --jobs 1
                     --shard ${shard}/${arg_SHARDS} --json ${report} -- ${flags}
             COMMAND_EXPAND_LISTS)
    set_tests_properties(${arg_NAME}.${shard} PROPERTIES ENVIRONMENT "${environment}"
                         LABELS poolcheck FIXTURES_SETUP ${arg_NAME}.shards
                         PASS_REGULAR_EXPRESSION "\n(held|violated|inconclusive): [^\n]*\n$")
  endforeach()
  add_test(NAME ${arg_NAME} COMMAND poolcheck::command merge ${reports} ${merge_options})
  set_tests_properties(${arg_NAME} PROPERTIES LABELS poolcheck FIXTURES_REQUIRED ${arg_NAME}.shards)
endfunction()
