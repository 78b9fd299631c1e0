//! What the cores do, as a few phases in each of which they all do the same kind of job.

use cubesmith_verify::Chip;

use super::block::{BlockCost, Work, store_slowdown};
use super::operand::{Operand, Panel};
use crate::rules::arith::padded;
use crate::rules::choice::Choice;
use crate::rules::order::{block_count, blocks_per_batch, group_count};
use crate::rules::tiling::DEAL_RUNS;

/// What passes through L1 as a unit: a block, a piece or slice of one, or a group of whole batches.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Job {
    pub(super) block: BlockCost,
    /// The slowest core's mean job, in such blocks.
    pub blocks: f64,
    /// Its copies of A and of B.
    pub(super) panels: [Panel; 2],
    /// The mean job of all cores, as a share of each panel and in bytes written.
    pub fullness: [f64; 2],
    pub written: f64,
}

impl Job {
    /// Makes the slowest core's panels these shares of full ones. A whole matrix has no edge.
    fn shrink(&mut self, operands: &[Operand; 2], shares: [f64; 2]) {
        for (side, share) in shares.into_iter().enumerate() {
            if operands[side].spans_matrix {
                self.fullness[side] = 1.0;
            } else {
                self.panels[side] = self.panels[side].scaled(share);
                self.fullness[side] /= share;
            }
        }
    }
}

/// Rounds of one kind of job. A round gives each of `cores` cores one job.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Phase {
    pub job: Job,
    pub rounds: f64,
    pub cores: f64,
    /// The share of the jobs that copy each panel, and do not find it in L1.
    pub copying: [f64; 2],
    /// The share of the whole blocks and pieces that is done when the phase ends; 0 for slices.
    pub progress: f64,
}

/// In order: slices; the first, the middle and the last round of whole jobs; pieces. Any may have
/// no rounds.
pub(super) type Phases = [Phase; 5];

/// A choice's whole jobs, before they are dealt.
pub(crate) struct Jobs<'a> {
    pub choice: &'a Choice,
    operands: &'a [Operand<'a>; 2],
    block: BlockCost,
    /// The mean block's share of a full one, along M and along N.
    pub fullness: [f64; 2],
}

impl Jobs<'_> {
    fn job(&self, blocks: f64, count: u64) -> Job {
        let layout = &self.choice.tiling.layout;
        let output = layout.batches * layout.m * layout.n * self.choice.shape.out_bytes;
        Job {
            block: self.block,
            blocks,
            panels: self.operands.each_ref().map(|it| it.panel),
            fullness: self.fullness,
            written: output as f64 / count as f64,
        }
    }

    /// A job of one block, which on the slowest core has these shares of a full one's sides.
    pub fn block(&self, shares: [f64; 2]) -> Job {
        let mut job = self.job(shares[0] * shares[1], block_count(&self.choice.tiling));
        job.shrink(self.operands, shares);
        job
    }

    /// Blocks dealt one by one, apart from those that are cut.
    pub fn dealt_as_blocks(&self) -> Deal {
        let tiling = &self.choice.tiling;
        let count = block_count(tiling) - tiling.split.blocks;
        let most = count.div_ceil(tiling.cores);
        let job = self.block(slowest_fullness(self.choice, self.fullness, most));
        Deal { job, most: most as f64, all: count as f64, together: 1.0 }
    }

    /// Groups of batches that move together.
    pub fn dealt_as_batch_groups(&self) -> Deal {
        let tiling = &self.choice.tiling;
        let (cores, batches) = (tiling.cores, tiling.layout.batches);
        let most = match tiling.order.deal == DEAL_RUNS {
            true => batches.div_ceil(cores),
            false => (group_count(tiling).div_ceil(cores) * tiling.batch_l1).min(batches),
        };
        let group = tiling.batch_l1 as f64;
        let mean_blocks = blocks_per_batch(tiling) as f64 * self.fullness[0] * self.fullness[1];
        let mut job = self.job(group / tiling.batch_l0 as f64 * mean_blocks, batches);
        (job.fullness, job.written) = ([1.0; 2], job.written * group);
        Deal { job, most: most as f64 / group, all: batches as f64 / group, together: 1.0 }
    }
}

/// How a family deals its jobs.
pub(crate) type Dealer = fn(&Jobs) -> Deal;

pub(super) fn phases(
    choice: &Choice,
    chip: &Chip,
    operands: &[Operand; 2],
    deal: Dealer,
) -> Phases {
    let (tiling, split) = (&choice.tiling, &choice.tiling.split);
    let fullness = fullness(choice);
    let work = Work::largest(choice, chip, tiling.layout.k);
    let deal = deal(&Jobs { choice, operands, block: BlockCost::of(choice, chip, work), fullness });
    let is_cut_in_pieces = split.blocks > 0 && split.grid_k == 1;
    let cut = if is_cut_in_pieces { split.blocks as f64 } else { 0.0 };
    let [first, middle, last] = if deal.all > 0.0 {
        deal.phases(choice, operands, deal.all + cut)
    } else {
        Default::default()
    };
    [
        if split.grid_k > 1 { slices(choice, chip, operands, fullness) } else { Phase::default() },
        first,
        middle,
        last,
        if is_cut_in_pieces {
            pieces(choice, chip, operands, work, &deal.job)
        } else {
            Phase::default()
        },
    ]
}

/// The mean block's share of a full one, along M and along N.
fn fullness(choice: &Choice) -> [f64; 2] {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    [(layout.m, tiling.base_m), (layout.n, tiling.base_n)].map(|(extent, base)| {
        padded(extent) as f64 / (extent.div_ceil(base) * base.min(padded(extent))) as f64
    })
}

/// The same for the slowest core. Over a few rounds some core gets only full blocks, and so it does
/// over many if the edges come round in step with the cores. Otherwise each gets its share of them.
fn slowest_fullness(choice: &Choice, mean: [f64; 2], rounds: u64) -> [f64; 2] {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let counts = [layout.m.div_ceil(tiling.base_m), layout.n.div_ceil(tiling.base_n)];
    let in_step = tiling.order.deal != DEAL_RUNS && (counts[0] * counts[1]).is_multiple_of(2);
    [0, 1].map(|side| {
        let edges = rounds as f64 / counts[side] as f64;
        let sure = if in_step { 0.0 } else { (edges - 1.0).max(0.0) / edges.max(1.0) };
        1.0 - sure * (1.0 - mean[side])
    })
}

/// Whole jobs: `all` of them, and `most` on the slowest core.
pub(crate) struct Deal {
    pub job: Job,
    pub most: f64,
    pub all: f64,
    /// Jobs that are dealt as one, by which the slowest core may be behind the others.
    pub together: f64,
}

impl Deal {
    /// The first round finds L1 and L2 empty, and the last may leave cores idle.
    fn phases(&self, choice: &Choice, operands: &[Operand; 2], total: f64) -> [Phase; 3] {
        let Self { job, most, all, together } = *self;
        let cores = choice.tiling.cores as f64;
        let first = most.min(1.0);
        let first_cores = cores.min(all / first);
        let last = (most - first).min(together);
        let middle = most - first - last;
        let middle_cores = cores.min((all - first * first_cores) / (middle + last).max(1e-9));
        let middle_cores = if all >= (most - last) * cores { cores } else { middle_cores };
        let done = first * first_cores + middle * middle_cores;
        let later = operands.each_ref().map(|it| it.later_copies(most) / (most - first).max(1e-9));
        [
            Phase {
                job,
                rounds: first,
                cores: first_cores,
                copying: [1.0; 2],
                progress: first * first_cores / total,
            },
            Phase {
                job,
                rounds: middle,
                cores: middle_cores,
                copying: later,
                progress: done / total,
            },
            Phase {
                job,
                rounds: last,
                cores: ((all - done) / last.max(1e-9)).clamp(1.0, cores),
                copying: later,
                progress: all / total,
            },
        ]
    }
}

/// The rounds that `parts` add to those of the whole blocks.
fn added_rounds(choice: &Choice, parts: u64) -> u64 {
    let (whole, cores) =
        (block_count(&choice.tiling) - choice.tiling.split.blocks, choice.tiling.cores);
    (whole + parts).div_ceil(cores) - whole.div_ceil(cores)
}

fn slices(choice: &Choice, chip: &Chip, operands: &[Operand; 2], fullness: [f64; 2]) -> Phase {
    let (split, k) = (&choice.tiling.split, choice.tiling.layout.k);
    let work = Work::slice(choice, chip);
    let mean_depth = k as f64 / (split.grid_k * split.slice_k) as f64;
    let job = Job {
        block: BlockCost::of(choice, chip, work),
        blocks: 1.0,
        panels: operands.each_ref().map(|it| it.part(chip, it.extent, split.slice_k)),
        fullness: fullness.map(|share| share * mean_depth),
        written: work.output_bytes as f64 * fullness[0] * fullness[1],
    };
    let parts = split.blocks * split.grid_k;
    let rounds = added_rounds(choice, parts) as f64;
    let cores = (parts as f64 / rounds).min(choice.tiling.cores as f64);
    Phase { job, rounds, cores, copying: [1.0; 2], progress: 0.0 }
}

fn pieces(choice: &Choice, chip: &Chip, operands: &[Operand; 2], work: Work, whole: &Job) -> Phase {
    let split = &choice.tiling.split;
    let [rows, cols] = [(work.rows, split.grid_m), (work.cols, split.grid_n)]
        .map(|(extent, pieces)| padded(extent.div_ceil(pieces)));
    let filled = work.rows.div_ceil(rows) * work.cols.div_ceil(cols);
    let share = (rows * cols) as f64 / (work.rows * work.cols) as f64;
    let output_bytes = (work.output_bytes as f64 * share) as u64;
    let slowdown = if work.is_handed_over { 1.0 } else { store_slowdown(choice, chip, cols) };
    let job = Job {
        block: BlockCost::of(choice, chip, Work { rows, cols, output_bytes, slowdown, ..work }),
        blocks: 1.0,
        panels: [operands[0].part(chip, rows, work.k), operands[1].part(chip, cols, work.k)],
        fullness: [1.0; 2],
        written: whole.written / filled as f64,
    };
    let rounds = added_rounds(choice, split.blocks * split.grid_m * split.grid_n) as f64;
    let cores = ((split.blocks * filled) as f64 / rounds).min(choice.tiling.cores as f64);
    let uncut = [split.grid_m == 1, split.grid_n == 1];
    let copying = [0, 1].map(|side| {
        let stays = operands[side].is_one_panel && (uncut[side] || operands[side].spans_matrix);
        if stays && split.blocks < block_count(&choice.tiling) { 0.0 } else { 1.0 }
    });
    Phase { job, rounds, cores, copying, progress: 1.0 }
}
