holdfast_add_tests(loading LINK holdfast::holdfast)
target_sources(test_loading PRIVATE ../shop.cpp)
target_include_directories(test_loading PRIVATE ..)
