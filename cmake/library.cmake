# One of Holdfast's libraries, from the current folder's include/ and src/. USES names the ones it may include.
function(holdfast_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    add_library(holdfast_${name} STATIC ${sources})
    add_library(holdfast::${name} ALIAS holdfast_${name})
    set_target_properties(holdfast_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
    target_compile_options(holdfast_${name} PRIVATE -fno-semantic-interposition) # or nothing is inlined across files
    target_compile_features(holdfast_${name} PUBLIC cxx_std_20)
    target_include_directories(holdfast_${name}
        PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
        PRIVATE src)
    list(TRANSFORM arg_USES PREPEND holdfast::)
    target_link_libraries(holdfast_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt)
endfunction()
