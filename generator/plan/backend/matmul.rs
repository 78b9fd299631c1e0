//! What the vendor's Matmul library can run. A plan that is not listed here is refused.

use cubesmith_verify::{Chip, Problem};

use super::contract::{Backend, Limits};
use super::lack::Lack;
use crate::plan::pin::Pin;
use crate::plan::pins::Pins;
use crate::plan::rejection::{Buffer, Rejection, fits};
use crate::plan::shape::shape_of;
use crate::rules::choice::{Choice, Resources};
use crate::rules::matmul_api::{
    LIBRARY_L1_BUFFERS, all_copies_nest, library_form, library_l1_bytes,
};
use crate::rules::shape::goes_through_ub;
use crate::rules::tiling::{Layout, Tiling};

pub(super) struct MatmulLibrary;

impl Backend for MatmulLibrary {
    fn takes(&self, problem: &Problem) -> Result<(), Rejection> {
        require([
            (!problem.is_quantised(), Lack::Form("quantised inputs")),
            (problem.format_b == Default::default(), Lack::Form("NZ weights")),
            (!problem.accumulate, Lack::Form("accumulate")),
            (problem.groups.is_none(), Lack::Form("groups")),
            (problem.epilogue == Default::default(), Lack::Form("an epilogue")),
            (problem.bias_dtype.is_none(), Lack::Form("a bias of another type than C's")),
            (shape_of(problem).form_code == 0, Lack::Form("this form")),
        ])
    }

    fn takes_pitches(&self, layout: &Layout) -> bool {
        i32::try_from(layout.pitch_a.max(layout.pitch_b).max(layout.pitch_c)).is_ok()
    }

    /// A pin that the library cannot honour is refused, and not bent.
    fn can_follow(&self, choice: &Choice, pins: &Pins) -> Result<(), Rejection> {
        let tiling = &choice.tiling;
        require([
            (!choice.family.merges_batches && pins.get(Pin::BatchL0) <= Some(1), Lack::Merging),
            (pins.get(Pin::L1Stages) <= Some(LIBRARY_L1_BUFFERS), Lack::MoreStages),
            (!choice.unit_flag || pins.get(Pin::DbL0c) <= Some(1), Lack::SecondAccumulator),
            (tiling.a.whole + tiling.b.whole == 0, Lack::Residence),
            (tiling.stagger == 1, Lack::Staggering),
            (tiling.first_k == 0, Lack::HalfStage),
            (!goes_through_ub(&choice.shape), Lack::RouteThroughUb),
        ])
    }

    fn adapts(&self) -> bool {
        true
    }

    fn adapt(&self, choice: &mut Choice, resources: &Resources) {
        *choice = library_form(choice, resources);
    }

    fn check(&self, form: &Choice, limits: &Limits) -> Result<(), Rejection> {
        // Every field is named, so that a new one is not accepted until templates/matmul honours it
        // or `library_form` clears it.
        let Tiling {
            layout,
            // The kernels follow these, through the block order, the reduce and the cache hints.
            cores: _,
            order: _,
            split: _,
            reduce_rows: _,
            bypass: _,
            grain: _,
            // Only forms that `takes` refuses have these.
            scales: _,
            groups: _,
            // These go into the TCubeTiling.
            base_m: _,
            base_n: _,
            base_k: _,
            l0_stages: _,
            // `library_form` has set these.
            batch_l1: _,
            batch_l0: _,
            l1_stages: _,
            stagger: _,
            first_k: _,
            db_l0c,
            a: _,
            b: _,
            bias_address: _,
            bias_stride: _,
        } = &form.tiling;
        if !form.family.on_cube {
            return Ok(());
        }
        require([
            (!form.family.merges_batches, Lack::Merging),
            (!form.unit_flag || *db_l0c == 1, Lack::SecondAccumulator),
            (has_library_buffers(limits.chip), Lack::OtherBuffers),
            (self.takes_pitches(layout), Lack::LongPitch),
            (all_copies_nest(form), Lack::UnevenCopies),
        ])?;
        fits(Buffer::L1, library_l1_bytes(form), limits.resources.l1)
    }
}

/// The library has its own constants for these, and puts the second half of L0 at a fixed address.
fn has_library_buffers(chip: &Chip) -> bool {
    const KIB: u64 = 1024;
    [chip.l0a_bytes, chip.l0b_bytes] == [64 * KIB; 2]
        && chip.l0c_bytes <= 256 * KIB
        && chip.l1_bytes <= 512 * KIB
        && chip.bias_table_bytes <= 4 * KIB
}

fn require(needs: impl IntoIterator<Item = (bool, Lack)>) -> Result<(), Rejection> {
    let unmet = needs.into_iter().find(|need| !need.0);
    unmet.map_or(Ok(()), |(_, lack)| Err(Rejection::NotInLibrary(lack)))
}
