add_library(poolcheck_properties_headers INTERFACE)
target_include_directories(poolcheck_properties_headers INTERFACE include)
target_link_libraries(poolcheck_properties_headers
                      INTERFACE poolcheck_faults_headers poolcheck_scheduler_headers)

set(judge_sources closing ending judge particulars queueing resting running timeline waiting)
list(TRANSFORM judge_sources REPLACE ".+" "src/judge/\\0.cpp")

# What shares a process with the pool. The engine that it is linked with defines control.hpp.
add_library(poolcheck_properties_worker OBJECT ${judge_sources}
  src/driver/clients.cpp
  src/driver/lifetime.cpp
  src/driver/recording.cpp
  src/driver/registry.cpp
  src/driver/submitting.cpp
  src/driver/tasks.cpp)
poolcheck_worker_target(poolcheck_properties_worker)
target_include_directories(poolcheck_properties_worker PRIVATE src)
target_link_libraries(poolcheck_properties_worker PUBLIC poolcheck_properties_headers
                      PRIVATE poolcheck_faults_injector)

# What the supervisor needs.
find_package(rapidcheck CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
add_library(poolcheck_properties STATIC ${judge_sources}
  src/scenarios/behaviour.cpp
  src/scenarios/breeder.cpp
  src/scenarios/draft.cpp
  src/scenarios/fixed.cpp
  src/scenarios/generate.cpp
  src/scenarios/legality.cpp
  src/scenarios/mutate.cpp
  src/scenarios/random.cpp
  src/scenarios/scenario_json.cpp
  src/scenarios/shape.cpp
  src/scenarios/shrink.cpp
  src/words/invariant.cpp
  src/words/scenario_words.cpp
  src/words/violation_words.cpp)
poolcheck_target(poolcheck_properties)
target_include_directories(poolcheck_properties PRIVATE src)
target_link_libraries(poolcheck_properties PUBLIC poolcheck_properties_headers
                      PRIVATE rapidcheck nlohmann_json::nlohmann_json)

if(POOLCHECK_TESTS)
  add_subdirectory(tests)
endif()
