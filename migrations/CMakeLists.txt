include("${PROJECT_SOURCE_DIR}/cmake/embed_migrations.cmake")

holdfast_add_library(migrations USES orm)
target_include_directories(holdfast_migrations SYSTEM PRIVATE "${HOLDFAST_PG_QUERY_INCLUDE}" "${HOLDFAST_PROTOBUF_C_INCLUDE}"
    "${HOLDFAST_JSON_INCLUDE}")
target_link_libraries(holdfast_migrations PRIVATE holdfast::pg_query PkgConfig::HOLDFAST_PQ "$<BUILD_INTERFACE:Boost::headers>")
