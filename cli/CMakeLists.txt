find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# The text report stands apart, since users' test programs link it too.
add_library(poolcheck_text STATIC
  src/text/finding_text.cpp
  src/text/interleaving.cpp
  src/text/layout.cpp
  src/text/story.cpp
  src/text/summary_text.cpp
  src/text/words.cpp
)
target_include_directories(poolcheck_text PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           PRIVATE src)
target_link_libraries(poolcheck_text PUBLIC poolcheck_stress)
set_target_properties(poolcheck_text PROPERTIES POSITION_INDEPENDENT_CODE ON)

# All of the command that does not read its command line.
add_library(poolcheck_cli STATIC
  src/bench/page.cpp
  src/bench/results.cpp
  src/bench/sweep.cpp
  src/builder/build_cache.cpp
  src/builder/builder.cpp
  src/builder/builtins.cpp
  src/builder/flags.cpp
  src/builder/installation.cpp
  src/builder/interrupt.cpp
  src/builder/recipe.cpp
  src/builder/tool.cpp
  src/formats/formats.cpp
  src/formats/github.cpp
  src/formats/junit.cpp
  src/formats/repository.cpp
  src/formats/sarif.cpp
)
target_include_directories(poolcheck_cli PUBLIC src)
target_compile_definitions(poolcheck_cli PUBLIC POOLCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(poolcheck_cli PUBLIC poolcheck_text poolcheck_pool fmt::fmt
                      PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::xxhash)

add_executable(poolcheck_command
  src/commands/bench.cpp
  src/commands/check.cpp
  src/commands/main.cpp
  src/commands/manual.cpp
  src/commands/merge.cpp
  src/commands/outputs.cpp
  src/commands/replay.cpp
  src/commands/run.cpp
  src/commands/search_options.cpp
  src/commands/subject.cpp
  src/commands/terminal.cpp
)
add_executable(poolcheck::command ALIAS poolcheck_command)
set_target_properties(poolcheck_command PROPERTIES OUTPUT_NAME poolcheck EXPORT_NAME command)
target_link_libraries(poolcheck_command PRIVATE poolcheck_cli CLI11::CLI11)
add_dependencies(poolcheck_command poolcheck_bench poolcheck_worker_libraries)
add_library(poolcheck::controlled ALIAS poolcheck_controlled)
set_target_properties(poolcheck_controlled PROPERTIES EXPORT_NAME controlled)

# None of this is hot, and optimising it would triple the wait for a first run.
foreach(target poolcheck_text poolcheck_cli poolcheck_command)
  poolcheck_target(${target})
  target_compile_options(${target} PRIVATE -O0)
endforeach()

if(POOLCHECK_TESTS)
  add_subdirectory(tests)
endif()
