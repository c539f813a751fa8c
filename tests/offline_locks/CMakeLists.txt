holdfast_add_tests(offline_locks LINK holdfast::offline_locks)
