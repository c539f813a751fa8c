holdfast_add_tests(corners LINK holdfast::holdfast)
target_sources(test_corners PRIVATE ../shop.cpp)
target_include_directories(test_corners PRIVATE ..)
