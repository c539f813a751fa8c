holdfast_add_library(offline_locks USES orm)
