holdfast_add_tests(migration_check LINK holdfast::holdfast)
target_include_directories(test_migration_check PRIVATE ..)
