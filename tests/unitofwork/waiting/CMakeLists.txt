holdfast_add_tests(waiting LINK holdfast::holdfast)
target_sources(test_waiting PRIVATE ../shop.cpp)
target_include_directories(test_waiting PRIVATE ..)
