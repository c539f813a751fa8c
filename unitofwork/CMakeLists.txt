holdfast_add_library(unitofwork USES mappers offline_locks)
find_package(nlohmann_json 3.11 REQUIRED)
target_include_directories(holdfast_unitofwork SYSTEM PRIVATE
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
