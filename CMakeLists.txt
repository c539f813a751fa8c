cmake_minimum_required(VERSION 3.25)
project(holdfast VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A business-transaction ORM for PostgreSQL")

option(HOLDFAST_BUILD_CLI "Build the holdfast command" ${PROJECT_IS_TOP_LEVEL})
option(HOLDFAST_BUILD_DEMO "Build the order-entry demo" ${PROJECT_IS_TOP_LEVEL})
option(HOLDFAST_BUILD_TESTS "Build the tests" OFF)

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    set(CMAKE_CXX_EXTENSIONS OFF)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)

add_subdirectory(orm)
add_subdirectory(migrations)
