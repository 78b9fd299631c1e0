//! Cells that could be read two ways, or not at all, are never settled in silence.

use super::forms::shape;
use super::{read, refusal, summary};

#[test]
fn a_type_that_is_not_the_rows_is_refused_under_any_name() {
    for (name, text, cause) in [
        ("type", "int4", "int4 is not supported"),
        ("type", "fp8", "say which"),
        ("type", "fp64", "fp64"),
        ("type", "e4m3fnuz", "e4m3fnuz"),
        ("type", "torch.float8_e4m3fnuz", "float8"),
        ("type", "W4A16", "W4A16"),
        ("dtypes", "bf16;bf16", "one type each"),
        ("input_dtypes", "bf16 bf16", "one type each"),
        ("Input Data Types", "FLOAT;FLOAT", "one type each"),
        ("A", "int4", "int4 is not supported"),
        ("A", "f64:row", "f64"),
        ("input", "int8", "one type each"),
        ("Weights", "int8", "one type each"),
        ("out", "float32", "one type each"),
    ] {
        let message = refusal(format!("m,n,k,{name}\n1,1,1,{text}\n"));
        assert!(message.starts_with(&format!("in.csv:2: column `{name}`: ")), "{message}");
        assert!(message.contains(cause), "{message}");
        assert!(shape(&format!("{name}={text}")).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn other_text_makes_a_type_column_an_unknown_one() {
    let catalog = read("m,n,k,type\n1,1,1,prefill\n2,2,2,decode: s1\n");
    assert_eq!(summary(&catalog), summary(&read("m,n,k\n1,1,1\n2,2,2\n")));
    assert_eq!(catalog.warnings.len(), 1);
    assert!(catalog.warnings[0].starts_with("in.csv:2: ignoring unknown column `type`"));
    let prose = read("m,n,k,weight,output\n1,1,1,llama-7b-fp8,f32.bin\n");
    assert_eq!((prose.cases.len(), prose.warnings.len()), (1, 2));
    assert!(shape("type=prefill").unwrap_err().contains("unknown key `type`"));
}

#[test]
fn a_stride_that_can_only_be_a_pitch_is_warned_of() {
    let warnings =
        |batch, stride| read(format!("batch,m,n,k,stride_b\n{batch},64,64,64,{stride}\n")).warnings;
    assert_eq!(
        warnings(1, 128),
        ["in.csv:2: ignoring stride_b, as there is no batch; the pitch of rows is ldb"]
    );
    for (batch, stride) in [(1, 4096), (1, 0), (2, 128)] {
        assert_eq!(warnings(batch, stride), [""; 0]);
    }
}

#[test]
fn a_mark_that_may_part_thousands_or_axes_is_refused() {
    for (name, text) in
        [("batch", "8 128"), ("batch", "8,128"), ("stride_a", "128 128"), ("stride_a", "65,536")]
    {
        let message = refusal(format!("m,n,k,{name}\n1,1,1,\"{text}\"\n"));
        assert!(message.contains("may part thousands or axes"), "{message}");
    }
    for (text, count) in [("1 024", 1024), ("8\u{a0}192", 8192), ("8_192", 8192)] {
        assert_eq!(shape(&format!("batch={text}")).unwrap().problem.batch().count(), count);
    }
}

#[test]
fn more_strides_than_axes_are_refused() {
    for strides in ["stride_a=0x4000", "stride_b=1x4000", "stride_c=1x9000"] {
        let message = shape(&format!("batch=2,{strides}")).unwrap_err();
        assert!(message.contains("is 2 strides, more than the batch 2 has axes"), "{message}");
    }
}

#[test]
fn data_that_has_no_effect_gets_one_warning() {
    assert_eq!(
        read("m,n,k,,\n1,1,1,,\n2,2,2,bf16,\n3,3,3,bf16,\n").warnings,
        ["in.csv:3: ignoring column 4, which has no name"]
    );
    assert_eq!(
        read("m,n,k,bias_dtype\n1,1,1,n/a\n2,2,2,fp32\n3,3,3,fp32\n").warnings,
        ["in.csv:3: ignoring bias_dtype, as there is no bias; write bias=1 for one"]
    );
    assert_eq!(read("m,n,k,bias,bias_dtype\n1,1,1,0,fp32\n").warnings, [""; 0]);
}

#[test]
fn a_form_that_does_not_apply_may_say_so() {
    let keys = "format_b=n/a,accumulate=N/A,batch_invariant=-,group_axis=n/a,group_list=None,\
                group_type=n/a,group_list_type=n/a";
    assert_eq!(shape(keys).unwrap().problem, shape("").unwrap().problem);
}

#[test]
fn a_comment_is_the_header_only_if_no_other_follows() {
    for text in [
        "# m,n,k\n1,2,3\n",
        "# m,n,k\n# sizes\n1,2,3\n",
        "# m,n,k\nk,n,m\n3,2,1\n",
        "# m,n,k\n,,\n# sizes\nk;n;m\n3;2;1\n",
        "# m,n,k\n#,k,n,m\n7,3,2,1\n",
    ] {
        assert_eq!(summary(&read(text)), summary(&read("m,n,k\n1,2,3\n")), "{text}");
    }
}
