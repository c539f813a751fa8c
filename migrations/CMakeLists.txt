holdfast_add_library(migrations USES orm)
