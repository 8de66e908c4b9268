# The command finds its headers, libraries and adapters beside itself, so the build tree is given
# the layout of an installation. Links keep it up to date with the checkout.

foreach(folder pool scheduler faults properties stress cli)
  set(include_folder ${PROJECT_SOURCE_DIR}/${folder}/include)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_folder} ${include_folder}/*.hpp)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH parent)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/${parent})
    file(CREATE_LINK ${include_folder}/${header} ${PROJECT_BINARY_DIR}/include/${header} SYMBOLIC)
  endforeach()
  list(APPEND public_header_folders ${include_folder}/)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/poolcheck)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/adapters ${PROJECT_BINARY_DIR}/share/poolcheck/adapters
     SYMBOLIC)
