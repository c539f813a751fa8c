holdfast_add_tests(mappers LINK holdfast::holdfast holdfast_test_generators)
holdfast_add_misuse_tests(mappers SOURCE misuse/mistakes.cpp LINK holdfast::mappers)
