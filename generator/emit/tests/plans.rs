//! Holds the emitted run-time tiling, compiled, to the planner.

use cubesmith_verify::{Batch, Dtype, Problem};
use serde_json::Value;

use super::compiled::{self, line};
use crate::emit::contents::Contents;
use crate::plan::figures::{figures_of, rates_of};
use crate::plan::request::Request;
use crate::plan::{Pins, Plan, Policy, Target, Variant, plan};
use crate::rules::analysis::general_choice;
use crate::rules::search::searched_choice;
use crate::tools::sweep;

/// What the compiled rules print for each problem.
fn compiled_plans(problems: &[Problem], target: &Target) -> String {
    let valid = problems.iter().filter(|problem| problem.validate().is_ok());
    let main = include_str!("../../../tests/cann/print_plans.cpp");
    let sources = ["host/catalog.cpp", "host/lookup.cpp", "host/validate.cpp"];
    compiled::output(&Contents::with_forms(&[], target, valid), main, &sources, problems)
}

pub(super) fn push_plan(plan: &Plan, words: &mut Vec<u64>) {
    fn flatten(value: &Value, words: &mut Vec<u64>) {
        match value.as_object() {
            Some(fields) => fields.values().for_each(|field| flatten(field, words)),
            None => words.push(value.as_u64().unwrap()),
        }
    }
    words.extend([plan.variant().unwrap().key(), plan.blocks(), plan.workspace_bytes()]);
    flatten(&serde_json::to_value(plan.tiling()).unwrap(), words);
}

fn assert_same_plans(problems: &[Problem]) {
    let target = Target { policy: Policy::Analysis, ..Target::default() };
    let (pins, figures) = (Pins::default(), figures_of(&target.chip));
    let rates = rates_of(&target.chip);
    let compiled = compiled_plans(problems, &target);
    for (problem, compiled) in problems.iter().zip(compiled.split_inclusive('\n')) {
        let is_valid = problem.validate().is_ok();
        let mut words = vec![u64::from(is_valid)];
        if is_valid && !problem.is_empty() {
            let request = Request::new(problem, &pins, &target);
            let (shape, stored, resources) =
                (&request.shape, &request.stored_layout(), &request.resources);
            let general = Plan::new(&request, general_choice(shape, stored, resources, &figures));
            assert!(Variant::general(problem, target.api).contains(&general.variant().unwrap()));
            push_plan(&plan(problem, &pins, &target).unwrap(), &mut words);
            push_plan(&general, &mut words);
            if problem.k > 0 {
                let searched = searched_choice(shape, stored, resources, &rates, resources.cores);
                push_plan(&Plan::new(&request, searched), &mut words);
            }
        }
        assert_eq!(compiled, line(&words), "{problem:?}");
    }
}

#[test]
fn the_compiled_rules_agree_over_the_whole_sweep() {
    let dtypes = [Dtype::Fp16, Dtype::Fp32];
    let cases = dtypes.into_iter().flat_map(sweep::cases);
    assert_same_plans(&Vec::from_iter(cases.map(|case| case.problem)));
}

#[test]
fn the_compiled_rules_agree_up_to_the_limits_and_on_what_is_invalid() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut problem = || {
        let mut size = |bits: u32| {
            let most = 1 << random.u32(0..=bits);
            if random.bool() { most } else { random.u64(0..most + 2) }
        };
        let mut problem = Problem::new(size(24), size(24), size(31));
        let axes = [size(2), size(3), size(6), size(31)];
        let mut batch = || Batch::new(&axes.map(|axis| if random.bool() { axis } else { 1 }));
        (problem.batch_a, problem.batch_b) = (batch().unwrap(), batch().unwrap());
        problem = problem.with_dtype(
            random.choice([Dtype::Fp16, Dtype::Bf16, Dtype::Fp32, Dtype::Hf32]).unwrap(),
        );
        problem.out_dtype =
            *random.choice(&[problem.out_dtype, problem.dtype, Dtype::Fp32]).unwrap();
        [problem.trans_a, problem.trans_b, problem.bias] = [(); 3].map(|()| random.bool());
        problem
    };
    let problems: Vec<_> = (0..30_000).map(|_| problem()).collect();
    let served = problems.iter().filter(|p| p.validate().is_ok() && !p.is_empty()).count();
    assert!((5_000..25_000).contains(&served), "{served} are served");
    assert_same_plans(&problems);
}
