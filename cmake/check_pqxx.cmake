# Sets `problem` to why the libpqxx that pkg-config found cannot be used, or to nothing.
# libpqxx changes its ABI with each minor version, and from version 7 on also with the C++ standard it was built as.
function(holdfast_check_pqxx problem)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "BUILT_WITH" "")
    set(${problem} "" PARENT_SCOPE)
    string(REGEX MATCH "^[0-9]+\\.[0-9]+" found "${HOLDFAST_PQXX_VERSION}")
    string(REGEX MATCH "^[0-9]+\\.[0-9]+" wanted "${arg_BUILT_WITH}")
    if(wanted AND NOT wanted STREQUAL found)
        set(${problem} "This Holdfast was built with libpqxx ${wanted}, but pkg-config finds ${found}. \
Build Holdfast again, or put libpqxx ${wanted} on PKG_CONFIG_PATH." PARENT_SCOPE)
        return()
    endif()
    if(HOLDFAST_PQXX_WORKS STREQUAL "${HOLDFAST_PQXX_VERSION};${HOLDFAST_PQXX_LINK_LIBRARIES}")
        return()
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/holdfast_check_pqxx")
    file(WRITE "${folder}/main.cpp" "#include <pqxx/except>\nint main() { throw pqxx::conversion_error{\"\"}; }\n")
    try_compile(links "${folder}" "${folder}/main.cpp" CXX_STANDARD 20
        LINK_LIBRARIES PkgConfig::HOLDFAST_PQXX PkgConfig::HOLDFAST_PQ OUTPUT_VARIABLE output)
    if(links)
        set(HOLDFAST_PQXX_WORKS "${HOLDFAST_PQXX_VERSION};${HOLDFAST_PQXX_LINK_LIBRARIES}" CACHE INTERNAL "")
    else()
        set(${problem} "libpqxx ${HOLDFAST_PQXX_VERSION} cannot be used from C++20 with this compiler. Most likely it was \
built as C++17, or with a newer compiler. Build it as C++20 with this one. The attempt printed:\n${output}" PARENT_SCOPE)
    endif()
    unset(links CACHE)
endfunction()
