# What is installed, and the portable tarball that cpack makes of it.
install(TARGETS hashrack libhashrack)
install(DIRECTORY include/hashrack TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# Installed, the plugins are found without the checkout's plugin_dirs.
file(READ hashers.ini settings)
string(REPLACE "\nplugin_dirs" "\n; plugin_dirs" settings "${settings}")
file(WRITE "${PROJECT_BINARY_DIR}/package/hashers.ini" "${settings}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hashers.ini)
install(FILES "${PROJECT_BINARY_DIR}/package/hashers.ini"
    DESTINATION "${CMAKE_INSTALL_SYSCONFDIR}/hashrack")

configure_file(cmake/BundleLibraries.cmake.in package/BundleLibraries.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_BINARY_DIR}/package/BundleLibraries.cmake")
set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "hashrack-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
