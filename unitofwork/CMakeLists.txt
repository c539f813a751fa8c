holdfast_add_library(unitofwork USES mappers offline_locks)
target_include_directories(holdfast_unitofwork SYSTEM PRIVATE "${HOLDFAST_JSON_INCLUDE}")
target_include_directories(holdfast_unitofwork PRIVATE ../mappers/src)
