holdfast_add_tests(orm LINK holdfast::orm holdfast_test_generators)
