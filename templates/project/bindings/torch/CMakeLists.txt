find_package(Python3 COMPONENTS Interpreter REQUIRED)

# Sets `variable` to a package's folder. It is not imported, which would start the device's runtime.
function(find_python_package variable name)
    set(ask ${Python3_EXECUTABLE} -c "import importlib.util as u\nprint(u.find_spec('${name}').submodule_search_locations[0])")
    # pip hides the installed packages from a build, and those are what the binding must match.
    foreach(unhide "" "--unset=PYTHONPATH;--unset=PYTHONNOUSERSITE")
        execute_process(COMMAND ${CMAKE_COMMAND} -E env ${unhide} ${ask}
            OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET RESULT_VARIABLE failure)
        if(NOT failure)
            set(${variable} "${folder}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "The PyTorch binding needs ${name} in ${Python3_EXECUTABLE}. If it is installed, "
        "give the installer --no-build-isolation, or CMake -DPython3_EXECUTABLE")
endfunction()

add_library(cubesmith_torch SHARED binding.cpp)
# Recent releases of PyTorch need C++20, and older ones take it.
set_target_properties(cubesmith_torch PROPERTIES CXX_STANDARD 20 CXX_SCAN_FOR_MODULES OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Not find_package(Torch), which wants CUDA's toolkit wherever torch was built with it.
find_python_package(torch_dir torch)
if(NOT EXISTS ${torch_dir}/include/ATen/ATen.h)
    # conda keeps the headers and the libraries at its root, above lib/pythonX.Y/site-packages/torch.
    get_filename_component(torch_dir ${torch_dir}/../../../.. ABSOLUTE)
endif()
target_include_directories(cubesmith_torch SYSTEM PRIVATE ${torch_dir}/include)
target_link_directories(cubesmith_torch PRIVATE ${torch_dir}/lib)
target_link_libraries(cubesmith_torch PRIVATE cubesmith torch_cpu c10)
set(torch_config ${torch_dir}/share/cmake/Torch/TorchConfig.cmake)
if(EXISTS ${torch_config})
    file(STRINGS ${torch_config} has_old_abi REGEX "_GLIBCXX_USE_CXX11_ABI=0")
    if(has_old_abi)
        target_compile_definitions(cubesmith_torch PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
    endif()
endif()

if(CUBESMITH_CPU_REFERENCE)
    target_compile_definitions(cubesmith_torch PRIVATE CUBESMITH_CPU_REFERENCE)
    # The Python package tells the two builds by this name.
    set_target_properties(cubesmith_torch PROPERTIES OUTPUT_NAME cubesmith_torch_cpu)
else()
    find_python_package(torch_npu_dir torch_npu)
    target_compile_options(cubesmith_torch PRIVATE -O2)
    target_include_directories(cubesmith_torch SYSTEM PRIVATE ${torch_npu_dir}/include $ENV{ASCEND_HOME_PATH}/include)
    target_link_directories(cubesmith_torch PRIVATE ${torch_npu_dir}/lib $ENV{ASCEND_HOME_PATH}/lib64)
    target_link_libraries(cubesmith_torch PRIVATE torch_npu)
endif()

if(SKBUILD)
    set_target_properties(cubesmith_torch PROPERTIES INSTALL_RPATH $ORIGIN)
    install(TARGETS cubesmith_torch LIBRARY DESTINATION cubesmith)
    install(FILES $<TARGET_FILE:cubesmith> ${PROJECT_SOURCE_DIR}/manifest.json DESTINATION cubesmith)
endif()
