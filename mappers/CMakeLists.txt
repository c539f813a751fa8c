holdfast_add_library(mappers USES orm)
target_link_libraries(holdfast_mappers PRIVATE "$<BUILD_INTERFACE:Boost::headers>")
target_include_directories(holdfast_mappers SYSTEM PRIVATE "${HOLDFAST_JSON_INCLUDE}")
