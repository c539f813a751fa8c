holdfast_add_tests(lists LINK holdfast::holdfast)
holdfast_add_misuse_tests(lists SOURCE misuse/lists.cpp LINK holdfast::holdfast)
