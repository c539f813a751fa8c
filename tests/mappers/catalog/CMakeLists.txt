holdfast_add_tests(catalog LINK holdfast::holdfast)
target_sources(test_catalog PRIVATE ../site.cpp)
target_include_directories(test_catalog PRIVATE ..)
