//! The columns of the forms beyond a dense product.

use std::collections::HashSet;

use cubesmith_verify::{Dtype, GroupAxis, Problem};
use serde_json::{Value, json};

use super::{read, refusal};
use crate::catalog::planned::{Planned, plan_all};
use crate::catalog::{Case, Reader, pinned_csv};
use crate::plan::Target;
use crate::text::describe;

/// The case of `keys`, which has these sizes unless it starts with its own.
pub fn shape(keys: &str) -> Result<Case, String> {
    let sizes = if keys.starts_with("m=") { "" } else { "m=64,n=96,k=128" };
    let catalog = Reader::default().read(None, &[format!("{sizes},{keys}")]);
    catalog.map(|mut catalog| catalog.cases.remove(0)).map_err(|error| error.to_string())
}

const FORMS: &[&str] = &[
    "",
    "format_b=nz",
    "lda=256",
    "ldb=256",
    "ldc=256",
    "batch=2x3,stride_a=0x8192",
    "batch=2x3,stride_b=0x8192",
    "batch=2x3,stride_c=6144x12288",
    "out_dtype=fp32",
    "out_dtype=fp32,accumulate=1",
    "bias=1",
    "bias=1,bias_dtype=fp32",
    "epilogue=relu",
    "epilogue=swiglu",
    "batch_invariant=1",
    "dtype=int8",
    "dtype=int8,scale_b=tensor",
    "dtype=int8,scale_b=channel",
    "dtype=int8,scale_b=channel,scale_dtype=packed",
    "dtype=int8,scale_a=token,scale_b=channel,epilogue=swiglu_quant",
    "dtype=fp8_e4m3,scale_a=mx,scale_b=mx,trans_b=1",
    "dtype=fp8_e4m3,scale_a=mx,scale_b=mx,trans_b=1,dtype_b=fp4_e2m1",
    "groups=3",
    "groups=3,group_list=cumulative,group_rows=60 0 4",
    "groups=3,group_axis=k,group_rows=100 0 28",
];

#[test]
fn every_form_has_its_own_name_and_description() {
    let cases = Vec::from_iter(FORMS.iter().map(|keys| shape(keys).unwrap()));
    let names: HashSet<_> = cases.iter().map(|case| &case.name).collect();
    let described: HashSet<_> =
        cases.iter().map(|case| describe::problem(&case.problem, None)).collect();
    assert_eq!((names.len(), described.len()), (FORMS.len(), FORMS.len()));

    let case =
        shape("dtype=int8,format_b=nz,scale_a=token,scale_b=channel,groups=4,ldc=128").unwrap();
    assert_eq!(case.name, "m64_n96_k128_int8_bf16_nz_ldc_128_sa_token_sb_channel_groups_4");
    let described = "64x96x128 int8>bf16 nz ldc=128 sa=token sb=channel groups=4";
    assert_eq!(describe::problem(&case.problem, None), described);
}

#[test]
fn a_written_catalog_reads_back_every_form_and_routing() {
    let plan = plan_all(vec![shape("").unwrap()], &Target::default()).unwrap().remove(0).plan;
    let planned =
        FORMS.iter().map(|keys| Planned { case: shape(keys).unwrap(), plan: plan.clone() });
    let planned = Vec::from_iter(planned);
    let text = pinned_csv(&planned);
    let again = read(&text);
    assert_eq!((again.cases.len(), again.warnings.len()), (FORMS.len(), 0));
    for (Planned { case, .. }, again) in planned.iter().zip(again.cases) {
        assert_eq!((case.problem, &case.group_rows), (again.problem, &again.group_rows));
    }
    let header = Vec::from_iter(text.lines().next().unwrap().split(','));
    for field in Problem::new(1, 1, 1).spelled_out().keys() {
        assert!(header.contains(&field.as_str()), "no form here sets {field}");
    }
    assert!(!pinned_csv(&planned[..1]).contains("lda"));
}

#[test]
fn defaults_follow_the_form() {
    for (keys, field, default) in [
        ("dtype=int8", "out_dtype", json!("int32")),
        ("dtype=int8,scale_b=channel", "out_dtype", json!("bf16")),
        ("dtype=int8,scale_b=channel,out_dtype=fp16", "scale_dtype", json!("packed")),
        (
            "dtype=int8,scale_a=token,scale_b=channel,epilogue=swiglu_quant",
            "out_dtype",
            json!("int8"),
        ),
        ("dtype=hif8,scale_b=tensor,bias=1", "bias_dtype", json!("fp32")),
        ("dtype=bf16", "dtype_b", json!("bf16")),
        ("trans_a=1", "lda", json!(64)),
        ("batch=2x3,ldc=100", "stride_c", json!("19200x6400")),
        ("groups=2,group_axis=k", "trans_a", json!(true)),
        ("groups=2", "group_list", json!("counts")),
        ("groups=n/a,group_rows=-,lda=None", "groups", Value::Null),
    ] {
        assert_eq!(shape(keys).unwrap().problem.spelled_out()[field], default, "{keys}");
    }
    let spelled =
        "dtype_b=fp16,lda=128,batch=1,stride_a=8192,format_b=ND,scale_a=none,epilogue=none";
    assert_eq!(shape(spelled).unwrap().problem, Problem::new(64, 96, 128));
}

#[test]
fn toml_takes_strides_and_a_routing_as_arrays() {
    let text = "[[case]]\nm = 8\nn = 8\nk = 9\ndtype_a = 'bf16'\ndtype_c = 'fp32'\ngroups = 3\n\
                group_axis = 'K'\ngroup_rows = [4, 0, 5]\n\
                [[case]]\nm = 8\nn = 8\nk = 8\nbatch = [2, 2]\nstride_a = [0, 64]\n";
    let cases = read(text).cases;
    let Problem { dtype, out_dtype, group_axis, .. } = cases[0].problem;
    assert_eq!((dtype, out_dtype, group_axis), (Dtype::Bf16, Dtype::Fp32, GroupAxis::K));
    assert_eq!(cases[0].group_rows, Some(vec![4, 0, 5]));
    assert_eq!(cases[1].problem.stride_a.unwrap().axes(), [0, 64]);
    assert!(
        refusal(text.replace("[4, 0, 5]", "[4, 1, 5]"))
            .starts_with("in.csv:9: column `group_rows`")
    );
}

#[test]
fn a_form_that_cannot_be_is_refused_at_its_column_with_the_nearest_that_can() {
    for (keys, column, cause) in [
        ("lda=100", "lda", "a stored row of A has 128"),
        ("batch=2,stride_c=1", "stride_c", "two elements of C in one place"),
        ("stride_a=big", "stride_a", "not a list of strides"),
        ("accumulate=1", "accumulate", "out_dtype=fp32"),
        ("dtype=int4", "dtype", "int4 is not supported"),
        ("dtype=int8,weight_dtype=torch.quint4x2", "weight_dtype", "int4 is not supported"),
        ("dtype_b=int8", "dtype_b", "weight-only"),
        ("dtype=mxfp8", "dtype", "scale_a=mx"),
        ("dtype=fp8_e4m3,scale_b=block", "scale_b", "requantise to MXFP8"),
        ("dtype=fp8_e4m3,scale_a=1x128", "scale_a", "requantise to MXFP8"),
        ("dtype=int8,scale_a=mx", "scale_a", "must be none or token"),
        ("format_b=zn", "format_b", "nd, nz"),
        ("epilogue=gelu", "epilogue", "none, relu, swiglu, swiglu_quant"),
        ("groups=2,group_axis=n", "group_axis", "m, k"),
        ("groups=2,group_axis=k,trans_a=0", "trans_a", "use trans_a=1"),
        ("groups=2,group_list=3 4", "group_list", "go in group_rows"),
        ("group_rows=1 2", "group_rows", "groups is not set"),
        ("groups=3,group_rows=1 2", "group_rows", "2 counts, but groups is 3"),
        ("groups=2,group_rows=60 5", "group_rows", "65, above the capacity m=64"),
        ("groups=2,group_rows=30 64", "group_rows", "not running totals"),
        ("groups=2,group_rows=1 -2", "group_rows", "negative"),
        ("N=1..8192", "N", "only m can be"),
        ("name=a\0b", "name", "NUL"),
    ] {
        let message = shape(keys).unwrap_err();
        let after_place = message.split_once(&format!("column `{column}`: ")).map(|it| it.1);
        assert!(after_place.is_some_and(|it| it.contains(cause)), "{message}");
    }
}
