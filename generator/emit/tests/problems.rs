//! The host code's validation, defaults, tensors and steps are the verifier's.

use std::collections::HashSet;
use std::fmt::Write;

use cubesmith_verify::problem::Tensor;
use cubesmith_verify::{
    Batch, Dtype, Epilogue, Format, GroupAxis, GroupList, Problem, Scale, Strides,
};
use fastrand::Rng;
use strum::VariantArray;

use super::compiled;
use crate::emit::contents::Contents;
use crate::plan::Target;

fn any<T: VariantArray + Copy>(random: &mut Rng) -> T {
    *random.choice(T::VARIANTS).unwrap()
}

fn size(random: &mut Rng) -> u64 {
    match random.u8(..20) {
        0 => 1 << random.u32(..33),
        1..8 => random.u64(..4),
        _ => 2 * random.u64(1..50),
    }
}

fn maybe<T>(random: &mut Rng, value: fn(&mut Rng) -> T) -> Option<T> {
    (random.u8(..4) > 0).then(|| value(random))
}

fn strides(random: &mut Rng) -> Strides {
    Strides::new(&[(); 4].map(|()| size(random) * size(random))).unwrap()
}

fn batch(random: &mut Rng) -> Batch {
    Batch::new(
        &[2, 3, 0, 5].map(|axis| if random.u8(..3) == 0 { axis + random.u64(..2) } else { 1 }),
    )
    .unwrap()
}

/// `p` with one field changed, or with its types and scales changed together.
fn neighbour(mut p: Problem, random: &mut Rng) -> Problem {
    // The C API has no pitch of 0, nor 0 groups: there, those are the defaults.
    let positive = |random: &mut Rng| size(random).max(1);
    match random.u8(..30) {
        0 => p.m = size(random),
        1 => p.n = size(random),
        2 => p.k = size(random),
        3 => p.batch_a = batch(random),
        4 => p.batch_b = batch(random),
        5 => p.out_dtype = any(random),
        6 => p.trans_a ^= true,
        7 => p.trans_b ^= true,
        8 => p.bias ^= true,
        9 => p.dtype_b = maybe(random, any),
        10 => p.bias_dtype = maybe(random, any),
        11 => p.format_b = any::<Format>(random),
        12 => p.lda = maybe(random, positive),
        13 => p.ldb = maybe(random, positive),
        14 => p.ldc = maybe(random, positive),
        15 => p.stride_a = maybe(random, strides),
        16 => p.stride_b = maybe(random, strides),
        17 => p.stride_c = maybe(random, strides),
        18 => p.accumulate ^= true,
        19 => p.scale_a = any(random),
        20 => p.scale_b = any(random),
        21 => p.scale_dtype = maybe(random, any),
        22 => (p.groups, p.group_axis) = (maybe(random, positive), any::<GroupAxis>(random)),
        23 => p.group_list = any::<GroupList>(random),
        24 => p.batch_invariant ^= true,
        25 => p.epilogue = any::<Epilogue>(random),
        _ => {
            (p.scale_a, p.scale_b) = (any::<Scale>(random), any::<Scale>(random));
            p.epilogue = if random.bool() { any(random) } else { p.epilogue };
            p = p.with_dtype(any::<Dtype>(random));
        }
    }
    p
}

/// Walks from valid problems to their neighbours, so that most lie at the edge of what is valid.
fn problems() -> Vec<Problem> {
    let mut random = Rng::with_seed(2);
    let mut valid = Problem::new(0, 0, 0);
    let step = |index: usize| {
        if index.is_multiple_of(100) {
            valid = Problem::new(6, 8, 10);
        }
        let next = neighbour(valid, &mut random);
        valid = if next.validate().is_ok() { next } else { valid };
        next
    };
    (0..100_000).map(step).collect()
}

fn described(problem: &Problem) -> String {
    let mut text = String::new();
    problem.steps().for_each(|step| write!(text, "{step:?} ").unwrap());
    for tensor in problem.tensors().filter(|tensor| tensor.elements() > 0) {
        let last = tensor.matrix_offset(tensor.batch.count() - 1)
            + tensor.offset_in_matrix(tensor.rows - 1, tensor.columns - 1);
        let Tensor { role, dtype, .. } = tensor;
        write!(text, "{}:{}:{}:{last} ", role as u8, dtype.stored(), tensor.span_bytes()).unwrap();
    }
    text
}

/// All that a launch depends on, however it was spelled.
fn meaning(problem: &Problem) -> impl PartialEq + use<> {
    let stored = |t: Tensor| (t.role, t.dtype.stored(), t.rows, t.columns, t.layout, t.strides);
    let form = Problem::form(problem);
    let words = (form.dtype, form.trans_a, form.trans_b, form.scale_a, form.scale_b, form.epilogue);
    let flags = (form.accumulate, form.group_axis, form.group_list, form.batch_invariant);
    let sizes = (problem.n, problem.batch_a.padded(), problem.batch_b.padded());
    (Vec::from_iter(problem.tensors().map(stored)), words, flags, sizes)
}

#[test]
fn the_host_code_reads_every_form_as_the_verifier_does() {
    let (problems, target) = (problems(), Target::default());
    let main = include_str!("../../../tests/cann/print_problems.cpp");
    let contents = Contents::of_cases(&[], &target);
    let printed = compiled::output(&contents, main, &["host/validate.cpp"], &problems);
    let (mut last, mut words) = (None, HashSet::new());
    for (problem, printed) in problems.iter().zip(printed.lines()) {
        let expected = match problem.validate() {
            Err(_) => "invalid".to_owned(),
            Ok(()) => {
                let is_same = last.replace(meaning(problem)) == Some(meaning(problem));
                described(problem) + if is_same { "same" } else { "other" }
            }
        };
        assert_eq!(printed, expected, "{problem:?}: {:?}", problem.validate());
        words.extend(printed.split([' ', ':']));
    }
    for reached in ["invalid", "same", "Quantise", "AddBias", "packed", "fp4_e2m1", "int64"] {
        assert!(words.contains(reached), "no problem has {reached}");
    }
}
