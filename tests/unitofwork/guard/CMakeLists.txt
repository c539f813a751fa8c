holdfast_add_tests(guard LINK holdfast::holdfast)
target_sources(test_guard PRIVATE ../shop.cpp)
target_include_directories(test_guard PRIVATE ..)
