# Free of doctest, so that the stress and benchmark programs can use it too.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(holdfast_test_support STATIC ${sources})
target_include_directories(holdfast_test_support PUBLIC include)
target_link_libraries(holdfast_test_support PUBLIC holdfast::orm PRIVATE Boost::headers PkgConfig::HOLDFAST_PQ)
set_source_files_properties(src/postgres_server.cpp PROPERTIES COMPILE_DEFINITIONS HOLDFAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

find_package(doctest REQUIRED)
add_library(holdfast_test_main STATIC doctest/main.cpp)
target_compile_definitions(holdfast_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
target_link_libraries(holdfast_test_main PUBLIC holdfast_test_support doctest::doctest)

find_package(rapidcheck REQUIRED)
add_library(holdfast_test_generators STATIC generators/value_generators.cpp)
target_link_libraries(holdfast_test_generators PUBLIC holdfast_test_support PRIVATE rapidcheck)

add_subdirectory(tests)
