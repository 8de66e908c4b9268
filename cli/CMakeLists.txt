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
target_link_libraries(poolcheck_text PUBLIC poolcheck_stress poolcheck_properties_headers)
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
  src/builder/inherited_flags.cpp
  src/builder/installation.cpp
  src/builder/interrupt.cpp
  src/builder/recipe.cpp
  src/builder/tool.cpp
  src/formats/formats.cpp
  src/formats/github.cpp
  src/formats/junit.cpp
  src/formats/matrix.cpp
  src/formats/repository.cpp
  src/formats/sarif.cpp
)
target_include_directories(poolcheck_cli PUBLIC src)
target_compile_definitions(poolcheck_cli PUBLIC POOLCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(poolcheck_cli PUBLIC poolcheck_text poolcheck_pool fmt::fmt
                      PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::xxhash)
include(src/pictures/pictures.cmake)

# Inferring an adapter from a header.
add_library(poolcheck_infer STATIC
  src/infer/adapter_text.cpp
  src/infer/c_interface.cpp
  src/infer/candidates.cpp
  src/infer/expectations.cpp
  src/infer/header.cpp
  src/infer/infer.cpp
  src/infer/intent.cpp
  src/infer/outline.cpp
  src/infer/plan.cpp
  src/infer/pool_class.cpp
  src/infer/probe.cpp
  src/infer/tokens.cpp
  src/infer/vocabulary.cpp
)
target_link_libraries(poolcheck_infer PUBLIC poolcheck_cli poolcheck_properties)

# What a probe is linked with, to try a pool out.
add_library(poolcheck_trial STATIC
  src/trial/bench.cpp
  src/trial/experiments.cpp
  src/trial/main.cpp
  src/trial/watch.cpp
)
poolcheck_worker_target(poolcheck_trial)
target_compile_options(poolcheck_trial PRIVATE -O0)
target_include_directories(poolcheck_trial PRIVATE include src)
target_link_libraries(poolcheck_trial PRIVATE poolcheck_properties_headers)

add_executable(poolcheck_command
  src/commands/baseline.cpp
  src/commands/bench.cpp
  src/commands/check.cpp
  src/commands/init.cpp
  src/commands/list.cpp
  src/commands/main.cpp
  src/commands/manual.cpp
  src/commands/merge.cpp
  src/commands/outputs.cpp
  src/commands/replay.cpp
  src/commands/run.cpp
  src/commands/search_options.cpp
  src/commands/subject.cpp
  src/commands/survey.cpp
  src/commands/terminal.cpp
)
add_executable(poolcheck::command ALIAS poolcheck_command)
set_target_properties(poolcheck_command PROPERTIES OUTPUT_NAME poolcheck EXPORT_NAME command)
target_link_libraries(poolcheck_command PRIVATE poolcheck_infer CLI11::CLI11)
add_dependencies(poolcheck_command poolcheck_bench poolcheck_trial poolcheck_worker_libraries)
add_library(poolcheck::controlled ALIAS poolcheck_controlled)
set_target_properties(poolcheck_controlled PROPERTIES EXPORT_NAME controlled)

# None of this is hot, and optimising it would triple the wait for a first run.
foreach(target poolcheck_text poolcheck_cli poolcheck_infer poolcheck_command)
  poolcheck_target(${target})
  target_compile_options(${target} PRIVATE -O0)
endforeach()

if(POOLCHECK_TESTS)
  add_subdirectory(tests)
endif()
