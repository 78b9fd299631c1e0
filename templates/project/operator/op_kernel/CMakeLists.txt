# CANN compiles one folder. It is put together here, so that the operator is built from the very
# headers that `cubesmith verify` judged.
set(staged_dir ${CMAKE_BINARY_DIR}/kernel_sources)
file(GLOB headers ${bundle_dir}/kernel/*.h)
foreach(source ${headers} cubesmith_batch_matmul.cpp)
    get_filename_component(name ${source} NAME)
    configure_file(${source} ${staged_dir}/cubesmith_batch_matmul/${name} COPYONLY)
endforeach()

npu_op_kernel_sources(ascendc_kernels
    OP_TYPE CubesmithBatchMatmul
    KERNEL_DIR cubesmith_batch_matmul
    KERNEL_FILE cubesmith_batch_matmul.cpp
)
npu_op_kernel_library(ascendc_kernels SRC_BASE ${staged_dir} TILING_LIBRARY cust_optiling)
npu_op_package_add(${package_name} LIBRARY ascendc_kernels)
