//! Profiles as catalogs. The rows are made up, in the shapes that the vendor's operators define.

use serde_json::json;

use super::forms::shape;
use super::{read, read_with, refusal};
use crate::catalog::Reader;

pub fn profile(rows: &[[&str; 7]]) -> String {
    let header = "OP Type,Task Duration(us),Input Shapes,Input Data Types,Input Formats,\
                  Output Shapes,Output Data Types,Output Formats,HF32 Eligible\n";
    let rows = rows.iter().map(|[op, time, inputs, dtypes, formats, output, out_dtype]| {
        let format = formats.rsplit(';').next().unwrap();
        format!("{op},{time},\"\"\"{inputs}\"\"\",{dtypes},{formats},\"\"\"{output}\"\"\",{out_dtype},{format},YES\n")
    });
    std::iter::once(header.to_owned()).chain(rows).collect()
}

#[test]
fn a_profile_gives_its_matmuls_ranked_by_total_time() {
    let half = "FLOAT16;FLOAT16";
    let catalog = read(profile(&[
        ["MatMulV2", "50", "32,96;40,96;40", "FLOAT;FLOAT;FLOAT", "ND;ND;ND", "32,40", "FLOAT"],
        ["MemSet", "900", "", "", "", "", ""],
        ["BatchMatMulV3", "30", "8,1,64,16;4,64,24;", half, "NCHW;NCL", "8,4,16,24", "FLOAT"],
        ["BatchMatMulV3", "40", "8,1,64,16;4,64,24;", half, "NCHW;NCL", "8,4,16,24", "FLOAT"],
        ["MatMul", "9", "20,100;7,3,16,16", half, "ND;FRACTAL_NZ", "3,2,16,16", "FLOAT16"],
        ["MatMul", "N/A", "8,64;64,64", half, "ND;ND", "8,64", "FLOAT16"],
        ["MatMul", "1", "8,64;64,32", "INT8;INT8", "ND;ND", "8,32", "INT32"],
        ["MatMul", "1", "8,64;63,32", half, "ND;ND", "8,32", "FLOAT16"],
        ["GroupedMatmul", "1", "8,64;64,32", half, "ND;ND", "8,32", "FLOAT16"],
    ]));
    let cases: Vec<_> = catalog
        .cases
        .iter()
        .map(|case| (case.name.as_str(), case.count, case.measured_us))
        .collect();
    assert_eq!(
        cases,
        [
            ("ba8x1_bb4_m16_n24_k64_fp16_fp32_ta", 2, Some(35.0)),
            ("m32_n40_k96_hf32_tb_bias", 1, Some(50.0)),
            ("m20_n48_k100_fp16_tb_nz", 1, Some(9.0)),
            ("m8_n32_k64_int8_int32", 1, Some(1.0)),
            ("m8_n64_k64_fp16", 1, None),
        ]
    );
    for remark in [
        "took 6 matmul rows as 5 cases, and left 1 row of other operators",
        "1 row, first on line 6: A or C is FRACTAL_NZ",
        "1 row, first on line 6: FRACTAL_NZ padding hides a true size",
        "1 row, first on line 7: the shapes cannot tell the transposes",
        "1 row, first on line 9: skipped: the shapes fit no choice of transposes",
        "1 row, first on line 10: skipped: it has no group list",
    ] {
        assert!(catalog.warnings.iter().any(|it| it.contains(remark)), "{:#?}", catalog.warnings);
    }
}

#[test]
fn a_damaged_profile_row_is_a_fault() {
    let text = profile(&[["MatMul", "1", "8,6x;64,32", "FLOAT;FLOAT", "ND;ND", "8,32", "FLOAT"]]);
    assert_eq!(
        refusal(text),
        "in.csv:2: column `Input Shapes`: `8,6x;64,32` is not a list of shapes"
    );
}

/// A profile of one row, from `type | input shapes | dtypes | output shapes | dtypes`. A star after
/// B's shape makes it NZ.
fn launch(row: &str) -> String {
    let [op, inputs, dtypes, outputs, out_dtypes] = Vec::from_iter(row.split(" | "))[..] else {
        panic!("{row} does not have five parts");
    };
    let formats = inputs.split(';').map(|it| if it.contains('*') { "FRACTAL_NZ" } else { "ND" });
    let formats = Vec::from_iter(formats).join(";");
    let dtypes = dtypes.replace("F8", "DT_FLOAT8_E4M3FN").replace("MX", "DT_FLOAT8_E8M0");
    profile(&[[op, "1", &inputs.replace('*', ""), &dtypes, &formats, outputs, out_dtypes]])
}

#[test]
fn each_operator_is_taken_as_what_it_is() {
    let int8 = "dtype=int8,scale_a=token,scale_b=channel";
    let mx = "dtype=fp8_e4m3,scale_a=mx,scale_b=mx";
    let heads = "batch=4,ldc=384,stride_c=96";
    for (row, keys) in [
        (
            "MatMulV3 | 64,128;8,6,16,16* | FLOAT16;FLOAT16 | 64,96 | FLOAT16",
            "format_b=nz,trans_b=1",
        ),
        (
            "MatMulV2 | 64,128;128,96;96 | DT_BF16;DT_BF16;FLOAT | 64,96 | DT_BF16",
            "dtype=bf16,bias=1,bias_dtype=fp32",
        ),
        (
            "MatMulV2 | 64,128;128,96;96 | INT8;INT8;UINT64 | 64,96 | FLOAT16",
            "dtype=int8,out_dtype=fp16,scale_b=channel",
        ),
        ("TransposeBatchMatMul | 4,64,128;4,128,96 | FLOAT16;FLOAT16 | 64,4,96 | FLOAT16", heads),
        (
            "TransposeBatchMatMul | 64,4,128;4,96,128 | FLOAT16;FLOAT16 | 64,4,96 | FLOAT16",
            &format!("{heads},lda=512,stride_a=128,trans_b=1"),
        ),
        (
            "TransposeBatchMatMul | 64,6,128;6,128,96 | FLOAT16;FLOAT16 | 2,64,288 | FLOAT16",
            "batch=2x3,lda=768,stride_a=384x128,ldc=288,stride_c=18432x96",
        ),
        (
            "QuantBatchMatmulV3 | 64,128;3,8,16,32*;96;64 | INT8;INT8;DT_BF16;FLOAT | 64,96 | DT_BF16",
            &format!("{int8},format_b=nz,scale_dtype=bf16"),
        ),
        (
            "QuantBatchMatmulV3 | 64,128;128,96;1;96 | INT8;INT8;FLOAT;FLOAT | 64,96 | DT_BF16",
            "dtype=int8,scale_b=tensor,bias=1,bias_dtype=fp32",
        ),
        (
            "QuantBatchMatmulV3 | 64,128;128,96;96;;96;64 | INT8;INT8;FLOAT;FLOAT;INT32;FLOAT | 64,96 | DT_BF16",
            &format!("{int8},bias=1"),
        ),
        ("QuantBatchMatmulV3 | 64,128;128,96;96 | INT8;INT8;FLOAT | 64,96 | INT32", "dtype=int8"),
        (
            "QuantBatchMatmulV3 | 64,128;128,96;1;1 | F8;F8;FLOAT;FLOAT | 64,96 | DT_BF16",
            "dtype=fp8_e4m3,scale_a=tensor,scale_b=tensor",
        ),
        (
            "QuantBatchMatmulV3 | 64,128;128,128;128,2,2;64,2,2 | F8;F8;MX;MX | 64,128 | DT_BF16",
            "m=64,n=128,k=128,dtype=fp8_e4m3,scale_a=mx,scale_b=mx,trans_b=1",
        ),
        (
            "QuantBatchMatmulV4 | 64,128;4,6,16,32*;64,2,2;96,2,2; | F8;DT_FLOAT4_E2M1;MX;MX;DT_BF16 | 64,96 | DT_BF16",
            &format!("{mx},dtype_b=fp4_e2m1,trans_b=1,format_b=nz"),
        ),
        (
            "GroupedMatmul | 64,128;3,96,128;3,96;;;;;3 | FLOAT16;FLOAT16;FLOAT16;UINT64;FLOAT;FLOAT16;FLOAT16;INT64 | 64,96 | FLOAT16",
            "groups=3,trans_b=1,bias=1",
        ),
        (
            "GroupedMatmul | 128,64;128,96;;;;;;3 | FLOAT16;FLOAT16;FLOAT16;UINT64;FLOAT;FLOAT16;FLOAT16;INT64 | 3,64,96 | FLOAT16",
            "groups=3,group_axis=k",
        ),
        (
            "GroupedMatmul | 64,128;3,128,96*;;3,96;;;;3;64 | INT8;INT8;INT32;FLOAT;FLOAT;FLOAT16;FLOAT16;INT64;FLOAT | 64,96 | DT_BF16",
            &format!("{int8},groups=3,format_b=nz"),
        ),
        (
            "GroupedMatmul | 64,128;1,128,96;;1,2,96,2;;;;1;64,2,2 | F8;F8;FLOAT;MX;FLOAT;FLOAT16;FLOAT16;INT64;MX | 64,96 | DT_BF16",
            &format!("{mx},groups=1"),
        ),
        (
            "GroupedMatmulSwigluQuant | 64,128;3,3,8,16,32*;3,96;64;3 | INT8;INT8;FLOAT;FLOAT;INT64 | 64,48;64 | INT8;FLOAT",
            &format!("{int8},groups=3,format_b=nz,epilogue=swiglu_quant"),
        ),
        (
            "GroupedMatmulSwigluQuantV2 | 64,128;64;3;3,3,8,16,32*;3,96;;; | INT8;FLOAT;INT64;INT8;FLOAT;FLOAT;FLOAT;FLOAT | 64,48;64 | INT8;FLOAT",
            &format!("{int8},groups=3,format_b=nz,epilogue=swiglu_quant"),
        ),
        (
            "GroupedMatmulSwigluQuantV2 | 64,128;64,2,2;3;3,128,256;3,2,256,2 | F8;MX;INT64;F8;MX | 64,128;64,2,2 | DT_FLOAT8_E4M3FN;DT_FLOAT8_E8M0",
            "m=64,n=256,k=128,dtype=fp8_e4m3,scale_a=mx,scale_b=mx,groups=3,epilogue=swiglu_quant",
        ),
    ] {
        let catalog = read(launch(row));
        assert_eq!(catalog.cases[0].problem, shape(keys).unwrap().problem, "{row}");
        let says = |text| catalog.warnings.iter().any(|warning| warning.contains(text));
        assert_eq!(
            (says("an even routing"), says("cannot tell")),
            (keys.contains("groups"), false),
            "{row}"
        );
    }
}

#[test]
fn what_cannot_be_taken_is_skipped_with_its_reason() {
    for (row, reason) in [
        (
            "MatMulV2 | 64,128;128,96;96 | FLOAT16;FLOAT16;UINT64 | 64,96 | FLOAT16",
            "only 8-bit and 4-bit ones have scales",
        ),
        (
            "MatMulV2 | 64,128;128,96;64,96 | FLOAT16;FLOAT16;FLOAT16 | 64,96 | FLOAT16",
            "a fused operator",
        ),
        ("MatMulV2 | 64,128;12,8,16,8* | FLOAT16;FLOAT16 | 64,96 | FLOAT16", "8 columns, not 16"),
        (
            "TransposeBatchMatMul | 4,64,128;4,128,96;;384 | FLOAT16;FLOAT16;FLOAT16;UINT64 | 64,1,384 | INT8",
            "a scale of the output",
        ),
        (
            "QuantBatchMatmulV3 | 64,128;128,96;96;96 | INT8;INT8;UINT64;FLOAT | 64,96 | INT8",
            "an offset",
        ),
        (
            "QuantBatchMatmulV3 | 96,128;128,96;96;96 | INT8;INT8;FLOAT;FLOAT | 96,96 | DT_BF16",
            "a bias from a scale",
        ),
        (
            "QuantBatchMatmulV3 | 64,256;256,384;2,3;64,2 | F8;F8;FLOAT;FLOAT | 64,384 | DT_BF16",
            "convert them to mx",
        ),
        (
            "QuantBatchMatmulV3 | 64,128;128,96;96 | INT4;INT4;UINT64 | 64,96 | FLOAT16",
            "int4 is not supported",
        ),
        (
            "GroupedMatmul | 64,128;3,128,96;;;;3,96;;3 | FLOAT16;INT8;FLOAT16;UINT64;FLOAT;FLOAT16;FLOAT16;INT64 | 64,96 | FLOAT16",
            "weight-only",
        ),
        (
            "GroupedMatmul | 64,128;3,128,96;;;;;;3,2 | FLOAT16;FLOAT16;FLOAT16;UINT64;FLOAT;FLOAT16;FLOAT16;INT64 | 64,96 | FLOAT16",
            "group list",
        ),
        (
            "WeightQuantBatchMatmulV2 | 64,128;128,96;96 | FLOAT16;INT8;FLOAT16 | 64,96 | FLOAT16",
            "weight-only",
        ),
        ("GemmV3 | 64,128;128,96;64,96 | FLOAT16;FLOAT16;FLOAT | 64,96 | FLOAT", "does not read"),
    ] {
        let message = read_with(&Reader::default(), "in.csv", launch(row))
            .map(drop)
            .expect_err(row)
            .to_string();
        assert!(message.split("skipped: ").nth(1).unwrap().contains(reason), "{row}: {message}");
    }
}

#[test]
fn the_shares_count_every_matmul_and_a_communicating_one_once() {
    let text = "Type,Accelerator Core,Duration(us),Input Shapes,Input Data Types,Output Shapes,Output Data Types\n\
                ＭatMul,AI_CORE,30,\"8,4;4,2\",FLOAT;FLOAT,\"8,2\",FLOAT\n\
                MatmulAllReduce,MIX_AIC,10,,,,\nMatmulAllReduce,AI_CPU,10,,,,\n\
                DispatchFFNCombine,MIX_AIC,20,,,,\nCast,AI_CPU,40,,,,\nTotal,,110,,,,\n";
    let share = read(text).profile.unwrap().figures();
    let skipped = |op: &str, us| json!({"type": op, "us": us, "reason": format!("{op} is fused with communication")});
    let skipped = [skipped("DispatchFFNCombine", 20.0), skipped("MatmulAllReduce", 10.0)];
    assert_eq!(
        json!(share),
        json!({"total_us": 100.0, "matmul_us": 60.0, "taken_us": 30.0, "skipped": skipped})
    );
    assert_eq!(
        share.to_string(),
        "Matmuls take 60.00 of the profile's 100.00 us (60%), and these cases 30.00 us of that (50%)."
    );
}

#[test]
fn joined_profiles_are_each_read_by_their_own_header() {
    let first = profile(&[["MatMul", "3", "8,64;64,32", "FLOAT;FLOAT", "ND;ND", "8,32", "FLOAT"]]);
    let second = |duration: &str| {
        format!(
            "\u{feff}Name,Input Data Types,Input Formats,Input Shapes,Output Data Types,Output Shapes,Step,Device,Stream,\
             Type,{duration}\nmm,FLOAT16;FLOAT16,ND;ND,\"9,64;64,32\",FLOAT16,\"9,32\",1,0,2,MatMul,5\n"
        )
    };
    let times = |text: String| {
        Vec::from_iter(read(text).cases.iter().map(|it| (it.problem.m, it.measured_us)))
    };
    for duration in ["Duration(us)", "Duration (µs)"] {
        assert_eq!(times(first.clone() + &second(duration)), [(9, Some(5.0)), (8, Some(3.0))]);
    }
    let warnings = read(first + &second("Duration(ms)")).warnings;
    assert!(warnings[0].starts_with("in.csv:3: ignoring `Duration(ms)`"), "{warnings:?}");
}
