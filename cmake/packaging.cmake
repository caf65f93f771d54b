include(GNUInstallDirs)

install(TARGETS kubewitness)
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
