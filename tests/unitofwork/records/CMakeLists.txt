holdfast_add_tests(records LINK holdfast::holdfast)
target_sources(test_records PRIVATE ../shop.cpp)
target_include_directories(test_records PRIVATE ..)
