use crate::catalog::Reader;
use crate::catalog::collector::Catalog;

fn read(shapes: &[&str], adds_gradients: bool) -> Catalog {
    let shapes: Vec<_> = shapes.iter().map(|&shape| shape.to_owned()).collect();
    Reader { adds_gradients, ..Reader::default() }.read(None, &shapes).unwrap()
}

#[test]
fn each_gradient_is_a_product_in_the_layout_of_its_operand() {
    for (forward, added) in [
        ("m=2,n=3,k=5", ["m=2,n=5,k=3,trans_b=1", "m=5,n=3,k=2,trans_a=1"].as_slice()),
        ("m=2,n=3,k=5,trans_a=1", &["m=5,n=2,k=3,trans_b=1", "m=5,n=3,k=2"]),
        (
            "m=2,n=3,k=5,batch_a=7,trans_b=1,bias=1,dtype=bf16,out_dtype=fp32",
            &["m=2,n=5,k=3,batch_a=7,dtype=bf16", "m=3,n=5,k=14,trans_a=1,dtype=bf16"],
        ),
        (
            "m=1..9,n=3,k=5,lda=8,format_b=nz",
            &["m=1..9,n=5,k=3,trans_b=1,format_b=nz", "m=5,n=3,k=9,trans_a=1,lda=8"],
        ),
        (
            "m=9,n=3,k=5,groups=2,group_rows=8 1",
            &[
                "m=9,n=5,k=3,trans_b=1,groups=2,group_rows=8 1",
                "m=5,n=3,k=9,groups=2,group_axis=k,group_rows=8 1",
            ],
        ),
        (
            "m=2,n=4,k=5,epilogue=swiglu",
            &["m=2,n=5,k=4,trans_b=1", "m=5,n=4,k=2,trans_a=1", "m=2,n=4,k=5"],
        ),
    ] {
        let [got, expected] = [read(&[forward], true), read(added, false)].map(|catalog| {
            let cases = catalog.cases.into_iter();
            Vec::from_iter(cases.map(|case| (case.problem, case.m_from, case.group_rows)))
        });
        assert_eq!(got[1..], expected, "{forward}");
    }
}

#[test]
fn gradients_repeat_no_problem_and_no_name() {
    let shapes = [
        "name=x,m=2,n=3,k=5,count=4",
        "name=biased,m=2,n=3,k=5,bias=1",
        "name=x.grad_b,m=2,n=5,k=3,trans_b=1",
    ];
    let added = &read(&shapes, true).cases[shapes.len()..];
    let added = Vec::from_iter(added.iter().map(|case| (case.name.as_str(), case.count)));
    assert_eq!(added, [("x.grad_b_", 6)]);
}

#[test]
fn a_case_without_a_gradient_is_warned_of() {
    let shapes = ["name=q,m=2,n=3,k=5,dtype=int8", "name=z,m=2,n=3,k=5,trans_a=1,format_b=nz"];
    let catalog = read(&shapes, true);
    assert_eq!(Vec::from_iter(catalog.cases.iter().map(|case| &case.name)), ["q", "z", "z.grad_b"]);
    let warnings = catalog.warnings.join("\n");
    assert!(warnings.contains("`q`: no gradients") && warnings.contains("`z`: no grad_a"));
}
