# Read by find_package(holdfast). The libraries are static, so what they link must be found too.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(OpenSSL COMPONENTS Crypto)

pkg_check_modules(HOLDFAST_PQ QUIET IMPORTED_TARGET libpq>=14)
pkg_check_modules(HOLDFAST_PQXX QUIET IMPORTED_TARGET libpqxx>=6.4)
if(NOT HOLDFAST_PQ_FOUND OR NOT HOLDFAST_PQXX_FOUND)
    set(holdfast_FOUND FALSE)
    set(holdfast_NOT_FOUND_MESSAGE "Holdfast needs libpq 14 and libpqxx 6.4 or later, which pkg-config did not find.")
    return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/find_pg_query.cmake")
if(NOT TARGET holdfast::pg_query)
    set(holdfast_FOUND FALSE)
    set(holdfast_NOT_FOUND_MESSAGE "Holdfast needs libpg_query, which was not found.")
    return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/embed_migrations.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/holdfastTargets.cmake")
