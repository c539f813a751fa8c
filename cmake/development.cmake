# Settings for Holdfast's own builds. None of them reaches a project that uses Holdfast.
option(HOLDFAST_DEVELOPER "Build faster, with more memory, and with ccache and lld where they are installed" OFF)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(-Wno-subobject-linkage) # It takes the sources that a unity build includes for headers.
endif()

if(HOLDFAST_DEVELOPER)
    find_program(HOLDFAST_CCACHE ccache)
    if(HOLDFAST_CCACHE)
        # Relative paths let several checkouts share one cache.
        set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${HOLDFAST_CCACHE}")
    endif()
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
        # No garbage collection below 1 GB, and no code for std::move and its like.
        add_compile_options(--param=ggc-min-heapsize=1048576 -ffold-simple-inlines -pipe)
    endif()
    find_program(HOLDFAST_LLD ld.lld)
    if(HOLDFAST_LLD)
        add_link_options(-fuse-ld=lld)
    endif()
endif()
