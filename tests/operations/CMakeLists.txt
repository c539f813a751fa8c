holdfast_add_tests(operations LINK holdfast::holdfast)
target_compile_definitions(test_operations PRIVATE HOLDFAST_OPERATIONS_PAGE="${PROJECT_SOURCE_DIR}/docs/operations.md")
