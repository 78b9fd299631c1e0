//! Columns under the names of other libraries are read or refused, and never ignored.

use super::forms::shape;
use super::read;

#[test]
fn usual_spellings_are_read() {
    for (theirs, ours) in [
        ("has_bias=1,transpose_b=1,batch_size=32", "bias=1,trans_b=1,batch=32"),
        ("transA=N,transB=T,batchCount=4", "trans_b=1,batch=4"),
        ("opA=CUBLAS_OP_T,opB=CblasNoTrans,ldd=100", "trans_a=1,ldc=100"),
        ("adj_x1=true,adj_x2=false,use_bias=yes", "trans_a=1,bias=1"),
        ("adj_x=0,adj_y=1,num_batches=2", "trans_b=1,batch=2"),
        ("a_type=bf16_r,b_type=bf16_r,c_type=f32_r", "dtype=bf16,out_dtype=fp32"),
        ("ElementA=bf16,dtype=bfloat16,output_dtype=float", "dtype=bf16,out_dtype=fp32"),
        ("b_format=FRACTAL_NZ,transposeWeight=1", "format_b=nz,trans_b=1"),
        ("layout_b=RowMajor,activation=ReLU", "epilogue=relu"),
        ("epilogue=CUBLASLT_EPILOGUE_RELU_BIAS", "epilogue=relu,bias=1"),
        (
            "x_dtype=int8,x1_scale=per-token,weight_scale=rowwise",
            "dtype=int8,scale_a=token,scale_b=channel",
        ),
        (
            "num_groups=2,group_type=2,group_list_type=0",
            "groups=2,group_axis=k,group_list=cumulative",
        ),
        ("hidden_act=relu,torch_dtype=bfloat16,batch_sz=2", "epilogue=relu,dtype=bf16,batch=2"),
        ("itype=bf16,otype=fp32,batch_cnt=2", "dtype=bf16,out_dtype=fp32,batch=2"),
        ("idtype=bf16,odtype=fp32,bias_term=true", "dtype=bf16,out_dtype=fp32,bias=1"),
        ("lead_dim_a=256,B^T=1,Aᵀ=1", "lda=256,trans_b=1,trans_a=1"),
        ("激活函数=relu,批大小=4,输出类型=fp32", "epilogue=relu,batch=4,out_dtype=fp32"),
        ("batch=2,strideA=0,batch_stride_d=9000", "batch=2,stride_a=0,stride_c=9000"),
    ] {
        assert_eq!(shape(theirs).unwrap().problem, shape(ours).unwrap().problem, "{theirs}");
    }
}

/// A name, a value that changes nothing, and one that does.
const ARGUMENTS: &[(&str, &str, &str)] = &[
    ("alpha", "1.0", "0.125"),
    ("Alpha", "1", "0"),
    ("beta", "0.0", "1"),
    ("activation", "none", "gelu"),
    ("epilogue", "-", "✓"),
    ("epilogue", "—", "+"),
    ("epilogue", "linear", "?"),
    ("act_type", "0", "2"),
    ("fused_op_type", "", "add"),
    ("activation_alpha", "0", "0.01"),
    ("use_gelu", "false", "true"),
    ("relu", "0", "1"),
    ("residual", "no", "yes"),
    ("x3", "None", "64x96"),
    ("clamp_max", "-", "6"),
    ("layout", "row_major", "col_major"),
    ("layout", "NN", "TN"),
    ("order", "3", "CblasColMajor"),
    ("LayoutA", "RowMajor", "ColumnMajor"),
    ("layout_b", "row", "column"),
    ("out_format", "ND", "FRACTAL_NZ"),
    ("col_major", "0", "1"),
    ("row_major", "1", "0"),
    ("weight_nz", "0", "1"),
    ("A", "f16:row", "f16:column"),
    ("type", "half", "bf16"),
    ("L", "1", "8"),
    ("transpose", "0", "1"),
    ("trans_c", "N", "T"),
    ("transBatchA", "0", "1"),
    ("should_transpose_rhs", "0", "1"),
    ("perm_x1", "[0 1 2]", "[1 0 2]"),
    ("batch_split_factor", "1", "2"),
    ("zero_point", "0", "128"),
    ("b_zero_point", "0", "3"),
    ("x2Offset", "None", "1"),
    ("offset_x", "0", "-1"),
    ("antiquant_scale", "null", "1"),
    ("antiquant_group_size", "0", "128"),
    ("group_sizes", "-1", "1x128x128"),
    ("scale", "1.0", "0.5"),
    ("scale_result", "None", "2"),
    ("scaleD", "1.0", "0.5"),
    ("scaleAlpha_vector", "0", "1"),
    ("a_scale", "1.0", "0.5"),
    ("y_scale", "1", "0.02"),
    ("pertoken_scale", "0", "1"),
    ("quant_mode", "none", "per_tensor"),
    ("bits", "16", "4"),
    ("compute_type", "CUBLAS_COMPUTE_32F", "CUBLAS_COMPUTE_16F"),
    ("accum", "f32", "f16"),
    ("offs", "", "16 64"),
    ("group_type", "-1", "0"),
    ("inplace_add", "0", "1"),
    ("no_bias", "1", "0"),
    ("bias_shape", "None", "64x96"),
    ("sparsity", "dense", "2:4"),
    ("num_experts", "1", "8"),
    ("use_fp8", "0", "1"),
    ("round_mode", "rint", "floor"),
    ("add_c", "false", "true"),
    ("uplo", "", "L"),
    ("hidden_act", "none", "gelu"),
    ("hidden_activation", "none", "gelu"),
    ("act_mode", "none", "gelu"),
    ("act_name", "none", "gelu"),
    ("nonlinearity", "none", "gelu"),
    ("unary_attr", "none", "gelu"),
    ("leaky_relu", "0", "1"),
    ("relu6", "0", "1"),
    ("elu", "0", "1"),
    ("hardswish", "0", "1"),
    ("mish", "0", "1"),
    ("use_fp32", "0", "1"),
    ("fp32_output", "0", "1"),
    ("out_fp32", "0", "1"),
    ("output_fp32", "0", "1"),
    ("qzeros", "0", "1"),
    ("accumulation", "0", "1"),
    ("grad_accum", "0", "1"),
    ("gradient_accumulation_fusion", "0", "1"),
    ("β", "0", "1"),
    ("binary_attr", "none", "add"),
    ("cde_element_op", "none", "add"),
    ("io_dtype", "fp16", "bf16"),
    ("q_group_size", "-1", "128"),
    ("weight_block_size", "None", "128x128"),
    ("sf_dtype", "None", "e4m3"),
    ("m_splits", "None", "16 48"),
    ("m_sizes", "None", "16 48"),
    ("m_indices", "None", "16 48"),
    ("split_sizes", "None", "16 48"),
    ("num_local_experts", "1", "8"),
    ("batch_dim", "1", "8"),
    ("α", "1", "8"),
    ("激活", "无", "gelu"),
    ("量化", "否", "W8A8"),
];

#[test]
fn an_argument_passes_if_it_is_neutral_and_is_otherwise_refused_by_name() {
    for (name, neutral, changing) in ARGUMENTS {
        let catalog = read(format!("m,n,k,{name}\n64,96,128,{neutral}\n"));
        assert_eq!(catalog.warnings, [""; 0], "{name}");
        assert_eq!(catalog.cases[0].problem, shape("").unwrap().problem, "{name}");
        let message = super::refusal(format!("m,n,k,{name}\n64,96,128,{changing}\n"));
        assert!(message.starts_with(&format!("in.csv:2: column `{name}`: ")), "{message}");
    }
}

#[test]
fn an_argument_may_repeat_what_its_row_says_but_not_contradict_it() {
    for (row, agrees, differs) in [
        ("out_dtype=fp32,accumulate=1", "beta=1", "beta=0"),
        ("dtype=hf32", "allow_tf32=1", "enable_hf32=0"),
        ("dtype=fp32", "cube_math_type=KEEP_DTYPE", "cubeMathType=3"),
        ("trans_b=1", "layout=NT", "layout=NN"),
        ("trans_b=1", "transpose_x2=T", "transpose_x2=N"),
        ("bias=1", "epilogue=bias", "has_bias=0"),
        ("bias=0", "epilogue=relu", "epilogue=relu_bias"),
        ("groups=2,group_list=counts", "group_list_type=1", "group_list_type=0"),
        ("dtype=fp8_e4m3,scale_a=mx,scale_b=mx", "block_size=32", "block_size=128"),
        ("out_dtype=fp32", "fp32_output=1", "fp32_output=0"),
        ("out_dtype=fp32,accumulate=1", "accumulation=1", "accumulation=0"),
        ("dtype=bf16,out_dtype=fp32", "type=bf16", "C=bf16:row"),
        ("dtype=bf16", "input_dtypes=bf16;bf16", "input_dtypes=bf16;fp32"),
        ("epilogue=relu", "relu=1", "leaky_relu=1"),
        ("strides=0", "batch=1", "batch=2"),
        ("batch=2", "batch_stride=None", "batch_stride=0"),
        ("base_m=16", "BaseM=16", "BaseM=32"),
    ] {
        let problem = shape(&format!("{row},{agrees}")).unwrap().problem;
        assert_eq!(problem.bias, row == "bias=1");
        assert!(shape(&format!("{row},{differs}")).is_err(), "{row},{differs}");
    }
}

#[test]
fn notes_are_ignored_and_other_columns_only_warn() {
    assert_eq!(read("m,n,k,Source,remark,notes,comment\n1,1,1,x,y,z,w\n").warnings, [""; 0]);
    for name in [
        "layer",
        "model",
        "time_us",
        "BT",
        "%",
        "kv_cache_dtype",
        "owner",
        "op",
        "stage",
        "experts",
        "tflops",
        "l1_scale_depth",
        "output_path",
        "high_precision",
        "activation_bytes",
        "transpose_time_us",
        "alphabet",
        "block_size_note",
    ] {
        let warnings = read(format!("m,n,k,{name}\n1,1,1,7\n")).warnings;
        assert_eq!(warnings, [format!("in.csv:1: ignoring unknown column `{name}`")]);
    }
}
