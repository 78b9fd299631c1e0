//! From a problem's sizes to the strides that a kernel walks.

use super::tiling::{BatchAxis, Layout};

/// Four batch axes, right-aligned and padded with 1; `d0` is the innermost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dims {
    pub d3: u64,
    pub d2: u64,
    pub d1: u64,
    pub d0: u64,
}

/// A valid problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub m: u64,
    pub n: u64,
    pub k: u64,
    pub batch_a: Dims,
    pub batch_b: Dims,
    /// 0 for fp16, 1 for bf16, 2 for fp32 and 3 for hf32.
    pub dtype: u64,
    /// Bytes in an element of A and B.
    pub in_bytes: u64,
    /// Bytes in an element of C and of the bias.
    pub out_bytes: u64,
    pub trans_a: bool,
    pub trans_b: bool,
    pub bias: bool,
}

pub fn unused_axis() -> BatchAxis {
    BatchAxis { count: 1, stride_a: 0, stride_b: 0, stride_c: 0 }
}

/// The axis on which A has `a` matrices and B has `b`.
/// The strides of `inside` are the sizes of all that lies within the axis.
fn broadcast_axis(a: u64, b: u64, inside: &BatchAxis) -> BatchAxis {
    BatchAxis {
        count: if a == 1 { b } else { a },
        stride_a: if a == 1 { 0 } else { inside.stride_a },
        stride_b: if b == 1 { 0 } else { inside.stride_b },
        stride_c: inside.stride_c,
    }
}

/// The sizes of all that lies within the next axis out.
fn enclosing(a: u64, b: u64, inside: &BatchAxis) -> BatchAxis {
    BatchAxis {
        count: 1,
        stride_a: a * inside.stride_a,
        stride_b: b * inside.stride_b,
        stride_c: (if a == 1 { b } else { a }) * inside.stride_c,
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
    {
        grown.axis0.count *= outer.count;
    } else {
        grown.axis1 = outer;
        grown.axis2 = layout.axis1;
        grown.axis3 = layout.axis2;
    }
    grown
}

/// One matrix of `shape`, without its batches.
pub fn matrix_layout(shape: &Shape) -> Layout {
    Layout {
        m: shape.m,
        n: shape.n,
        k: shape.k,
        pitch_a: if shape.trans_a { shape.m } else { shape.k },
        pitch_b: if shape.trans_b { shape.k } else { shape.n },
        pitch_c: shape.n,
        batches: 1,
        axis0: unused_axis(),
        axis1: unused_axis(),
        axis2: unused_axis(),
        axis3: unused_axis(),
    }
}

/// The problem as it is stored.
pub fn stored_layout(shape: &Shape) -> Layout {
    let a = shape.batch_a;
    let b = shape.batch_b;
    let inside0 = BatchAxis {
        count: 1,
        stride_a: shape.m * shape.k,
        stride_b: shape.k * shape.n,
        stride_c: shape.m * shape.n,
    };
    let inside1 = enclosing(a.d0, b.d0, &inside0);
    let inside2 = enclosing(a.d1, b.d1, &inside1);
    let inside3 = enclosing(a.d2, b.d2, &inside2);
    let mut layout = matrix_layout(shape);
    layout = with_inner_axis(&layout, &broadcast_axis(a.d3, b.d3, &inside3));
    layout = with_inner_axis(&layout, &broadcast_axis(a.d2, b.d2, &inside2));
    layout = with_inner_axis(&layout, &broadcast_axis(a.d1, b.d1, &inside1));
    with_inner_axis(&layout, &broadcast_axis(a.d0, b.d0, &inside0))
}

/// Whether the innermost axis shares one B, and its matrices of A follow on as further rows.
pub fn can_fold(shape: &Shape, layout: &Layout) -> bool {
    !shape.trans_a
        && layout.axis0.count > 1
        && layout.axis0.stride_b == 0
        && layout.axis0.stride_a == layout.m * layout.pitch_a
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
