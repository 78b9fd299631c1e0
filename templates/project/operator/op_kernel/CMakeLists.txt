# No kernel writes GM from its scalar unit, so it need not clean the data cache as it ends.
npu_op_kernel_options(ascendc_kernels ALL OPTIONS --cce-no-dcache-flush)

# CANN compiles one folder for each operator. It is put together here, so that the operator is built
# from the very headers that `cubesmith verify` judged.
set(staged_dir ${CMAKE_BINARY_DIR}/kernel_sources)
file(GLOB headers ${bundle_dir}/kernel/*.h)

macro(add_operator type kernel)
    foreach(source ${headers} ${kernel}.cpp)
        get_filename_component(name ${source} NAME)
        configure_file(${source} ${staged_dir}/${kernel}/${name} COPYONLY)
    endforeach()
    npu_op_kernel_sources(ascendc_kernels OP_TYPE ${type} KERNEL_DIR ${kernel} KERNEL_FILE ${kernel}.cpp)
endmacro()
{% for op in operators %}
add_operator({{ op.kind.name }} {{ op.kind.kernel_name() }})
{%- endfor %}

npu_op_kernel_library(ascendc_kernels SRC_BASE ${staged_dir} TILING_LIBRARY cust_optiling)
npu_op_package_add(${package_name} LIBRARY ascendc_kernels)
