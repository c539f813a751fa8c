holdfast_add_tests(migration_sql LINK holdfast::holdfast)
