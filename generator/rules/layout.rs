//! From a problem's sizes to the strides that a kernel walks.

use super::arith::ceil_div;
use super::shape::{MX_PAIR, Shape};
use super::tiling::{BatchAxis, Layout};

/// Where a problem's tensors lie: the pitches of their rows, and the four axes of the broadcast
/// batch, of which `axis0` is the innermost. An axis that a tensor does not have has stride 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Storage {
    pub pitch_a: u64,
    pub pitch_b: u64,
    pub pitch_c: u64,
    pub axis0: BatchAxis,
    pub axis1: BatchAxis,
    pub axis2: BatchAxis,
    pub axis3: BatchAxis,
}

pub fn unused_axis() -> BatchAxis {
    BatchAxis {
        count: 1,
        stride_a: 0,
        stride_b: 0,
        stride_c: 0,
        stride_scale_a: 0,
        stride_scale_b: 0,
    }
}

/// Adds `axis` inside the others. Two axes that one stride can walk become one.
pub fn with_inner_axis(layout: &Layout, axis: &BatchAxis) -> Layout {
    let mut grown = *layout;
    if axis.count == 1 {
        return grown;
    }
    let outer = layout.axis0;
    grown.batches *= axis.count;
    grown.axis0 = *axis;
    if outer.stride_a == axis.count * axis.stride_a
        && outer.stride_b == axis.count * axis.stride_b
        && outer.stride_c == axis.count * axis.stride_c
        && outer.stride_scale_a == axis.count * axis.stride_scale_a
        && outer.stride_scale_b == axis.count * axis.stride_scale_b
    {
        grown.axis0.count *= outer.count;
    } else {
        grown.axis1 = outer;
        grown.axis2 = layout.axis1;
        grown.axis3 = layout.axis2;
    }
    grown
}

/// The problem as it is stored, with as few axes as its strides allow.
pub fn stored_layout(shape: &Shape, storage: &Storage) -> Layout {
    let mut layout = Layout {
        m: shape.m,
        n: shape.n,
        k: shape.k,
        pitch_a: storage.pitch_a,
        pitch_b: storage.pitch_b,
        pitch_c: storage.pitch_c,
        batches: 1,
        axis0: unused_axis(),
        axis1: unused_axis(),
        axis2: unused_axis(),
        axis3: unused_axis(),
    };
    // The usual call has no batch, and copies of the layout would be a tenth of its look-up.
    let has_one_axis =
        storage.axis1.count == 1 && storage.axis2.count == 1 && storage.axis3.count == 1;
    if has_one_axis && storage.axis0.count == 1 {
        return layout;
    }
    layout = with_inner_axis(&layout, &storage.axis3);
    layout = with_inner_axis(&layout, &storage.axis2);
    layout = with_inner_axis(&layout, &storage.axis1);
    with_inner_axis(&layout, &storage.axis0)
}

/// The most that Fixpipe's strides can be.
pub const MAX_FIXPIPE_STRIDE: u64 = 0xffff_ffff;

/// Whether one Fixpipe can write several batches.
pub fn shares_fixpipe(layout: &Layout) -> bool {
    layout.axis0.stride_c <= MAX_FIXPIPE_STRIDE
}

fn count_if(stride: u64, axis: &BatchAxis) -> u64 {
    if stride > 0 { axis.count } else { 1 }
}

/// How many distinct matrices A has.
pub fn matrices_of_a(layout: &Layout) -> u64 {
    count_if(layout.axis0.stride_a, &layout.axis0)
        * count_if(layout.axis1.stride_a, &layout.axis1)
        * count_if(layout.axis2.stride_a, &layout.axis2)
        * count_if(layout.axis3.stride_a, &layout.axis3)
}

pub fn matrices_of_b(layout: &Layout) -> u64 {
    count_if(layout.axis0.stride_b, &layout.axis0)
        * count_if(layout.axis1.stride_b, &layout.axis1)
        * count_if(layout.axis2.stride_b, &layout.axis2)
        * count_if(layout.axis3.stride_b, &layout.axis3)
}

/// Whether the innermost axis shares one B, and its matrices of A and C follow on as further rows.
pub fn can_fold(shape: &Shape, layout: &Layout) -> bool {
    let scales_in_row = if shape.mx { 2 * ceil_div(shape.k, MX_PAIR) } else { 0 };
    !shape.trans_a
        && !shape.token_scales
        && shape.groups == 0
        && layout.axis0.stride_scale_a == layout.m * scales_in_row
        && layout.axis0.stride_scale_b == 0
        && layout.axis0.count > 1
        && layout.axis0.stride_b == 0
        && layout.axis0.stride_a == layout.m * layout.pitch_a
        && layout.axis0.stride_c == layout.m * layout.pitch_c
}

/// Folds the innermost axis into M, where `can_fold` holds.
pub fn folded(layout: &Layout) -> Layout {
    let mut taller = *layout;
    taller.m *= layout.axis0.count;
    taller.batches /= layout.axis0.count;
    taller.axis0 = layout.axis1;
    taller.axis1 = layout.axis2;
    taller.axis2 = layout.axis3;
    taller.axis3 = unused_axis();
    taller
}
