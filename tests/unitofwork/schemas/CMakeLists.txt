if(NOT TARGET holdfast_cli)
    return()
endif()
holdfast_add_tests(schemas LINK holdfast::holdfast)
add_dependencies(test_schemas holdfast_cli)
target_include_directories(test_schemas PRIVATE "${PROJECT_SOURCE_DIR}/tests/cli")

# The tests compile what `holdfast scaffold` prints. This response file has all that the compiler needs for that.
set(options "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG} -O0 -std=gnu++20 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror")
foreach(library IN ITEMS unitofwork offline_locks mappers migrations orm)
    string(APPEND options " \"-I${PROJECT_SOURCE_DIR}/${library}/include\" \"$<TARGET_LINKER_FILE:holdfast_${library}>\"")
endforeach()
foreach(library IN ITEMS fmt::fmt holdfast::pg_query OpenSSL::Crypto)
    string(APPEND options " \"$<TARGET_LINKER_FILE:${library}>\"")
endforeach()
string(JOIN " " options "${options}" ${HOLDFAST_PQXX_LDFLAGS} ${HOLDFAST_PQ_LDFLAGS} -pthread)
file(GENERATE OUTPUT compiler_options CONTENT "${options}\n")
target_compile_definitions(test_schemas PRIVATE
    HOLDFAST_PROGRAM="$<TARGET_FILE:holdfast_cli>"
    HOLDFAST_COMPILER="${CMAKE_CXX_COMPILER}"
    HOLDFAST_COMPILER_OPTIONS="@${CMAKE_CURRENT_BINARY_DIR}/compiler_options")
