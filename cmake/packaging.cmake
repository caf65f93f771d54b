include(GNUInstallDirs)

install(TARGETS kubewitness)
# The compiler's C++ library is newer than the system's, and a server has no compiler.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so.6
  OUTPUT_VARIABLE cxx_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${cxx_library} cxx_library)
install(FILES ${cxx_library} DESTINATION lib/kubewitness RENAME libstdc++.so.6)
# CMake's own build path would be padded with empty entries, each of which means the working folder.
set_target_properties(kubewitness PROPERTIES
  INSTALL_RPATH $ORIGIN/../lib/kubewitness INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

install(FILES LICENSE NOTICE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)
install(FILES deploy/systemd/kubewitness.service DESTINATION lib/systemd/system)
install(FILES deploy/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME kubewitness.conf)
install(CODE "set(kubewitness \"$<TARGET_FILE:kubewitness>\")")
install(SCRIPT cmake/install_completions.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kubewitness authors")
set(CPACK_PACKAGE_DESCRIPTION "Reads the Kubernetes audit stream and says who really made each change, whether that
was a person or a controller, what it changed from, and whether it was allowed.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/deploy/debian/postinst ${PROJECT_SOURCE_DIR}/deploy/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
