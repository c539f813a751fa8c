holdfast_add_tests(rules LINK holdfast::holdfast)
target_include_directories(test_rules SYSTEM PRIVATE "${HOLDFAST_JSON_INCLUDE}")
target_sources(test_rules PRIVATE ../shop.cpp)
target_include_directories(test_rules PRIVATE ..)
