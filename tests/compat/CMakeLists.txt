# build-release.sh puts this folder into the release's tree, so this file may use only what that build has too.
if(NOT TARGET holdfast_cli)
    return()
endif()

add_library(compat_shop STATIC shop/shop.cpp)
target_include_directories(compat_shop PUBLIC .)
target_link_libraries(compat_shop PUBLIC holdfast::holdfast)

file(GLOB sources CONFIGURE_DEPENDS interface/*_test.cpp stored/*_test.cpp)
add_executable(test_compat ${sources})
set_target_properties(test_compat PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(test_compat PRIVATE compat_shop holdfast_test_main
    holdfast::orm holdfast::migrations holdfast::mappers holdfast::offline_locks holdfast::unitofwork)
target_compile_definitions(test_compat PRIVATE
    HOLDFAST_PROGRAM="$<TARGET_FILE:holdfast_cli>" COMPAT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
holdfast_embed_migrations(test_compat FOLDER interface/migrations FUNCTION embedded_migrations)
add_dependencies(test_compat holdfast_cli)
holdfast_add_database_test(compat COMMAND $<TARGET_FILE:test_compat>)

# The scripts that need the rest build it.
add_executable(compat-writer EXCLUDE_FROM_ALL stored/writer.cpp)
target_link_libraries(compat-writer PRIVATE compat_shop)

add_executable(compat-clerk EXCLUDE_FROM_ALL beside/clerk.cpp)
target_link_libraries(compat-clerk PRIVATE compat_shop)

add_executable(test_compat_beside EXCLUDE_FROM_ALL beside/beside_test.cpp)
target_link_libraries(test_compat_beside PRIVATE holdfast_test_main)
target_compile_definitions(test_compat_beside PRIVATE CURRENT_CLERK="$<TARGET_FILE:compat-clerk>")
add_dependencies(test_compat_beside compat-clerk)
holdfast_add_database_test(compat.beside SLOW
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/beside/run.sh" "${PROJECT_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/release")
