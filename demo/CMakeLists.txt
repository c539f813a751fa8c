find_package(nlohmann_json REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)
find_path(MUSTACHE_INCLUDE kainjow/mustache.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(order-entry ${sources})
target_include_directories(order-entry PRIVATE src)
target_include_directories(order-entry SYSTEM PRIVATE "${MUSTACHE_INCLUDE}")
target_link_libraries(order-entry PRIVATE holdfast::holdfast fmt::fmt nlohmann_json::nlohmann_json PkgConfig::HTTPLIB)

holdfast_embed_migrations(order-entry FOLDER migrations FUNCTION order_entry_migrations)

# The templates, the style sheet and the script are compiled in too, so the program runs from anywhere.
file(GLOB assets CONFIGURE_DEPENDS assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(entries "")
foreach(asset IN LISTS assets)
    cmake_path(GET asset FILENAME name)
    file(READ "${asset}" text)
    string(APPEND entries "{\"${name}\", R\"asset(${text})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/assets.inc CONTENT "@entries@" @ONLY)
target_include_directories(order-entry PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
