holdfast_add_library(mappers USES orm)
target_link_libraries(holdfast_mappers PRIVATE "$<BUILD_INTERFACE:Boost::headers>")
