cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(ROUTE STREQUAL "add_subdirectory")
    add_subdirectory("${HOLDFAST_SOURCE}" holdfast)
elseif(ROUTE STREQUAL "fetch_content")
    include(FetchContent)
    FetchContent_Declare(holdfast GIT_REPOSITORY "file://${HOLDFAST_SOURCE}" GIT_TAG main)
    FetchContent_MakeAvailable(holdfast)
else()
    find_package(holdfast REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE holdfast::holdfast)

add_executable(migrate migrate.cpp)
target_link_libraries(migrate PRIVATE holdfast::holdfast)
holdfast_embed_migrations(migrate FOLDER migrations FUNCTION shop_migrations)
