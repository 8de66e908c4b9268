find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libdw libelf)

# Reports, baselines and replay files.
add_library(poolcheck_stress_files OBJECT
  src/files/document.cpp
  src/files/files.cpp
  src/files/replay_file.cpp
  src/files/report_file.cpp
)
target_link_libraries(poolcheck_stress_files
                      PRIVATE poolcheck_properties_headers fmt::fmt nlohmann_json::nlohmann_json)

# The supervisor.
add_library(poolcheck_stress STATIC
  src/findings/cast.cpp
  src/findings/cause.cpp
  src/findings/circumstances.cpp
  src/findings/frames.cpp
  src/findings/investigator.cpp
  src/findings/kinship.cpp
  src/findings/narrator.cpp
  src/findings/origin.cpp
  src/findings/phrases.cpp
  src/findings/reorder.cpp
  src/findings/shrinker.cpp
  src/findings/test_output.cpp
  src/findings/waits.cpp
  src/processes/link_flags.cpp
  src/processes/worker_process.cpp
  src/search/campaign.cpp
  src/search/debug.cpp
  src/search/explorer.cpp
  src/search/failure.cpp
  src/search/merge.cpp
  src/search/proof.cpp
  src/search/regroup.cpp
  src/search/replay.cpp
  src/search/retry.cpp
  src/search/search.cpp
  src/search/selection.cpp
  src/search/session.cpp
  src/search/settings.cpp
  src/search/units.cpp
  src/search/verdict.cpp
  src/symbols/debug_info.cpp
  src/symbols/libraries.cpp
  src/symbols/source_text.cpp
  src/symbols/symbolizer.cpp
  src/symbols/vocabulary.cpp
  $<TARGET_OBJECTS:poolcheck_stress_files>
)
target_link_libraries(poolcheck_stress PRIVATE poolcheck_properties fmt::fmt PkgConfig::elfutils)
target_compile_definitions(poolcheck_stress PRIVATE POOLCHECK_VERSION="${PROJECT_VERSION}")

foreach(target poolcheck_stress_files poolcheck_stress)
  poolcheck_target(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                             PRIVATE src)
  # The workers do the work, and optimising the supervisor would only lengthen the first build.
  target_compile_options(${target} PRIVATE -O0)
endforeach()

# What every worker has, whatever its engine.
add_library(poolcheck_stress_worker OBJECT src/worker/symptoms.cpp src/worker/worker.cpp)
set(worker_parts poolcheck_stress_worker poolcheck_properties_worker)

add_library(poolcheck_native STATIC
  src/native/control.cpp
  src/native/failures.cpp
  src/native/false_reports.cpp
  src/native/host.cpp
  src/native/watchdog.cpp
)

foreach(target poolcheck_stress_worker poolcheck_native)
  poolcheck_worker_target(${target})
  target_include_directories(${target} PRIVATE include src)
  target_link_libraries(${target} PRIVATE poolcheck_properties_headers)
endforeach()
target_link_libraries(poolcheck_native PRIVATE ${worker_parts})

add_library(poolcheck_controlled SHARED src/gtest/test_program.cpp ../properties/src/words/invariant.cpp)
poolcheck_worker_target(poolcheck_controlled)
target_include_directories(poolcheck_controlled PRIVATE src
                           PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(poolcheck_controlled PRIVATE poolcheck_scheduler_fibers ${worker_parts})
target_link_options(poolcheck_controlled PRIVATE LINKER:-Bsymbolic-functions,-z,now,-z,defs)

# The archive carries the two functions that it needs from Boost, so that users need no Boost.
add_custom_command(OUTPUT boost_context.o VERBATIM
                   COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -u jump_fcontext -u make_fcontext
                           ${POOLCHECK_CONTEXT_ARCHIVE} -o boost_context.o)
add_library(poolcheck_tsan STATIC ${CMAKE_CURRENT_BINARY_DIR}/boost_context.o)
target_link_libraries(poolcheck_tsan PRIVATE poolcheck_scheduler_threads ${worker_parts})
# Inside the user's program, having no lines is what tells the engine's frames from the user's.
target_compile_options(poolcheck_scheduler_threads PRIVATE -g0)
set_target_properties(poolcheck_tsan PROPERTIES LINKER_LANGUAGE CXX)

add_custom_target(poolcheck_worker_libraries
                  DEPENDS poolcheck_controlled poolcheck_tsan poolcheck_native)

if(POOLCHECK_TESTS)
  add_subdirectory(tests)
endif()
