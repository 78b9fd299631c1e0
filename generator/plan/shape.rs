//! A problem in the terms that the rules take.

use cubesmith_verify::problem::{Role, Step, Tensor};
use cubesmith_verify::{Dtype, GroupAxis, GroupList, Problem, Scale, problem};

use crate::rules::arith::padded;
use crate::rules::layout::Storage;
use crate::rules::shape::{
    STEP_ADD_BIAS, STEP_ADD_TO_OUTPUT, STEP_QUANTISE, STEP_RELU, STEP_SCALE_BY_A, STEP_SCALE_BY_B,
    STEP_SCALE_IN_FIXPIPE, STEP_START_FROM_BIAS, STEP_SWIGLU, Shape,
};
use crate::rules::tiling::BatchAxis;

pub(crate) fn shape_of(problem: &Problem) -> Shape {
    let steps = kernel_steps(problem).map(step_bit).fold(0, |steps, bit| steps | bit);
    let in_fixpipe = steps & STEP_SCALE_IN_FIXPIPE != 0;
    let column_words = in_fixpipe && problem.scale_b == Scale::Channel;
    Shape {
        m: problem.m,
        n: problem.n,
        k: problem.k,
        groups: problem.groups.unwrap_or(0),
        cumulative: problem.group_list == GroupList::Cumulative,
        groups_along_k: problem.group_axis == GroupAxis::K,
        dtype: problem.dtype as u64,
        form_code: form_code(problem),
        in_bits: problem.dtype.bits(),
        out_bytes: problem.out_dtype.bytes(),
        bias_bytes: problem.tensor(Role::Bias).map_or(0, |bias| bias.dtype.bytes()),
        steps,
        trans_a: problem.trans_a,
        trans_b: problem.trans_b,
        nz_b: matches!(problem.b().layout, problem::Layout::Nz { .. }),
        bias: steps & STEP_START_FROM_BIAS != 0,
        one_order: problem.batch_invariant,
        mx: problem.scale_a == Scale::Mx,
        widens_b: widens_b(problem),
        token_scales: problem.scale_a == Scale::Token,
        needs_fixpipe: column_words || in_fixpipe && problem.out_dtype.bits() == 8,
        column_words,
    }
}

pub(crate) fn widens_b(problem: &Problem) -> bool {
    problem.b_type().bits() < problem.dtype.bits()
}

/// The problem's steps as a kernel takes them. Widened weights make sums that are too small by a
/// power of two, so the bias waits until that is made good.
pub(crate) fn kernel_steps(problem: &Problem) -> impl Iterator<Item = Step> {
    let is_late = widens_b(problem);
    problem
        .steps()
        .map(move |step| if is_late && step == Step::StartFromBias { Step::AddBias } else { step })
}

fn step_bit(step: Step) -> u64 {
    match step {
        Step::StartFromBias => STEP_START_FROM_BIAS,
        Step::ScaleInFixpipe => STEP_SCALE_IN_FIXPIPE,
        Step::ScaleByB => STEP_SCALE_BY_B,
        Step::ScaleByA => STEP_SCALE_BY_A,
        Step::AddBias => STEP_ADD_BIAS,
        Step::Relu => STEP_RELU,
        Step::Swiglu => STEP_SWIGLU,
        Step::Quantise => STEP_QUANTISE,
        Step::AddToOutput => STEP_ADD_TO_OUTPUT,
    }
}

/// One hexadecimal digit for each part of the form that a tiling key has no decimal digit for. It is
/// 0 for a dense 16-bit or 32-bit form, whose keys callers may have stored.
fn form_code(problem: &Problem) -> u64 {
    let unless = |dtype: Dtype, is_usual: bool| if is_usual { 0 } else { dtype as u64 + 1 };
    let (b, bias, out) = (problem.b_type(), problem.bias_type(), problem.out_dtype);
    let groups = problem.groups.map_or(0, |_| 1 + problem.group_axis as u64);
    let digits = [
        groups << 2 | problem.epilogue as u64,
        problem.scale_b_type().map_or(0, |dtype| dtype as u64),
        problem.scale_a as u64,
        problem.scale_b as u64,
        unless(out, !problem.is_quantised()),
        unless(b, !problem.is_quantised()),
        unless(bias, !problem.bias || bias == out && !problem.is_quantised()),
        (problem.dtype as u64 / 10) << 2
            | u64::from(problem.accumulate) << 1
            | problem.format_b as u64,
    ];
    digits.into_iter().fold(0, |code, digit| code << 4 | digit)
}

pub(crate) fn storage_of(problem: &Problem) -> Storage {
    let (a, b, c) = (problem.a(), problem.b(), problem.c());
    // Groups along M are an axis of B alone.
    let counts = if problem.groups.is_some() && problem.group_axis == GroupAxis::M {
        b.batch
    } else {
        c.batch
    }
    .padded();
    let [scales_a, scales_b] = [Role::ScaleA, Role::ScaleB].map(|role| {
        let scales = (problem.scale_a == Scale::Mx).then(|| problem.tensor(role)).flatten();
        scales.map_or([0; 4], |scales| scales.strides)
    });
    let axis = |at: usize| BatchAxis {
        count: counts[at],
        stride_a: a.strides[at],
        stride_b: b.strides[at],
        stride_c: c.strides[at],
        stride_scale_a: scales_a[at],
        stride_scale_b: scales_b[at],
    };
    Storage {
        pitch_a: pitch(&a),
        pitch_b: pitch(&b),
        pitch_c: pitch(&c),
        axis0: axis(3),
        axis1: axis(2),
        axis2: axis(1),
        axis3: axis(0),
    }
}

/// Elements from one row to the next; in NZ, rows from one column block to the next.
fn pitch(tensor: &Tensor) -> u64 {
    match tensor.layout {
        problem::Layout::Nd { pitch } => pitch,
        problem::Layout::Nz { .. } => padded(tensor.rows),
    }
}
