//! What the vendor's Matmul library can run. Every plan under `--api matmul` passes through here,
//! and a form that is not listed is refused.

use cubesmith_verify::Chip;

use super::pins::Pin;
use super::rejection::{Buffer, Rejection, fits};
use super::request::Request;
use super::{Api, Branch, Kernel};
use crate::rules::choice::Choice;
use crate::rules::library::{LIBRARY_L1_BUFFERS, all_copies_nest, library_form, library_l1_bytes};
use crate::rules::tiling::{Layout, Tiling};

/// What the library lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Lack {
    #[error("multiplies batches one by one, and cannot merge them")]
    Merging,
    #[error("has at most two L1 buffers for an operand")]
    MoreStages,
    #[error("has one accumulator under UnitFlag")]
    SecondAccumulator,
    #[error("keeps no operand in L1 from one block to the next")]
    Residence,
    #[error("walks K from its start, and cannot stagger the cores")]
    Staggering,
    #[error("needs the copies of A and of B along K to nest")]
    UnevenCopies,
    #[error("holds pitches in 31 bits")]
    LongPitch,
    #[error("is built for the buffer sizes of the 950")]
    OtherBuffers,
}

/// The nearest plan to `choice` that the library can express.
/// Pins are judged afterwards, so one that the library cannot honour is refused and not bent.
pub(crate) fn expressed(request: &Request, choice: Choice) -> Result<Choice, Rejection> {
    let (pins, tiling) = (request.pins, &choice.tiling);
    let holds_operand = tiling.a.whole + tiling.b.whole > 0;
    require([
        (
            Kernel::of(&choice) != Kernel::MergeBatch && pins.get(Pin::BatchL0) <= Some(1),
            Lack::Merging,
        ),
        (pins.get(Pin::L1Stages) <= Some(LIBRARY_L1_BUFFERS), Lack::MoreStages),
        (!choice.unit_flag || pins.get(Pin::DbL0c) <= Some(1), Lack::SecondAccumulator),
        (!holds_operand, Lack::Residence),
        (tiling.stagger == 1, Lack::Staggering),
    ])?;
    let form = library_form(&choice, &request.resources);
    check(&form, request).map(|()| form)
}

/// A listed policy's strategies, each as the host code would run it.
pub(super) fn strategies(request: &Request, listed: Vec<Choice>) -> Vec<Choice> {
    if request.target.api == Api::Basic {
        return listed;
    }
    let forms = listed.iter().map(|choice| library_form(choice, &request.resources));
    forms.filter(|form| check(form, request).is_ok()).collect()
}

/// Says so if the library made a listed policy leave its own branch.
pub(super) fn note(request: &Request, own: Option<&Choice>, chosen: &Choice) -> Option<String> {
    let left = Kernel::of(own?) == Kernel::MergeBatch && Branch::of(chosen) != Branch::MergeBatch;
    (request.target.api == Api::Matmul && left).then(|| {
        let (policy, lack) = (request.target.policy, Rejection::NotInLibrary(Lack::Merging));
        format!("the {policy} policy wants merge_batch, but {lack}")
    })
}

/// Whether the target's API can pass the pitches of `layout`.
pub(super) fn takes_pitches(request: &Request, layout: &Layout) -> bool {
    let longest = layout.pitch_a.max(layout.pitch_b).max(layout.pitch_c);
    request.target.api == Api::Basic || i32::try_from(longest).is_ok()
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

/// Whether the target's API can run a plan that `library_form` has made.
pub(crate) fn check(form: &Choice, request: &Request) -> Result<(), Rejection> {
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
        db_l0c,
        a: _,
        b: _,
        bias_address: _,
        bias_stride: _,
    } = &form.tiling;
    match Kernel::of(form) {
        _ if request.target.api == Api::Basic => return Ok(()),
        Kernel::Special => return Ok(()),
        Kernel::Asw | Kernel::StreamK | Kernel::IterBatch | Kernel::IterBatchStreamed => {}
        Kernel::MergeBatch => return Err(Rejection::NotInLibrary(Lack::Merging)),
    }
    require([
        (!form.unit_flag || *db_l0c == 1, Lack::SecondAccumulator),
        (has_library_buffers(&request.target.chip), Lack::OtherBuffers),
        (takes_pitches(request, layout), Lack::LongPitch),
        (all_copies_nest(form), Lack::UnevenCopies),
    ])?;
    fits(Buffer::L1, library_l1_bytes(form), request.resources.l1)
}
