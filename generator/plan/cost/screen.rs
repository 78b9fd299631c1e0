//! A rough cost of a block size, a few dozen operations each, that picks the sizes worth the full
//! closed form.

use cubesmith_verify::L2State;

use super::block::{load_cycles, macs_per_cycle};
use super::copy::Source;
use super::start::lag;
use super::store::slowdown;
use crate::plan::target::{Api, Target};
use crate::rules::family::ASW;
use crate::rules::layout::{matrices_of_a, matrices_of_b};
use crate::rules::shape::{ACCUMULATOR_BYTES, Shape, elements_in, hands_over, input_bytes};
use crate::rules::tiling::Layout;
use crate::rules::vector::may_go_through_ub;

/// About what going through UB instead costs a block with unaligned rows, as a factor on its store.
const THROUGH_UB: f64 = 1.2;
/// The share of L1 that operands can keep, and still leave room for the other to stream.
const KEEPABLE: f64 = 0.75;

/// One block size along M or N.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis {
    pub size: u64,
    pub count: u64,
    /// Cycles for one panel: at a core's own rate, and of L2's time for the mean one.
    copy: f64,
    at_l2: f64,
    /// GM's cycles to deliver the operand.
    fetch: f64,
    /// Bytes in a panel.
    bytes: f64,
    /// Rows or columns that are not padding.
    used: f64,
    /// What Fixpipe loses to the rows of blocks this wide, as a factor.
    slowdown: f64,
}

/// How the blocks fall on the cores.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rounds {
    /// Whole blocks on the slowest core.
    pub whole: u64,
    /// Blocks that are cut, and into how many pieces or slices each.
    pub cut: u64,
    pub parts: u64,
}

impl Rounds {
    pub fn of_whole(whole: u64) -> Self {
        Self { whole, cut: 0, parts: 1 }
    }
}

/// What does not depend on the block size.
pub(crate) struct Screen<'a> {
    target: &'a Target,
    shape: &'a Shape,
    layout: &'a Layout,
    sources: [Source; 2],
    matrices: [u64; 2],
    cores: u64,
    /// Cycles for all of K: of an element of C, and of a row's load to L0.
    multiply: f64,
    load: f64,
    /// Cycles for a byte from L0C to GM, and for one at L2.
    store: f64,
    per_l2_byte: f64,
    /// L2's cycles for the output.
    output: f64,
    /// What a cycle of GM holds L2 up for.
    blocking: f64,
    handover: f64,
    /// However small a block is, its stage of L1 takes a round trip to refill.
    least_block: f64,
}

/// One block's cycles, and L2's for all blocks.
pub(crate) struct BlockSize {
    compute: f64,
    copy: f64,
    write: f64,
    partial: f64,
    /// A round, given what L1 keeps.
    period: f64,
    at_l2: f64,
    one_at_l2: f64,
    fetch: f64,
    fill: f64,
    count: u64,
}

impl<'a> Screen<'a> {
    pub fn new(target: &'a Target, shape: &'a Shape, layout: &'a Layout, cores: u64) -> Self {
        let (chip, k) = (&target.chip, layout.k as f64);
        let per_l2_byte = chip.l2_bytes_per_cycle().recip();
        Self {
            target,
            shape,
            layout,
            sources: Source::of(shape, layout),
            matrices: [matrices_of_a(layout), matrices_of_b(layout)],
            cores,
            multiply: k / macs_per_cycle(chip, shape.dtype),
            load: k * load_cycles(shape, chip) * (1.0 + chip.l1_contention),
            store: chip.fixpipe_bytes_per_cycle.recip(),
            per_l2_byte,
            output: (layout.batches * layout.m * layout.n * shape.out_bytes) as f64 * per_l2_byte,
            blocking: chip.gm_blocking_share
                * (1.0 - chip.sustained_gm_bytes_per_cycle() * per_l2_byte),
            least_block: chip.read_latency_cycles / 3.0,
            handover: 2.0 * chip.cross_core_cycles
                + chip.read_latency_cycles
                + chip.write_latency_cycles,
        }
    }

    pub fn along_m(&self, size: u64) -> Axis {
        self.axis(size, self.layout.m, 0)
    }

    pub fn along_n(&self, size: u64) -> Axis {
        self.axis(size, self.layout.n, 1)
    }

    fn axis(&self, size: u64, extent: u64, side: usize) -> Axis {
        let (chip, source, k) = (&self.target.chip, &self.sources[side], self.layout.k);
        let (used, count) = (size.min(extent), extent.div_ceil(size));
        let fits = 1 << (chip.l1_bytes / 3 / input_bytes(self.shape, size)).max(1).ilog2();
        let depth = k.min(elements_in(self.shape, 512)).min(fits);
        let charge = source.charge(chip, used, depth, used);
        let (bytes, matrix) = (source.bytes(used * k) as f64, source.bytes(extent * k) as f64);
        let cold = if self.target.l2 == L2State::Warm { 0.0 } else { 1.0 };
        let all = self.matrices[side] as f64 * matrix;
        let (out, is_direct) = (self.shape.out_bytes, side == 1 && !hands_over(self.shape));
        let (pitch, step) = (self.layout.pitch_c * out, if count > 1 { size * out } else { 0 });
        let direct = if is_direct { slowdown(chip, used * out, pitch, step) } else { 1.0 };
        let has_way_round = self.target.api == Api::Basic && may_go_through_ub(self.shape, &ASW);
        Axis {
            size,
            count,
            copy: bytes * charge.core / source.rate(chip),
            at_l2: matrix / count as f64 * charge.l2 * self.per_l2_byte,
            fetch: cold * all * charge.gm / chip.sustained_gm_bytes_per_cycle(),
            bytes,
            used: used as f64,
            slowdown: if has_way_round { direct.min(THROUGH_UB) } else { direct },
        }
    }

    /// Blocks of `m` by `n`, of which there are `count`.
    pub fn block(&self, m: &Axis, n: &Axis, count: u64) -> BlockSize {
        let (rows, cols, count) = (m.size as f64, n.size as f64, count as f64);
        let compute =
            (rows * cols * self.multiply).max((rows + cols) * self.load).max(self.least_block);
        let (copy, one_at_l2) = (m.copy + n.copy, m.at_l2 + n.at_l2);
        let rounds = count / self.cores as f64;
        let room = KEEPABLE * self.target.chip.l1_bytes as f64;
        // A core that keeps one operand's panel walks along the other, and may keep all of that too.
        let mut kept = (copy, one_at_l2);
        for (panel, other) in [(m, n), (n, m)] {
            if rounds > 1.0 && panel.bytes <= room {
                let across = other.count as f64;
                let renewed = rounds.min(across).recip();
                let streamed = match panel.bytes + across * other.bytes <= room {
                    true => (across / rounds).max((panel.count as f64).recip()).min(1.0),
                    false => 1.0,
                };
                let at_l2 = panel.at_l2 * renewed + other.at_l2 * streamed;
                if at_l2 < kept.1 {
                    kept = (panel.copy * renewed + other.copy * streamed, at_l2);
                }
            }
        }
        let area = m.used * n.used;
        let write = area * self.shape.out_bytes as f64 * self.store * n.slowdown;
        let period = compute.max(kept.0).max(write);
        BlockSize {
            compute,
            copy,
            write,
            partial: area * ACCUMULATOR_BYTES as f64 * self.store,
            period,
            at_l2: count * kept.1 + self.output,
            one_at_l2,
            fetch: m.fetch + n.fetch,
            fill: (copy * (128.0 / self.layout.k as f64).min(1.0)).min(period),
            count: count as u64,
        }
    }

    /// Less than any way to deal `count` such blocks takes.
    pub fn least(&self, block: &BlockSize, count: u64) -> f64 {
        self.overall(block, block.period * count as f64 / self.cores as f64, 0.0, 1)
    }

    /// Cycles, if blocks are cut along M and N.
    pub fn with_pieces(&self, block: &BlockSize, rounds: Rounds) -> f64 {
        let (parts, whole) = (rounds.parts as f64, rounds.whole as f64);
        // Pieces copy more for what they compute.
        let piece = (block.compute.max(block.write) / parts).max(block.copy / parts.sqrt());
        let part_rounds = (rounds.cut * rounds.parts).div_ceil(self.cores) as f64;
        let copied_again = rounds.cut as f64 * block.one_at_l2 * (parts.sqrt() - 1.0);
        let busy = whole * block.period + part_rounds * piece;
        // A block's store overlaps the next block, and the last is part of `busy` if it sets the pace.
        let drain = block.write.min(block.compute.max(block.copy)) / parts;
        self.overall(block, busy, copied_again, block.count + rounds.cut * (rounds.parts - 1))
            + drain
    }

    /// Cycles, if blocks are cut along K.
    pub fn with_slices(&self, block: &BlockSize, rounds: Rounds) -> f64 {
        let slices = rounds.cut * rounds.parts;
        let slice = block.compute.max(block.copy) / rounds.parts as f64;
        let part_rounds = slices.div_ceil(self.cores) as f64;
        let whole = rounds.whole as f64 * block.compute.max(block.copy).max(block.write);
        let busy = whole + part_rounds * slice + (part_rounds - 1.0) * block.partial;
        let workspace = 2.0 * slices as f64 * block.partial / self.store * self.per_l2_byte;
        if rounds.whole > 0 {
            self.overall(block, busy + block.partial, workspace, self.cores) + block.write
        } else {
            self.overall(block, busy, 0.0, slices) + 2.0 * block.partial + self.handover
        }
    }

    fn overall(&self, block: &BlockSize, busy: f64, more_at_l2: f64, jobs: u64) -> f64 {
        let lag = lag(self.target, jobs.min(self.cores) as f64);
        let at_l2 = block.at_l2 + more_at_l2;
        let shared = block.fetch.max(at_l2 + self.blocking * block.fetch);
        // Of two sizes that wait for the same thing, the one that moves less waits less.
        (lag + busy + block.fill).max(shared) + 0.02 * (busy + at_l2)
    }
}
