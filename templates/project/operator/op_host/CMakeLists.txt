# The tiling is the direct launch's own.
set(host_sources
    ${CMAKE_CURRENT_SOURCE_DIR}/definition.cpp
    ${CMAKE_CURRENT_SOURCE_DIR}/callbacks.cpp
    ${bundle_dir}/host/catalog.cpp
{%- if api == Api::Matmul %}
    ${bundle_dir}/host/cube_tiling.cpp
{%- endif %}
    ${bundle_dir}/host/lookup.cpp
    ${bundle_dir}/host/tiling.cpp
    ${bundle_dir}/host/validate.cpp
)
# This step compiles as C++11 unless it is told otherwise.
npu_op_code_gen(SRC ${host_sources} PACKAGE ${package_name} OUT_DIR ${ASCEND_AUTOGEN_PATH} COMPILE_OPTIONS -std=c++17)

file(GLOB aclnn_sources ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
set(proto_source ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
set_source_files_properties(${aclnn_sources} ${proto_source} PROPERTIES GENERATED TRUE)

npu_op_library(cust_optiling TILING ${host_sources})
npu_op_library(cust_opapi ACLNN ${aclnn_sources})
npu_op_library(cust_op_proto GRAPH ${host_sources} ${proto_source})
npu_op_package_add(${package_name} LIBRARY cust_optiling cust_opapi cust_op_proto)
