holdfast_add_tests(mappers LINK holdfast::holdfast holdfast_test_generators)
target_include_directories(test_mappers PRIVATE "${PROJECT_SOURCE_DIR}/mappers/src")
holdfast_add_misuse_tests(mappers SOURCE misuse/mistakes.cpp LINK holdfast::mappers)
add_subdirectory(catalog)
