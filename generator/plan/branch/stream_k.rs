//! stream_k: a long K, and too few blocks to fill the cores or their last wave. Splitting K is the
//! dearest split, since partial sums must go through GM, but it keeps blocks large.

use super::kind::Branch;
use crate::plan::cost::screen::Rounds;
use crate::plan::pin::Pin;
use crate::plan::rejection::{Rejection, declines};
use crate::plan::request::Request;
use crate::plan::search::blocks::{Blocks, Shortlist, Size};
use crate::plan::search::refine::Candidate;
use crate::rules::order::block_count;
use crate::rules::shape::{hands_over, input_bytes};
use crate::rules::split::{may_split_k, slice_length, split_along_k};

const ONE_ROUND_SHORTLIST: usize = 4;
const SEVERAL_ROUNDS_SHORTLIST: usize = 2;
/// A shorter slice is not copied at the full rate.
const LEAST_SLICE_BYTES: u64 = 256;
/// Slices may take this many rounds, so that 20 blocks can fill 32 cores in thirds.
const MOST_ROUNDS: u64 = 3;

pub(super) fn offer(request: &Request, blocks: &Blocks) -> Result<Vec<Candidate>, Rejection> {
    candidates(request, blocks, Branch::StreamK)
}

pub(super) fn candidates(
    request: &Request,
    blocks: &Blocks,
    branch: Branch,
) -> Result<Vec<Candidate>, Rejection> {
    let (pins, cores, k) = (request.pins, request.resources.cores, request.problem.k);
    let pinned_grid = pins.get(Pin::GridK).or(pins.get(Pin::SliceK).map(|slice| k.div_ceil(slice)));
    if pinned_grid == Some(1) {
        return Err(Rejection::SplitForbidden);
    }
    declines(
        !may_split_k(&request.shape),
        "batch_invariant, scales that only Fixpipe applies, widened weights or a quantised result",
    )?;
    let required = pinned_grid.is_some() || pins.get(Pin::Branch) == Some(Branch::StreamK as u64);
    let most = (input_bytes(&request.shape, k) / LEAST_SLICE_BYTES).min(cores);
    if most < 2 && !required {
        return Err(Rejection::KTooShort { k, grid_k: 2 });
    }
    // The vector cores finish either slices or whole blocks, so a pinned split then cuts them all.
    let cuts_all = required && hands_over(&request.shape);
    let usual = |count: u64| if cuts_all { count } else { (count - 1) % cores + 1 };
    let last_wave = |count: u64| pins.get(Pin::SplitBlocks).unwrap_or(usual(count)).min(count);

    // Two lists, because the rough cost is too kind to further rounds: it misses their restarts, and
    // that past L2 each fetches again what it shares with the one before.
    let mut one_round = Shortlist::new(request, blocks, ONE_ROUND_SHORTLIST);
    let mut several = Shortlist::new(request, blocks, SEVERAL_ROUNDS_SHORTLIST);
    for size in &blocks.sizes {
        let cut = last_wave(size.count);
        let is_free = cut < cores
            && (cut == size.count || pins.leave_last_wave_free() && !hands_over(&request.shape));
        if !required
            && (!is_free || !one_round.has_room_for(blocks.screen.least(&size.cost, size.count)))
        {
            continue;
        }
        // The most slices that each number of rounds holds; and fewer, which are cheaper to sum.
        let filling = (1..=MOST_ROUNDS).map(|rounds| rounds * cores / cut);
        let grids = filling
            .chain([cores / cut / 2])
            .map(|grid| pinned_grid.unwrap_or(grid.min(most).max(2)));
        let whole = (size.count - cut).div_ceil(cores);
        let cost = |parts: u64| {
            (blocks.screen.with_slices(&size.cost, Rounds { whole, cut, parts }), parts)
        };
        for (list, is_one_round) in [(&mut one_round, true), (&mut several, false)] {
            let own = grids.clone().filter(|grid| (cut * grid <= cores) == is_one_round);
            if let Some((cycles, grid_k)) = own.map(cost).min_by(|a, b| a.0.total_cmp(&b.0)) {
                list.offer(cycles, size, grid_k);
            }
        }
    }
    let skeleton = |size: &Size, grid_k| {
        let slice_k = pins.get(Pin::SliceK).unwrap_or_else(|| slice_length(&request.shape, grid_k));
        if slice_k >= k || pinned_grid.is_some() && k.div_ceil(slice_k) != grid_k {
            return Err(Rejection::KTooShort { k, grid_k });
        }
        let whole = blocks.view.skeleton(&request.resources, size.rows, size.cols);
        let mut choice = split_along_k(
            &whole,
            &request.resources,
            last_wave(block_count(&whole.tiling)),
            slice_k,
        );
        choice.branch = branch as u64;
        Ok(choice)
    };
    let [first, second] =
        [one_round, several].map(|list| list.build(request, Rejection::WavesFull, skeleton));
    match (first, second) {
        (Ok(first), Ok(second)) => Ok([first, second].concat()),
        (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok(only),
        (Err(Rejection::WavesFull), Err(why)) | (Err(why), Err(_)) => Err(why),
    }
}
