cmake_minimum_required(VERSION 3.16)
project(cubesmith_operator)
find_package(ASC REQUIRED)

set(ASCEND_COMPUTE_UNIT ascend950)
set(CMAKE_CXX_STANDARD 17)
set(package_name cubesmith)
get_filename_component(bundle_dir .. ABSOLUTE)

npu_op_package(${package_name} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})
add_subdirectory(op_host)
add_subdirectory(op_kernel)
