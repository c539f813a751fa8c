# Each route builds and runs project/ outside the checkout.
foreach(route IN ITEMS find_package pkg_config other_pqxx deb add_subdirectory fetch_content)
    set(speed "")
    if(route MATCHES "deb|add_subdirectory|fetch_content")
        set(speed SLOW)
    endif()
    holdfast_add_database_test(consumer.${route} ${speed}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consume.sh" ${route} "${PROJECT_BINARY_DIR}")
    # A sanitized library needs the same flags in its users.
    set_tests_properties(consumer.${route} PROPERTIES
        ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}")
endforeach()

# Only so that lint sees the programs.
add_library(consumer_source OBJECT EXCLUDE_FROM_ALL project/main.cpp project/migrate.cpp)
holdfast_embed_migrations(consumer_source FOLDER project/migrations FUNCTION shop_migrations)
set_target_properties(consumer_source PROPERTIES UNITY_BUILD OFF)
target_link_libraries(consumer_source PRIVATE holdfast::holdfast)
