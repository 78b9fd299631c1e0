//! Holds the emitted look-up of declared sizes, compiled, to the planner.

use cubesmith_verify::schedule::Origin;
use cubesmith_verify::{Batch, Problem};

use super::compiled::{self, line};
use super::plans::push_plan;
use crate::catalog::Reader;
use crate::catalog::planned::{Planned, plan_all};
use crate::emit::contents::{Case, Contents};
use crate::plan::range::{at_size, fit, size_step};
use crate::plan::request::Request;
use crate::plan::{Api, Plan, Policy, Target};

fn planned(shapes: &[&str], target: &Target) -> Vec<Planned> {
    let shapes = Vec::from_iter(shapes.iter().map(|&shape| shape.to_owned()));
    plan_all(Reader::default().read(None, &shapes).unwrap().cases, target).unwrap()
}

fn assert_finds(cases: &[Planned], target: &Target, expected: &[(Problem, Origin, Plan)]) {
    let emitted = Vec::from_iter(cases.iter().map(Case::from));
    let main = include_str!("../../../tests/cann/print_lookups.cpp");
    let sources = ["host/catalog.cpp", "host/lookup.cpp", "host/tiling.cpp", "host/validate.cpp"];
    let problems = Vec::from_iter(expected.iter().map(|it| it.0));
    let contents = Contents::at_any_size(&emitted, target);
    let printed = compiled::output(&contents, main, &sources, &problems);
    for ((problem, origin, plan), printed) in expected.iter().zip(printed.split_inclusive('\n')) {
        let mut words = vec![*origin as u64];
        push_plan(plan, &mut words);
        words.push(cases[0].plan.max_workspace_bytes());
        assert_eq!(printed, line(&words), "{problem:?}");
    }
}

/// Each size of a range with its fitted plan, which must hold and need no more workspace.
fn every_size(Planned { case, plan }: &Planned, target: &Target) -> Vec<(Problem, Origin, Plan)> {
    let (mut sizes, step) = (Vec::new(), size_step(&case.problem));
    for interval in &plan.intervals {
        for m in (interval.m_from..=interval.m_to).step_by(step as usize) {
            let problem = at_size(&case.problem, m);
            let request = Request::new(&problem, &case.pins, target);
            let choice = fit(&interval.plan.choice.unwrap(), interval.keeps_height, &request);
            let fitted = Plan::new(&request, choice.unwrap_or_else(|why| panic!("{m}: {why}")));
            assert!(fitted.workspace_bytes() <= interval.plan.workspace_bytes(), "{problem:?}");
            sizes.push((problem, Origin::Range, fitted));
        }
    }
    let wanted = (case.lowest_m()..=case.problem.m).filter(|m| m % step == 0);
    assert!(sizes.iter().map(|it| it.0.m).eq(wanted), "{}", case.name);
    sizes
}

const DENSE: [&str; 7] = [
    "m=1..1100,n=576,k=7168,dtype=bf16,trans_b=1",
    "m=4000..4700,n=5120,k=1024,bias=1",
    "m=1..300,n=1000,k=2000,trans_a=1,dtype=fp32",
    "m=1..70,n=32,k=64,batch=300",
    "m=3..90,n=512,k=512,batch_a=6,lda=520",
    "m=1..200,n=1,k=900",
    "m=1..200,n=300,k=1,trans_a=1,batch_a=3",
];

#[test]
fn every_size_of_a_range_gets_the_planners_fit_and_it_holds() {
    let others = [
        "m=1..600,n=2048,k=4096,dtype=int8,scale_a=token,scale_b=channel,format_b=nz",
        "m=1..600,n=1024,k=4096,dtype=fp8_e4m3,scale_a=mx,scale_b=mx,epilogue=swiglu_quant",
        "m=1..300,n=512,k=1024,dtype=fp4_e2m1,scale_a=mx,scale_b=mx,trans_a=1",
        "m=1..500,n=768,k=512,groups=4,group_rows=300 0 12 180",
        "m=1..300,n=256,k=2000,groups=3,group_axis=k",
        "m=1..900,n=2048,k=512,base_m=128,cores=7",
    ];
    let target = Target::default();
    let cases = planned(&[&DENSE[..], &others].concat(), &target);
    let sizes = Vec::from_iter(cases.iter().flat_map(|case| every_size(case, &target)));
    assert!(cases[0].plan.max_workspace_bytes() > 0 && cases[0].plan.intervals.len() > 3);
    assert_finds(&cases, &target, &sizes);
}

#[test]
fn other_policies_and_the_matmul_library_take_ranges_too() {
    for policy in [Policy::Analysis, Policy::Vendor] {
        let target = Target { policy, ..Target::default() };
        planned(&DENSE, &target).iter().for_each(|case| drop(every_size(case, &target)));
    }
    let target = Target { api: Api::Matmul, ..Target::default() };
    let cases = planned(&DENSE, &target);
    let sizes = Vec::from_iter(cases.iter().flat_map(|case| every_size(case, &target)));
    assert_finds(&cases, &target, &sizes);
}

#[test]
fn a_batch_that_folds_finds_the_plan_of_the_same_product() {
    let target = Target::default();
    let shapes = ["m=1..400,n=512,k=4096", "m=512,n=640,k=512", "m=100,n=768,k=512,batch_a=6"];
    let cases = planned(&shapes, &target);
    let batched = |case: usize, count: u64, m: u64| {
        let mut problem = at_size(&cases[case].case.problem, m);
        problem.batch_a = Batch::new(&[count]).unwrap();
        problem
    };
    let expected = [
        (batched(0, 3, 41), Origin::Range, every_size(&cases[0], &target)[122].2.clone()),
        (batched(1, 4, 128), Origin::Catalog, cases[1].plan.clone()),
        (batched(2, 1, 600), Origin::Catalog, cases[2].plan.clone()),
        (batched(2, 2, 300), Origin::Catalog, cases[2].plan.clone()),
    ];
    assert_finds(&cases, &target, &expected);
}
