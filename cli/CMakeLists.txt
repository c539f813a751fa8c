find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(holdfast_cli ${sources})
set_target_properties(holdfast_cli PROPERTIES OUTPUT_NAME holdfast)
target_compile_definitions(holdfast_cli PRIVATE HOLDFAST_VERSION="${PROJECT_VERSION}")
target_link_libraries(holdfast_cli PRIVATE holdfast::holdfast CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
install(TARGETS holdfast_cli)
