# A ctest test that runs COMMAND beside a PostgreSQL of its own. Only `./run test --all` runs a SLOW one.
function(holdfast_add_database_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW" "" "COMMAND")
    add_test(NAME ${name} COMMAND env "HOLDFAST_PG_CACHE=${PROJECT_BINARY_DIR}/clusters"
        "${PROJECT_SOURCE_DIR}/cmake/with-postgres.sh" ${arg_COMMAND})
    if(arg_SLOW)
        set_tests_properties(${name} PROPERTIES LABELS slow TIMEOUT 1800)
    else()
        set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    endif()
endfunction()

# The doctest program test_<name>, from the current folder's *.cpp, and its ctest test.
function(holdfast_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE holdfast_test_main ${arg_LINK})
    holdfast_add_database_test(${name} COMMAND $<TARGET_FILE:test_${name}>)
endfunction()

# Tests that wrong use does not compile. SOURCE must compile as it stands, and must fail with a message that matches
# the regular expression whenever one of its blocks of this form is switched on:
#     #ifdef MISUSE_SOME_NAME  // regular expression
function(holdfast_add_misuse_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "LINK")
    cmake_path(ABSOLUTE_PATH arg_SOURCE)
    set(control misuse_${name})
    add_library(${control} OBJECT "${arg_SOURCE}")
    target_link_libraries(${control} PRIVATE ${arg_LINK})
    set_target_properties(${control} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_SOURCE}")
    file(STRINGS "${arg_SOURCE}" blocks REGEX "^#ifdef MISUSE_")
    if(NOT blocks)
        message(FATAL_ERROR "${arg_SOURCE} has no #ifdef MISUSE_ block")
    endif()
    foreach(block IN LISTS blocks)
        if(NOT block MATCHES "^#ifdef MISUSE_([A-Z0-9_]+) +// (.+)$")
            message(FATAL_ERROR "${arg_SOURCE}: the expected message must follow as a comment: ${block}")
        endif()
        string(TOLOWER "${name}.refuses.${CMAKE_MATCH_1}" test)
        add_test(NAME ${test} COMMAND_EXPAND_LISTS
            COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -DMISUSE_${CMAKE_MATCH_1}
                "-I$<JOIN:$<TARGET_PROPERTY:${control},INCLUDE_DIRECTORIES>,;-I>" "${arg_SOURCE}")
        set_tests_properties(${test} PROPERTIES ENVIRONMENT LC_ALL=C PASS_REGULAR_EXPRESSION "error: .*(${CMAKE_MATCH_2})")
    endforeach()
endfunction()
