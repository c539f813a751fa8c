find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(holdfast-bench ${sources})
target_link_libraries(holdfast-bench PRIVATE holdfast::holdfast holdfast_test_support
    CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::HOLDFAST_PQ)
target_compile_definitions(holdfast-bench PRIVATE HOLDFAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The baselines use the calls that libpqxx 6, 7 and 8 have in common.
target_compile_options(holdfast-bench PRIVATE -Wno-deprecated-declarations)

holdfast_add_database_test(bench COMMAND $<TARGET_FILE:holdfast-bench> --smoke --json)
