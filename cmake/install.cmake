include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/holdfast")
get_target_property(libraries holdfast INTERFACE_LINK_LIBRARIES)
foreach(library IN LISTS libraries)
    get_target_property(folder ${library} SOURCE_DIR)
    install(DIRECTORY "${folder}/include/" TYPE INCLUDE)
endforeach()
install(TARGETS holdfast ${libraries} EXPORT holdfastTargets)
install(EXPORT holdfastTargets NAMESPACE holdfast:: DESTINATION "${package_folder}")

write_basic_package_version_file(holdfastConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/holdfastConfig.cmake.in holdfastConfig.cmake @ONLY)
install(FILES cmake/check_pqxx.cmake cmake/embed_migrations.cmake cmake/find_pg_query.cmake
    "${PROJECT_BINARY_DIR}/holdfastConfig.cmake" "${PROJECT_BINARY_DIR}/holdfastConfigVersion.cmake"
    DESTINATION "${package_folder}")

# Relative to the file itself, so that the prefix can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
    OUTPUT_VARIABLE headers_from_pc)
configure_file(cmake/holdfast.pc.in holdfast.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/holdfast.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Holdfast authors")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "pkg-config, libpq-dev, libpqxx-dev, libfmt-dev, libssl-dev, libpg-query-dev")
    include(CPack)
endif()
