//! iter_batch: enough batches to fill the cores. Splitting by batch is free: no core reads what
//! another does. Batches that fit L1 move whole, tiny ones several to a copy and to a Fixpipe;
//! larger ones keep one operand, or stream both along K.

use super::kind::Branch;
use crate::plan::cost::screen::Rounds;
use crate::plan::pin::{BOTH_OPERANDS, Pin};
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::blocks::{Blocks, Shortlist};
use crate::plan::search::refine::Candidate;
use crate::rules::arith::padded;
use crate::rules::choice::Choice;
use crate::rules::family::{Family, ITER_BATCH, ITER_BATCH_STREAMED};
use crate::rules::shape::{ACCUMULATOR_BYTES, input_bytes};

const SHORTLIST: usize = 2;
const GROUP_SIZES: [u64; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 32, 64];

pub(super) fn offer(request: &Request, blocks: &Blocks) -> Result<Vec<Candidate>, Rejection> {
    let (layout, cores) = (&blocks.view.layout, request.resources.cores);
    if request.pins.get(Pin::Branch).is_none()
        && (layout.batches == 1 || 2 * layout.batches <= cores)
    {
        return Err(Rejection::FewBatches { batches: layout.batches, cores });
    }
    let per_core = layout.batches.div_ceil(cores);
    let mut shortlist = Shortlist::new(request, blocks, SHORTLIST);
    for size in &blocks.sizes {
        let rounds = Rounds::of_whole(per_core * size.per_batch);
        shortlist.offer(blocks.screen.with_pieces(&size.cost, rounds), size, 1);
    }
    let streamed = shortlist.build(request, Rejection::ZeroK, |size, _| {
        Ok(skeleton(request, blocks, ITER_BATCH_STREAMED, size.rows, size.cols))
    });

    let (rows, cols) = (padded(layout.m), padded(layout.n));
    let as_streamed =
        streamed.iter().flatten().map(|it| (it.choice.tiling.base_m, it.choice.tiling.base_n));
    let as_pinned = (
        request.pins.get(Pin::BaseM).unwrap_or(rows),
        request.pins.get(Pin::BaseN).unwrap_or(cols),
    );
    let sizes = as_streamed.filter(|&size| size != as_pinned).chain([as_pinned]);
    let whole = sizes.flat_map(|(base_m, base_n)| {
        groups(request, skeleton(request, blocks, ITER_BATCH, base_m, base_n))
    });
    let wants_whole_batches = request.pins.get(Pin::Resident) == Some(BOTH_OPERANDS);
    match (Candidate::first(request, usize::MAX, Rejection::ZeroK, whole.map(Ok)), streamed) {
        // Only slots tell a printed plan of the streaming kernel from one of whole batches.
        (Ok(whole), _) if wants_whole_batches => Ok(whole),
        (Ok(whole), Ok(streamed)) => Ok([whole, streamed].concat()),
        (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok(only),
        (Err(why), Err(_)) if request.pins.get(Pin::BatchL1) > Some(1) => Err(why),
        (Err(_), Err(why)) => Err(why),
    }
}

fn skeleton(
    request: &Request,
    blocks: &Blocks,
    family: Family,
    base_m: u64,
    base_n: u64,
) -> Choice {
    let mut choice = blocks.view.skeleton(&request.resources, base_m, base_n);
    choice.branch = Branch::IterBatch as u64;
    choice.family = family;
    choice.tiling.cores = request.resources.cores.min(blocks.view.layout.batches);
    choice
}

/// `skeleton` with each number of batches a copy that fits L1.
fn groups(request: &Request, skeleton: Choice) -> impl Iterator<Item = Choice> {
    let (pins, resources, layout) = (request.pins, request.resources, skeleton.tiling.layout);
    let bytes_per_k = input_bytes(&skeleton.shape, padded(layout.k));
    let (rows, cols) = (padded(layout.m), padded(layout.n));
    let in_l1 = resources.l1 / ((rows + cols) * bytes_per_k);
    let most = layout
        .batches
        .div_ceil(resources.cores)
        .min(layout.axis0.count)
        .min((in_l1 / 2).max(in_l1.min(1)));
    let one_block = rows <= skeleton.tiling.base_m && cols <= skeleton.tiling.base_n;
    let (rows, cols) = (skeleton.tiling.base_m, skeleton.tiling.base_n);
    let in_l0 = (resources.l0a / 2 / (rows * bytes_per_k))
        .min(resources.l0b / 2 / (cols * bytes_per_k))
        .min(resources.l0c / 2 / (rows * cols * ACCUMULATOR_BYTES));
    let can_stack = one_block
        && pins.get(Pin::UnitFlag) != Some(1)
        && pins.get(Pin::BaseK).is_none_or(|base_k| base_k == padded(layout.k));
    let pinned = pins.get(Pin::BatchL1).or(pins.get(Pin::BatchL0));
    let sizes = GROUP_SIZES
        .into_iter()
        .take_while(move |&size| pinned.is_none() && size <= most)
        .chain(pinned);
    sizes.map(move |batch_l1| {
        let mut choice = skeleton;
        let stacks = batch_l1.div_ceil(if can_stack { in_l0.max(1) } else { 1 });
        choice.tiling.batch_l1 = batch_l1;
        choice.tiling.batch_l0 = pins.get(Pin::BatchL0).unwrap_or(batch_l1.div_ceil(stacks));
        choice
    })
}
