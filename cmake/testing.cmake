# A ctest test that runs COMMAND beside a PostgreSQL of its own. Only `./run test --all` runs a SLOW one.
function(holdfast_add_database_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW" "" "COMMAND")
    add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/cmake/with-postgres.sh" ${arg_COMMAND})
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
