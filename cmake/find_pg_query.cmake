# libpg_query comes with no CMake or pkg-config file. This defines holdfast::pg_query if the library is there.
find_library(HOLDFAST_PG_QUERY_LIBRARY pg_query)
if(HOLDFAST_PG_QUERY_LIBRARY AND NOT TARGET holdfast::pg_query)
    add_library(holdfast::pg_query UNKNOWN IMPORTED)
    set_target_properties(holdfast::pg_query PROPERTIES IMPORTED_LOCATION "${HOLDFAST_PG_QUERY_LIBRARY}")
endif()
