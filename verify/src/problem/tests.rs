use std::collections::HashSet;

use serde_json::json;
use strum::VariantArray;

use super::*;

fn batched(a: &str, b: &str) -> Problem {
    Problem { batch_a: a.parse().unwrap(), batch_b: b.parse().unwrap(), ..Problem::new(2, 3, 4) }
}

#[test]
fn dtypes_take_their_usual_spellings() {
    for (text, dtype) in [
        ("Half", Dtype::Fp16),
        (" torch.bfloat16 ", Dtype::Bf16),
        ("DT_BF16", Dtype::Bf16),
        ("DT_FLOAT", Dtype::Fp32),
        ("HF32", Dtype::Hf32),
        ("DT_FLOAT8_E4M3FN", Dtype::Fp8E4m3),
        ("torch.float4_e2m1fn_x2", Dtype::Fp4E2m1),
        ("HIFLOAT8", Dtype::Hif8),
        ("UINT64", Dtype::Packed),
    ] {
        assert_eq!(text.parse(), Ok(dtype));
    }
    assert!("int4".parse::<Dtype>().is_err());
}

#[test]
fn batches_broadcast_as_in_numpy() {
    let problem = batched("3x1", "5");
    let output = problem.batch();
    assert_eq!(output.to_string(), "3x5");
    assert_eq!(problem.batch_a.source_of(&output, 13), 2);
    assert_eq!(problem.batch_b.source_of(&output, 13), 3);
    assert!(batched("0", "1").is_empty());
    assert!(matches!(batched("2", "3").validate(), Err(ProblemError::NoBroadcast(..))));
}

#[test]
fn sizes_that_would_overflow_are_refused() {
    let huge = Problem::new(1 << 30, 1 << 30, 0).with_batch(1 << 30);
    assert_eq!(huge.validate(), Err(ProblemError::TensorTooLarge("A")));
    let wide = Problem::new(1, u64::MAX, 1).validate();
    assert!(matches!(wide, Err(ProblemError::ExtentTooLarge { name: "n", .. })));
}

#[test]
fn each_type_has_its_own_row() {
    for &dtype in Dtype::VARIANTS {
        assert_eq!(json!(dtype), dtype.facts().name);
        assert_eq!(dtype.to_string().parse(), Ok(dtype));
    }
}

fn read(fields: serde_json::Value) -> Result<Problem, String> {
    let mut all = json!(Problem::new(20, 24, 40));
    all.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    Problem::from_stored(&all)
}

#[test]
fn nz_pads_rows_to_16_and_columns_to_c0() {
    let b = read(json!({"format_b": "nz", "batch_b": "3"})).unwrap().b();
    assert_eq!(b.span_bytes(), 3 * 48 * 32 * 2);
    assert_eq!(b.matrix_offset(2) + b.offset_in_matrix(5, 17), 2 * 48 * 32 + (48 + 5) * 16 + 1);
}

#[test]
fn a_default_that_is_spelled_out_changes_nothing() {
    let problem = batched("3x1", "5");
    assert_eq!(Problem::from_stored(&problem.spelled_out().into()), Ok(problem));
    assert!(problem.extensions().is_empty());
    let pitched = read(json!({"lda": 48, "ldb": 24})).unwrap();
    assert_eq!(json!(pitched.extensions()), json!({"lda": 48}));
}

#[test]
fn forms_that_do_not_exist_are_refused_by_name() {
    for (fields, message) in [
        (json!({"alpha": 2}), "does not know the field `alpha`"),
        (json!({"lda": 39}), "lda is 39, but a stored row of A has 40"),
        (json!({"format_b": "nz", "ldb": 32}), "ldb is for nd"),
        (json!({"batch_a": "2x3", "stride_a": "800"}), "one stride for each axis"),
        (json!({"accumulate": true}), "accumulate needs out_dtype=fp32"),
        (json!({"dtype_b": "int8"}), "weight-only"),
        (json!({"dtype": "fp8_e4m3"}), "scale_b must be tensor or channel, not none"),
        (json!({"groups": 4, "batch_a": "2"}), "groups take no batch"),
    ] {
        let error = read(fields).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn strides_are_judged_as_counting_the_elements_would() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut problem = Problem::new(rng.u64(1..4), rng.u64(1..4), 1);
        problem.batch_a = Batch::new(&[rng.u64(1..4), rng.u64(1..4)]).unwrap();
        problem.ldc = Some(problem.n + rng.u64(0..9));
        problem.stride_c = Strides::new(&[rng.u64(0..30), rng.u64(0..30)]).ok();
        let c = problem.c();
        let place = |index: u64| {
            let (row, column) = (index / c.columns, index % c.columns);
            c.matrix_offset(row / c.rows) + c.offset_in_matrix(row % c.rows, column)
        };
        let places: HashSet<u64> = (0..c.elements()).map(place).collect();
        assert_eq!(problem.validate().is_ok(), places.len() as u64 == c.elements(), "{problem:?}");
        assert!(c.distinct_bytes() <= 2 * places.len() as u64, "{problem:?}");
        assert_eq!(c.span_bytes(), 2 * (places.iter().max().unwrap() + 1));
    }
}

#[test]
fn a_float_bias_follows_the_scales_and_an_integer_one_precedes_them() {
    let steps = |scale_a: &str, scale_b: &str, bias: &str| {
        let problem = read(json!({"dtype": "int8", "out_dtype": "bf16", "bias": true,
            "scale_a": scale_a, "scale_b": scale_b, "bias_dtype": bias}));
        problem.unwrap().steps().collect::<Vec<_>>()
    };
    assert_eq!(steps("none", "tensor", "int32"), [Step::StartFromBias, Step::ScaleInFixpipe]);
    assert_eq!(steps("none", "tensor", "fp32"), [Step::ScaleByB, Step::AddBias]);
    assert_eq!(steps("token", "channel", "bf16"), [Step::ScaleByB, Step::ScaleByA, Step::AddBias]);
}
