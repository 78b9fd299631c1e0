//! asw: any problem with enough output to fill the cores. Batch, M and N are split, which costs
//! only repeated reads that L2 absorbs. A last wave that is not full is cut into finer pieces.

use super::kind::Branch;
use crate::plan::cost::screen::Rounds;
use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::blocks::{Blocks, Shortlist, Size};
use crate::plan::search::refine::Candidate;
use crate::rules::arith::FRACTAL;
use crate::rules::choice::Choice;
use crate::rules::order::{block_count, piece_count};
use crate::rules::shape::{grain_m, grain_n};

const SHORTLIST: usize = 10;
const CUT_SHORTLIST: usize = 3;
/// Into how many pieces a block of the last wave may be cut.
const PIECES: [u64; 6] = [2, 3, 4, 6, 8, 16];
/// Pieces may take this many rounds, so that 24 blocks can fill 32 cores in quarters.
const MOST_ROUNDS: u64 = 3;

pub(super) fn offer(request: &Request, blocks: &Blocks) -> Result<Vec<Candidate>, Rejection> {
    let (cores, pinned) = (request.resources.cores, request.pins.get(Pin::Branch).is_some());
    candidates(
        request,
        blocks,
        Branch::Asw,
        |count| pinned || count >= cores,
        Rejection::LeavesCoresIdle,
    )
}

/// The best block sizes among those whose number of blocks is `wanted`.
pub(super) fn candidates(
    request: &Request,
    blocks: &Blocks,
    branch: Branch,
    wanted: impl Fn(u64) -> bool,
    none: Rejection,
) -> Result<Vec<Candidate>, Rejection> {
    let (cores, screen) = (request.resources.cores, &blocks.screen);
    // Two lists, because many ways to cut a poor size would crowd out the good sizes.
    let mut whole = Shortlist::new(request, blocks, SHORTLIST);
    let mut cut = Shortlist::new(request, blocks, CUT_SHORTLIST);
    for size in blocks.sizes.iter().filter(|size| wanted(size.count)) {
        let uncut = screen.with_pieces(&size.cost, Rounds::of_whole(size.count.div_ceil(cores)));
        whole.offer(uncut, size, 1);
        let (full, left) = (size.count / cores, size.count % cores);
        let is_ragged = full > 0 && left > 0 && request.pins.leave_last_wave_free();
        if is_ragged && cut.has_room_for(screen.least(&size.cost, size.count)) {
            let fractals =
                size.rows / grain_m(&blocks.view.shape) * (size.cols / grain_n(&blocks.view.shape));
            let fitting = PIECES
                .into_iter()
                .filter(|parts| *parts <= fractals && left * parts <= MOST_ROUNDS * cores);
            let costs = fitting.map(|parts| {
                (screen.with_pieces(&size.cost, Rounds { whole: full, cut: left, parts }), parts)
            });
            if let Some((cycles, parts)) =
                costs.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 < uncut)
            {
                cut.offer(cycles, size, parts);
            }
        }
    }
    let skeleton = |size: &Size, pieces: u64| {
        let mut choice = blocks.view.skeleton(&request.resources, size.rows, size.cols);
        choice.branch = branch as u64;
        cut_last_wave(request, &mut choice, pieces);
        Ok(choice)
    };
    let mut candidates = whole.build(request, none, skeleton)?;
    candidates.extend(cut.build(request, none, skeleton).into_iter().flatten());
    Ok(candidates)
}

/// Cuts the longer side first, so that pieces stay near square and copy as little as they can.
fn cut_last_wave(request: &Request, choice: &mut Choice, pieces: u64) {
    let (pins, cores, tiling) = (request.pins, request.resources.cores, &mut choice.tiling);
    let (mut grid_m, mut grid_n, mut left) = (1, 1, pieces);
    for factor in [3, 2] {
        while left.is_multiple_of(factor) {
            left /= factor;
            // A contiguous axis loses copy rate as it narrows, so it counts as shorter.
            let rows = tiling.base_m / grid_m / (1 + u64::from(choice.shape.trans_a));
            let cols = tiling.base_n / grid_n / (1 + u64::from(!choice.shape.trans_b));
            if rows.max(cols) > FRACTAL {
                *(if rows >= cols { &mut grid_m } else { &mut grid_n }) *= factor;
            }
        }
    }
    tiling.split.grid_m = pins.get(Pin::GridM).unwrap_or(grid_m);
    tiling.split.grid_n = pins.get(Pin::GridN).unwrap_or(grid_n);
    if tiling.split.grid_m * tiling.split.grid_n > 1 {
        let count = block_count(tiling);
        tiling.split.blocks =
            pins.get(Pin::SplitBlocks).unwrap_or((count - 1) % cores + 1).min(count);
        tiling.cores = cores.min(piece_count(tiling));
    }
}
