holdfast_add_library(mappers USES orm)
