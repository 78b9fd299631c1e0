//! asw: any problem with enough output to fill the cores. Batch, M and N are split, which costs
//! only repeated reads that L2 absorbs. A last wave that is not full is cut into finer pieces.

use super::Branch;
use crate::plan::pins::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::{Blocks, Candidate, Shortlist};
use crate::rules::arith::FRACTAL;
use crate::rules::choice::Choice;
use crate::rules::order::{block_count, piece_count};

const SHORTLIST: usize = 6;
/// Into how many pieces a block of the last wave may be cut.
const PIECES: [u64; 6] = [2, 3, 4, 6, 8, 16];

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
    let cores = request.resources.cores;
    let mut shortlist = Shortlist::new(request, SHORTLIST);
    blocks.for_each(|m, n, count| {
        let cycles =
            |rounds: f64, pieces: u64| blocks.screen.cycles(m, n, rounds, pieces as f64, 1.0);
        if !wanted(count) {
            return;
        }
        let (full, left) = (count / cores, count % cores);
        let is_ragged = full > 0 && left > 0 && request.pins.leave_last_wave_free();
        if is_ragged && !shortlist.has_room_for(cycles(count as f64 / cores as f64, 1)) {
            return;
        }
        let whole = cycles(count.div_ceil(cores) as f64, 1);
        shortlist.offer(whole, (m.size, n.size, 1));
        if is_ragged {
            let cut = |pieces: u64| {
                (
                    cycles(
                        full as f64 + (left * pieces).div_ceil(cores) as f64 / pieces as f64,
                        pieces,
                    ),
                    pieces,
                )
            };
            let best = PIECES.map(cut).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((cycles, pieces)) = best.filter(|best| best.0 < whole) {
                shortlist.offer(cycles, (m.size, n.size, pieces));
            }
        }
    });
    shortlist.build(request, none, |&(base_m, base_n, pieces)| {
        let mut choice = blocks.view.skeleton(&request.resources, base_m, base_n);
        choice.branch = branch as u64;
        cut_last_wave(request, &mut choice, pieces);
        Ok(choice)
    })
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
