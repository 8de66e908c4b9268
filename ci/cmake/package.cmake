# `cmake --install` and `cpack`. An installation may be moved: nothing in it names its own place.
# The folders' names are fixed, since the command finds them from its own path.
include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/poolcheck)
install(TARGETS poolcheck_pool poolcheck_pool_faults EXPORT poolcheck)
install(DIRECTORY pool/include/ faults/include/ DESTINATION include)

if(POOLCHECK_COMMAND)
  install(TARGETS poolcheck_command poolcheck_controlled EXPORT poolcheck
          RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
  # The engines that only the command links.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ DESTINATION lib FILES_MATCHING
          REGEX "/libpoolcheck_(bench|native|trial|tsan)\\.(a|wrap)$")
  install(DIRECTORY ${public_header_folders} DESTINATION include)
  install(DIRECTORY adapters ci/templates DESTINATION share/poolcheck
          PATTERN CMakeLists.txt EXCLUDE PATTERN tests EXCLUDE)
  install(FILES cli/poolcheck.bash DESTINATION share/bash-completion/completions RENAME poolcheck)

  add_custom_command(OUTPUT poolcheck.1 COMMAND poolcheck_command manual > poolcheck.1
                     DEPENDS poolcheck_command)
  add_custom_target(poolcheck_man_page ALL DEPENDS poolcheck.1)
  install(FILES ${PROJECT_BINARY_DIR}/poolcheck.1 DESTINATION share/man/man1)
endif()

install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/poolcheck)
install(DIRECTORY docs DESTINATION share/doc/poolcheck
        PATTERN build EXCLUDE PATTERN poolcheck-out EXCLUDE)

install(EXPORT poolcheck NAMESPACE poolcheck:: FILE poolcheckTargets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(poolcheckConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ci/cmake/poolcheckConfig.cmake ci/cmake/PoolcheckTesting.cmake
              ${PROJECT_BINARY_DIR}/poolcheckConfigVersion.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The poolcheck project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SOURCE_IGNORE_FILES /build/ "/[.]git/" /poolcheck-out/)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb, pkg-config")
include(CPack)
