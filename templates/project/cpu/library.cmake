# The CPU build: the real host code and bindings over the runner's reference. It has no runner, which
# would only hold the reference to itself.
message(NOTICE "cubesmith: this is the CPU build, for testing an integration. It runs no kernel, and is slow.")

list(FILTER sources INCLUDE REGEX "^host/")
list(REMOVE_ITEM sources host/launch.cpp host/launchers.cpp host/cube_tiling.cpp)
add_library(cubesmith SHARED ${sources} cpu/launch.cpp)
target_include_directories(cubesmith PUBLIC include)
target_compile_definitions(cubesmith PRIVATE CUBESMITH_CPU_REFERENCE)
set_source_files_properties(cpu/launch.cpp PROPERTIES COMPILE_OPTIONS -O2)

if(CUBESMITH_TORCH)
    add_subdirectory(bindings/torch)
endif()
