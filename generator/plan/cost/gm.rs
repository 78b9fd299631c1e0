//! How much of what the cores copy reaches GM, given what L2 can keep, and when it does.

use cubesmith_verify::{Chip, L2State};

use super::job::Phases;
use super::operand::Operand;
use super::store::added_to;
use crate::plan::target::Target;
use crate::rules::choice::Choice;
use crate::rules::split::workspace_bytes;
use crate::rules::tiling::{DEAL_RUNS, SWIZZLE_WINDOW};

/// The cores drift apart, so all hits turn to misses over this share of L2's size, and not at once.
const CLIFF: f64 = 0.2;

/// Bytes that cross GM in some span of time.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Traffic {
    pub read: f64,
    /// By the cores, past L2.
    pub written: f64,
    /// By L2 on its own: to make room, and to fetch what it is to add to.
    pub written_back: f64,
}

impl Traffic {
    pub fn is_empty(&self) -> bool {
        self.read + self.written + self.written_back == 0.0
    }

    /// Cycles of GM and L2, if the cores move `at_l2` bytes in all. Hits mostly wait behind misses.
    pub fn cycles(&self, chip: &Chip, at_l2: f64) -> f64 {
        let l2_rate = chip.l2_bytes_per_cycle();
        let at_gm =
            (self.read + self.written + self.written_back) / chip.sustained_gm_bytes_per_cycle();
        let beyond_l2 = (at_gm - (self.read + self.written).min(at_l2) / l2_rate).max(0.0);
        at_gm.max(at_l2 / l2_rate + chip.gm_blocking_share * beyond_l2)
    }
}

/// Bytes that are spread evenly over a span of the kernel's progress, which runs from 0 to 1.
#[derive(Debug, Clone, Copy, Default)]
struct Spread {
    bytes: f64,
    from: f64,
    to: f64,
}

impl Spread {
    fn between(&self, from: f64, to: f64) -> f64 {
        let overlap = to.min(self.to) - from.max(self.from);
        if overlap > 0.0 { self.bytes * overlap / (self.to - self.from) } else { 0.0 }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct GmTraffic {
    pub total: f64,
    /// While the slices of K run, and after the last Mmad.
    pub of_slices: Traffic,
    pub at_the_end: Traffic,
    /// The progress at which an operand has been read once through, and at which L2 is full.
    pub turns: [f64; 2],
    pub workspace_in_l2: bool,
    /// The first round's, those of the rest of the first pass, and all others.
    reads: [Spread; 3],
    written: Spread,
    written_back: Spread,
    added_to: Spread,
    /// Bytes of another kernel's output that are written back for each byte that is read.
    stale_share: f64,
}

impl GmTraffic {
    pub fn of(choice: &Choice, target: &Target, operands: &[Operand; 2], phases: &Phases) -> Self {
        let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
        let [slices, first, ..] = phases;
        let rounds = phases.iter().map(|phase| phase.rounds).sum::<f64>().max(1.0);
        let l2 = target.chip.l2_bytes as f64;
        let output = (layout.batches * layout.m * layout.n * choice.shape.out_bytes) as f64;
        let cached_output = if tiling.bypass.c == 1 { 0.0 } else { output };
        let cached = |bytes: fn(&Operand) -> f64| {
            operands.iter().filter(|it| !it.bypass).map(bytes).sum::<f64>()
        };

        // What lies between two uses of a panel decides whether the second still finds it in L2.
        // An order that turns round meets the newest first, and keeps as much as L2 holds. One that
        // starts over meets the oldest first, and loses all as soon as L2 is too small.
        let evicted = |distance: f64| (1.0 - l2 / distance).max(0.0);
        let thrashed = |distance: f64| ((distance / l2 - 1.0) / CLIFF + 0.5).clamp(0.0, 1.0);
        // The slices of one block run side by side, so a wave of them holds fewer blocks.
        let blocks_at_once = tiling.cores.div_ceil(tiling.split.grid_k);
        let in_waves = operands.each_ref().map(|it| {
            let is_sliced = first.rounds == 0.0 && slices.rounds > 1.0;
            it.panel.bytes
                * if is_sliced { it.distinct(blocks_at_once) } else { it.panels_per_wave }
        });
        let cached_in_wave = operands.iter().zip(in_waves).filter(|(it, _)| !it.bypass);
        let wave = cached_in_wave.map(|(_, bytes)| bytes).sum::<f64>() + cached_output / rounds;
        let regions = operands[0].passes * operands[1].passes;
        let in_runs = tiling.order.deal == DEAL_RUNS;
        let batches_at_once = if in_runs { layout.batches.min(tiling.cores) } else { 1 };
        let region = (cached(|it| it.bytes * it.passes) + cached_output) / regions;
        let pass = region * batches_at_once as f64 / layout.batches as f64;

        let all_inputs = operands[0].bytes + operands[1].bytes;
        let cold = if target.l2 == L2State::Warm { evicted(all_inputs) } else { 1.0 };
        let opening = first.progress;
        let mut of_slices = Traffic::default();
        let mut reads = [(0.0, opening), (opening, opening), (opening, 1.0)]
            .map(|(from, to)| Spread { bytes: 0.0, from, to });
        for (side, operand) in operands.iter().enumerate() {
            let copied = phases.each_ref().map(|phase| {
                let jobs = phase.rounds * phase.cores * phase.copying[side];
                if phase.rounds > 0.0 {
                    jobs * phase.job.fullness[side] * phase.job.panels[side].bytes
                } else {
                    0.0
                }
            });
            let all_copied: f64 = copied.iter().sum();
            let in_wave = in_waves[side];
            let (mut once, mut again) = (cold * operand.bytes, 0.0);
            let (mut by_slices, mut at_first) = (copied[0], copied[1]);
            if operand.bypass {
                once = cold * all_copied;
                (by_slices, at_first) = (cold * by_slices, cold * at_first);
            } else {
                let every_wave = (in_wave * rounds).min(all_copied).max(operand.bytes);
                let every_pass = if in_runs {
                    every_wave
                } else {
                    (operand.bytes * operand.passes).min(every_wave)
                };
                let turns_round = tiling.order.swizzle == SWIZZLE_WINDOW;
                again = if turns_round { evicted(pass) } else { thrashed(pass) }
                    * (every_pass - operand.bytes)
                    + thrashed(wave) * (every_wave - every_pass);
                let cut = operand.panel.bytes * operand.distinct(tiling.split.blocks);
                by_slices = if slices.rounds > 0.0 { (cold * cut).min(once) } else { 0.0 };
                at_first = (cold * in_wave).min(at_first);
            }
            if first.rounds == 0.0 && slices.rounds > 0.0 {
                (by_slices, once, again) = (once + again, once + again, 0.0);
            }
            at_first = at_first.min(once - by_slices);
            let later = once - by_slices - at_first;
            let (early, even) = if opening >= 1.0 {
                at_first += later + again;
                (0.0, 0.0)
            } else if !operand.bypass && operand.first_pass < 1.0 && reads[1].bytes == 0.0 {
                reads[1].to = operand.first_pass.max(2.0 * opening).min(1.0);
                (later, again)
            } else {
                (0.0, later + again)
            };
            // Pieces have shorter rows than whole blocks, and may be charged more for them.
            let charged =
                phases.iter().zip(copied).map(|(it, bytes)| bytes * it.job.panels[side].gm_charge);
            let charge = charged.sum::<f64>() / all_copied.max(1.0);
            of_slices.read += by_slices * charge;
            for (spread, bytes) in reads.iter_mut().zip([at_first, early, even]) {
                spread.bytes += bytes * charge;
            }
        }

        let workspace = workspace_bytes(choice) as f64;
        let allocated = cached(|it| it.bytes) + cached_output + workspace;
        let read = of_slices.read + reads.iter().map(|spread| spread.bytes).sum::<f64>();
        let is_dirty = target.l2 == L2State::Dirty;
        let stale = if is_dirty { target.chip.dirty_share * allocated.min(l2) } else { 0.0 };
        let stale_inputs = stale * cached(|it| it.bytes) / allocated.max(1.0);
        // A single wave writes only at its end, so it evicts inputs and not its own output.
        let own = if rounds > 1.0 {
            cached_output * evicted(allocated)
        } else {
            (cached_output - l2).max(0.0)
        };
        let full = if is_dirty { 0.0 } else { (l2 / allocated).min(1.0) };
        let (written, written_back) = (output - cached_output, own + stale - stale_inputs);
        // Each round's output leaves during the next, and the last round's after them all.
        let last = (1.0 / rounds / (1.0 - full).max(1e-9)).min(1.0);
        let added_to = added_to(&choice.shape, output);
        let at_the_end = Traffic {
            read: 0.0,
            written: written / rounds,
            written_back: written_back * last + added_to / rounds,
        };
        let stale_share = stale_inputs / read.max(1.0);
        of_slices.written_back = of_slices.read * stale_share;
        let turns = [reads[1].to, full];
        Self {
            total: read + written + own + stale + added_to,
            of_slices,
            at_the_end,
            turns: if turns[0] <= turns[1] { turns } else { [turns[1], turns[0]] },
            workspace_in_l2: workspace <= l2,
            reads,
            written: Spread { bytes: written - at_the_end.written, from: opening, to: 1.0 },
            written_back: Spread {
                bytes: written_back - written_back * last,
                from: full.max(opening),
                to: 1.0,
            },
            added_to: Spread { bytes: added_to - added_to / rounds, from: opening, to: 1.0 },
            stale_share,
        }
    }

    /// While the whole blocks and their pieces get from one share of their work to another.
    pub fn between(&self, from: f64, to: f64) -> Traffic {
        let read = self.reads.iter().map(|spread| spread.between(from, to)).sum();
        Traffic {
            read,
            written: self.written.between(from, to),
            written_back: self.written_back.between(from, to)
                + self.added_to.between(from, to)
                + read * self.stale_share,
        }
    }
}
