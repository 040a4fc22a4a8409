add_library(hashrack_algorithms STATIC
    algorithms/argon2.c algorithms/astrobwt.c algorithms/randomx.c algorithms/sia.c
    randomx/cache.c randomx/superscalar.c)
target_include_directories(hashrack_algorithms PUBLIC . "${PROJECT_SOURCE_DIR}/kernels")
target_link_libraries(hashrack_algorithms PUBLIC hashrack::plugin hashrack_strict PkgConfig::B2)

if(OpenCL_FOUND)
    add_library(hashrack_opencl STATIC
        opencl/binary_cache.c opencl/buffer.c opencl/context.c opencl/discovery.c
        opencl/lifecycle.c opencl/pipeline.c opencl/program.c opencl/queue.c opencl/status.c)
    target_include_directories(hashrack_opencl PUBLIC . "${PROJECT_SOURCE_DIR}/kernels")
    target_link_libraries(hashrack_opencl
        PUBLIC hashrack::plugin hashrack_strict OpenCL::OpenCL
        PRIVATE PkgConfig::XXHASH)
endif()
