add_compile_definitions(FORMAT_FOLDERS="${CMAKE_CURRENT_SOURCE_DIR}/formats")
holdfast_add_tests(migrations LINK holdfast::holdfast)
holdfast_embed_migrations(test_migrations FOLDER formats/flyway FUNCTION embedded_flyway_folder)
add_subdirectory(check)
