# Compiles the migrations in FOLDER into `target`, whose sources can then include "<FUNCTION>.hpp" and call
# `holdfast::Migrations <FUNCTION>()`. A file that is added, edited or removed is picked up by the next build.
function(holdfast_embed_migrations target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;FUNCTION" "")
    cmake_path(ABSOLUTE_PATH arg_FOLDER NORMALIZE OUTPUT_VARIABLE folder)
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_FOLDER OR NOT arg_FUNCTION MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "Usage: holdfast_embed_migrations(<target> FOLDER <path> FUNCTION <C++ name>)")
    elseif(NOT IS_DIRECTORY "${folder}")
        message(FATAL_ERROR "Cannot embed migrations: ${folder} is not a folder.")
    endif()

    file(GLOB_RECURSE names FOLLOW_SYMLINKS CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*")
    list(FILTER names EXCLUDE REGEX "(^|/)\\.([^/]*/|#)")  # hidden folders, and an editor's dangling links
    list(TRANSFORM names PREPEND "${folder}/" OUTPUT_VARIABLE paths)

    set(generated "${CMAKE_CURRENT_BINARY_DIR}/${target}_migrations")
    set(stem "${generated}/${arg_FUNCTION}")
    file(CONFIGURE OUTPUT "${stem}.names" CONTENT "@names@" @ONLY)
    file(CONFIGURE OUTPUT "${stem}.hpp" @ONLY CONTENT [[
#pragma once

#include <holdfast/migrations/migrations.hpp>

holdfast::Migrations @arg_FUNCTION@();
]])
    add_custom_command(OUTPUT "${stem}.cpp"
        COMMAND "${CMAKE_COMMAND}" "-Dfolder=${folder}" "-Dstem=${stem}" "-Dfunction=${arg_FUNCTION}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS ${paths} "${stem}.names" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        VERBATIM)
    set_source_files_properties("${stem}.cpp" PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
    target_sources(${target} PRIVATE "${stem}.cpp")
    target_include_directories(${target} PRIVATE "${generated}")
endfunction()

# Run as a script by the command above, this file writes the function's source.
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
    file(READ "${stem}.names" names)
    string(STRIP "${names}" names)
    set(entries "")
    foreach(name IN LISTS names)
        string(HEX "${name}" name_hex)
        file(READ "${folder}/${name}" bytes_hex HEX)
        string(REGEX REPLACE ".." "\\\\x\\0" name_literal "${name_hex}")
        string(REGEX REPLACE ".." "\\\\x\\0" bytes_literal "${bytes_hex}")
        string(APPEND entries "        {\"${name_literal}\"sv, \"${bytes_literal}\"sv},\n")
    endforeach()
    file(WRITE "${stem}.cpp" "#include \"${function}.hpp\"

holdfast::Migrations ${function}() {
    using namespace std::string_view_literals;
    return holdfast::Migrations::from_files(std::vector<holdfast::MigrationFile>{
${entries}    });
}
")
endif()
