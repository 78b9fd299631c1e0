cmake_minimum_required(VERSION 3.16)

option(CUBESMITH_TORCH "Build the PyTorch binding" OFF)
option(CUBESMITH_CPU_REFERENCE "Build without CANN, with plain loops on the CPU in place of the kernels" OFF)

if(CUBESMITH_CPU_REFERENCE)
    project(cubesmith LANGUAGES CXX)
else()
    # Must come before find_package, or the kernels are built for the default architecture.
    set(CMAKE_ASC_ARCHITECTURES dav-3510 CACHE STRING "NPU architecture")
    find_package(ASC QUIET)
    if(NOT ASC_FOUND)
        message(FATAL_ERROR "CANN was not found: source its set_env.sh. For a build that needs no CANN and runs no "
            "kernel, give CMake -DCUBESMITH_CPU_REFERENCE=ON, or pip -C cmake.define.CUBESMITH_CPU_REFERENCE=ON")
    endif()
    project(cubesmith LANGUAGES ASC CXX)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

set(sources
{%- for source in sources %}
    {{ source }}
{%- endfor %}
)

if(CUBESMITH_CPU_REFERENCE)
    include(cpu/library.cmake)
    return()
endif()

add_library(cubesmith SHARED ${sources})
target_include_directories(cubesmith PUBLIC include PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_compile_options(cubesmith PRIVATE
    $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES} -fPIC>
    $<$<COMPILE_LANGUAGE:CXX>:-O2>
)

# No kernel writes GM from its scalar unit, so it need not clean the data cache as it ends.
if(NOT CMAKE_ASC_RUN_MODE STREQUAL "cpu")
    target_compile_options(cubesmith PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--cce-no-dcache-flush>)
endif()

add_executable(cubesmith_run runner/main.cpp runner/rows.cpp)
target_include_directories(cubesmith_run PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_compile_options(cubesmith_run PRIVATE -O2)
target_link_libraries(cubesmith_run PRIVATE cubesmith)

# CANN's cpu mode runs the kernels as processes and has only part of the runtime's calls. Its sim mode
# has them all. Neither gives times to calibrate with.
if(CMAKE_ASC_RUN_MODE STREQUAL "cpu")
    target_compile_definitions(cubesmith PUBLIC CUBESMITH_CPU_MODE)
endif()
if(CMAKE_ASC_RUN_MODE MATCHES "^(cpu|sim)$")
    target_compile_definitions(cubesmith_run PRIVATE CUBESMITH_CHECK_ONLY)
endif()

# The AscendC compiler's link step adds the runtime libraries.
set_target_properties(cubesmith cubesmith_run PROPERTIES LINKER_LANGUAGE ASC)

if(CUBESMITH_TORCH)
    if(CMAKE_ASC_RUN_MODE STREQUAL "cpu")
        message(FATAL_ERROR "The PyTorch binding needs the runtime, which CANN's cpu mode replaces")
    endif()
    add_subdirectory(bindings/torch)
endif()
