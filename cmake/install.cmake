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
install(FILES cmake/holdfastConfig.cmake cmake/embed_migrations.cmake cmake/find_pg_query.cmake
    "${PROJECT_BINARY_DIR}/holdfastConfigVersion.cmake"
    DESTINATION "${package_folder}")
install(FILES LICENSE TYPE DOC)
