//! merge_batch: many batches of very small matrices. Several are multiplied as one and only the
//! diagonal is kept. That wastes arithmetic, which such shapes have to spare, and saves copies,
//! Mmads and Fixpipes, which they do not.

use super::kind::Branch;
use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::blocks::Blocks;
use crate::plan::search::refine::Candidate;
use crate::rules::arith::padded;
use crate::rules::family::MERGE_BATCH;

const MERGED: [u64; 7] = [2, 3, 4, 6, 8, 12, 16];

pub(super) fn offer(request: &Request, blocks: &Blocks) -> Result<Vec<Candidate>, Rejection> {
    let (pins, layout, cores) = (request.pins, &blocks.view.layout, request.resources.cores);
    if pins.get(Pin::Branch).is_none() && layout.batches <= cores {
        return Err(Rejection::FewBatches { batches: layout.batches, cores });
    }
    let mut skeleton = blocks.view.skeleton(&request.resources, padded(layout.m), padded(layout.n));
    skeleton.branch = Branch::MergeBatch as u64;
    skeleton.family = MERGE_BATCH;
    let most = layout.batches.div_ceil(cores).min(layout.axis0.count).max(MERGED[0]);
    let pinned = pins.get(Pin::BatchL0).or(pins.get(Pin::BatchL1));
    let counts =
        MERGED.into_iter().take_while(|&count| pinned.is_none() && count <= most).chain(pinned);
    let skeletons = counts.map(|count| {
        let mut choice = skeleton;
        (choice.tiling.batch_l1, choice.tiling.batch_l0) = (count, count);
        choice.tiling.cores = cores.min(layout.batches.div_ceil(count));
        Ok(choice)
    });
    Candidate::first(request, usize::MAX, Rejection::ZeroK, skeletons)
}
