holdfast_add_tests(orm LINK holdfast::orm holdfast_test_generators)
holdfast_add_misuse_tests(orm SOURCE misuse/values.cpp LINK holdfast::orm)
