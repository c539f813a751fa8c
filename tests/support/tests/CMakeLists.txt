holdfast_add_tests(support)
target_compile_definitions(test_support PRIVATE HOLDFAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
