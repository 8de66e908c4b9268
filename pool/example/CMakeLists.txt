find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

add_executable(task_service main.cpp client.cpp jobs.cpp server.cpp)
poolcheck_target(task_service)
target_compile_options(task_service PRIVATE -O0)  # It only sleeps and answers.
target_link_libraries(task_service PRIVATE poolcheck::pool CLI11::CLI11
                      nlohmann_json::nlohmann_json PkgConfig::httplib)

poolcheck_test(task_service_test SOURCES service_test.cpp
               LIBRARIES nlohmann_json::nlohmann_json PkgConfig::httplib)
add_dependencies(task_service_test task_service)
