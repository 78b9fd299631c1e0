//! Ways to read a problem that give the same result from the same memory.

use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::choice::{Choice, Resources, plain_choice};
use crate::rules::layout::{MAX_FIXPIPE_STRIDE, can_fold, folded, unused_axis, with_inner_axis};
use crate::rules::shape::{STEP_QUANTISE, Shape, has_step};
use crate::rules::tiling::{BatchAxis, Layout};

#[derive(Debug, Clone, Copy)]
pub(crate) struct View {
    pub shape: Shape,
    pub layout: Layout,
}

impl View {
    /// With the batches as they are. A single row or column is read along K, in long rows.
    pub fn unfolded(request: &Request) -> Self {
        let (mut shape, mut layout) = (request.shape, request.stored_layout());
        if shape.trans_a && layout.pitch_a == 1 {
            (shape.trans_a, layout.pitch_a) = (false, shape.k);
        }
        if !shape.trans_b && layout.pitch_b == 1 {
            (shape.trans_b, layout.pitch_b) = (true, shape.k);
        }
        Self { shape, layout }
    }

    /// With an axis that shares one B folded into M, if there is one and no pin forbids it.
    pub fn folded(request: &Request) -> Self {
        let view = Self::unfolded(request);
        let layout = if request.pins.get(Pin::Fold) == Some(1) {
            None
        } else if can_fold(&view.shape, &view.layout) {
            Some(folded(&view.layout))
        } else {
            view.with_rows_gathered().filter(|layout| request.backend.takes_pitches(layout))
        };
        Self { layout: layout.unwrap_or(view.layout), ..view }
    }

    /// For the branches other than to_matmul, which owns a problem that folds completely.
    pub fn batched(request: &Request) -> Result<Self, Rejection> {
        let view = Self::folded(request);
        if view.layout.batches > 1 || view.layout.m == view.shape.m {
            return Ok(view);
        }
        request.pins.get(Pin::Branch).map(|_| Self::unfolded(request)).ok_or(Rejection::Folds)
    }

    /// Matrices of one row can fold along an outer axis too, which then gives the rows' pitch.
    fn with_rows_gathered(&self) -> Option<Layout> {
        let layout = &self.layout;
        let has_scaled_rows =
            self.shape.mx || self.shape.token_scales || has_step(&self.shape, STEP_QUANTISE);
        if layout.m > 1
            || has_scaled_rows
            || self.shape.trans_a
            || layout.batches * layout.n > MAX_FIXPIPE_STRIDE
        {
            return None;
        }
        let axes = [layout.axis3, layout.axis2, layout.axis1, layout.axis0];
        let shares_b = |at: &usize| {
            let BatchAxis { count, stride_a, stride_b, stride_c, .. } = axes[*at];
            count > 1 && stride_b == 0 && stride_a >= layout.k && stride_c <= MAX_FIXPIPE_STRIDE
        };
        let chosen = (0..axes.len()).filter(shares_b).max_by_key(|&at| axes[at].count)?;
        let rows = axes[chosen];
        let matrix = Layout {
            m: rows.count,
            pitch_a: rows.stride_a,
            pitch_c: rows.stride_c,
            batches: 1,
            axis0: unused_axis(),
            axis1: unused_axis(),
            axis2: unused_axis(),
            axis3: unused_axis(),
            ..*layout
        };
        let others = (0..axes.len()).filter(|&at| at != chosen);
        Some(others.fold(matrix, |layout, at| with_inner_axis(&layout, &axes[at])))
    }

    /// The asw skeleton on blocks of this size.
    pub fn skeleton(&self, resources: &Resources, base_m: u64, base_n: u64) -> Choice {
        plain_choice(&self.shape, &self.layout, resources, base_m, base_n)
    }
}
