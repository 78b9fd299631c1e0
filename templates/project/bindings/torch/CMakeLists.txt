find_package(Python3 COMPONENTS Interpreter REQUIRED)

# Sets `variable` to what `code` prints.
function(ask_python variable code)
    execute_process(COMMAND ${Python3_EXECUTABLE} -c "${code}"
        OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failure)
    if(failure)
        message(FATAL_ERROR "The PyTorch binding needs torch and torch_npu in ${Python3_EXECUTABLE}")
    endif()
    set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

# find_spec locates a package without importing it, which would start the device's runtime.
ask_python(torch_dir "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])")
ask_python(torch_npu_dir "import importlib.util as u; print(u.find_spec('torch_npu').submodule_search_locations[0])")
find_package(Torch REQUIRED HINTS ${torch_dir}/share/cmake)

add_library(cubesmith_torch SHARED binding.cpp)
# Recent releases of PyTorch need C++20, and older ones take it.
set_target_properties(cubesmith_torch PROPERTIES CXX_STANDARD 20 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(cubesmith_torch PRIVATE -O2 ${TORCH_CXX_FLAGS})
target_include_directories(cubesmith_torch PRIVATE ${torch_npu_dir}/include $ENV{ASCEND_HOME_PATH}/include)
target_link_directories(cubesmith_torch PRIVATE ${torch_npu_dir}/lib $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(cubesmith_torch PRIVATE cubesmith ${TORCH_LIBRARIES} torch_npu)
