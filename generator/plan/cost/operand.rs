//! How each operand reaches L1: in what pieces, how often, and to how many cores at once.

use cubesmith_verify::Chip;

use super::copy::Source;
use crate::rules::choice::Choice;
use crate::rules::layout::{matrices_of_a, matrices_of_b};
use crate::rules::order::{block_count, rotated_chunk};
use crate::rules::shape::MX_PAIR;
use crate::rules::tiling::{
    BatchAxis, DEAL_RUNS, L1Ring, SWIZZLE_DIAGONAL, SWIZZLE_NONE, SWIZZLE_WINDOW, Tiling,
};

/// What one job copies of an operand.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Panel {
    pub bytes: f64,
    /// Copies, and their cycles at the core's own rate.
    pub chunks: f64,
    pub cycles: f64,
    /// What L2 is charged for them, and what GM is for each byte that misses.
    pub l2_bytes: f64,
    pub gm_charge: f64,
}

impl Panel {
    pub fn scaled(self, share: f64) -> Self {
        let Self { bytes, cycles, l2_bytes, .. } = self;
        Self { bytes: bytes * share, cycles: cycles * share, l2_bytes: l2_bytes * share, ..self }
    }
}

/// One operand under a choice.
pub(super) struct Operand<'a> {
    side: Side<'a>,
    choice: &'a Choice,
    /// The tensor's size.
    pub bytes: f64,
    /// A whole job's, and its rows of M or N.
    pub panel: Panel,
    pub extent: u64,
    pub spans_matrix: bool,
    /// Whether every job needs the same panel, and L1 keeps it.
    pub is_one_panel: bool,
    /// Consecutive blocks of one core that a panel in L1 serves.
    run: f64,
    panels: f64,
    /// Distinct panels that the cores read at one time.
    pub panels_per_wave: f64,
    /// Distinct chunks likewise, which slices of K and staggered starts make more.
    pub chunks_per_wave: f64,
    /// Times that the order comes back to the whole of it, after a window or a region.
    pub passes: f64,
    /// The share of the jobs by which all of it has been read.
    pub first_pass: f64,
    pub bypass: bool,
}

/// The grid of blocks as one operand sees it: `own` blocks along its axis, `other` across it.
struct Side<'a> {
    ring: &'a L1Ring,
    extent: u64,
    base: u64,
    source: Source,
    /// How many distinct matrices it has.
    matrices: u64,
    stride: fn(&BatchAxis) -> u64,
    bypass: u64,
    own: u64,
    other: u64,
    /// The other operand's blocks in a window or region.
    other_span: u64,
    /// Whether consecutive blocks of the order share this operand's panel.
    is_outer: bool,
    /// For how many blocks of the order a core that takes turns keeps meeting the same panel.
    recurs_for: u64,
    /// Its blocks in a window or region, and whether a wave runs along them first.
    span: u64,
    is_fast: bool,
    is_diagonal: bool,
}

fn sides(choice: &Choice) -> [Side<'_>; 2] {
    let (tiling, layout, order) = (&choice.tiling, &choice.tiling.layout, &choice.tiling.order);
    let (rows, cols) = (layout.m.div_ceil(tiling.base_m), layout.n.div_ceil(tiling.base_n));
    let diagonal = order.swizzle == SWIZZLE_DIAGONAL;
    let height = match order.swizzle {
        SWIZZLE_NONE => 1,
        // The last window also takes the rows that would not fill another.
        SWIZZLE_WINDOW if rows < 2 * order.rows => rows,
        _ => order.rows.min(rows),
    };
    let width = if diagonal { order.cols.min(cols) } else { cols };
    let is_regular = !diagonal && rows.is_multiple_of(height);
    let col_period =
        height * cols * if order.swizzle == SWIZZLE_WINDOW && height < rows { 2 } else { 1 };
    let [source_a, source_b] = Source::of(&choice.shape, layout);
    let a = Side {
        ring: &tiling.a,
        extent: layout.m,
        base: tiling.base_m,
        source: source_a,
        matrices: matrices_of_a(layout),
        stride: |axis| axis.stride_a,
        bypass: tiling.bypass.a,
        own: rows,
        other: cols,
        other_span: width,
        is_outer: height == 1 && !diagonal,
        recurs_for: if is_regular && tiling.cores.is_multiple_of(height) {
            height * cols
        } else {
            0
        },
        span: height,
        is_fast: true,
        is_diagonal: diagonal,
    };
    let b = Side {
        ring: &tiling.b,
        extent: layout.n,
        base: tiling.base_n,
        source: source_b,
        matrices: matrices_of_b(layout),
        stride: |axis| axis.stride_b,
        bypass: tiling.bypass.b,
        own: cols,
        other: rows,
        other_span: height,
        is_outer: height == rows && !diagonal,
        recurs_for: if is_regular && tiling.cores.is_multiple_of(col_period) {
            rows * cols
        } else {
            0
        },
        span: width,
        is_fast: false,
        is_diagonal: diagonal,
    };
    [a, b]
}

fn deals_runs(choice: &Choice) -> bool {
    choice.tiling.order.deal == DEAL_RUNS || streams_batches(choice)
}

/// Whether a core takes all the blocks of a batch, one after another.
fn streams_batches(choice: &Choice) -> bool {
    choice.family.deals_batches && choice.family.keeps_operands
}

impl Side<'_> {
    /// Whether its ring holds all of K, so that a panel can serve the next block too.
    fn is_kept(&self, choice: &Choice) -> bool {
        self.ring.slots * self.ring.k >= choice.tiling.layout.k && !choice.family.holds_batches
    }

    /// Consecutive blocks of one core that one copy of a panel serves.
    fn run(&self, choice: &Choice) -> f64 {
        let (tiling, axis) = (&choice.tiling, &choice.tiling.layout.axis0);
        if !self.is_kept(choice) {
            return 1.0;
        }
        let batches = if (self.stride)(axis) == 0 { axis.count / tiling.batch_l1 } else { 1 };
        let in_order = match (self.own == 1 || self.ring.whole == 1, self.is_outer) {
            (true, _) => self.own * self.other * batches,
            (false, true) => self.other,
            (false, false) => 1,
        };
        let run = if deals_runs(choice) {
            in_order as f64
        } else {
            in_order.max(self.recurs_for) as f64 / tiling.cores as f64
        };
        run.max(1.0)
    }
}

/// Whether each element of A, and of B, is copied by one core only, and once.
pub(crate) fn reads_once(choice: &Choice) -> [bool; 2] {
    let tiling = &choice.tiling;
    if choice.family.reads_groups {
        // The kernel itself tells which groups read their weights once.
        return [false, !choice.shape.groups_along_k];
    }
    let [a, b] = sides(choice);
    [(a, tiling.split.grid_n), (b, tiling.split.grid_m)].map(|(side, pieces)| {
        let is_held =
            choice.family.holds_batches || streams_batches(choice) && side.run(choice) > 1.0;
        let is_broadcast = side.matrices < tiling.layout.batches;
        !is_broadcast && pieces == 1 && (side.other == 1 || is_held)
    })
}

impl<'a> Operand<'a> {
    fn new(choice: &'a Choice, chip: &Chip, side: Side<'a>) -> Self {
        let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
        let spans_matrix = side.ring.whole == 1 || choice.family.holds_batches;
        let matrices = side.matrices;
        let is_shared = (side.stride)(&layout.axis0) == 0;
        let groups = matrices as f64 / if is_shared { 1.0 } else { tiling.batch_l1 as f64 };
        let panels = groups * if spans_matrix { 1.0 } else { side.own as f64 };
        let run = side.run(choice);
        let mut operand = Self {
            choice,
            bytes: side.source.bytes(matrices * side.extent * layout.k) as f64,
            panel: Panel::default(),
            extent: if spans_matrix { side.extent } else { side.base.min(side.extent) },
            spans_matrix,
            is_one_panel: panels == 1.0 && side.is_kept(choice),
            run,
            panels,
            panels_per_wave: 0.0,
            chunks_per_wave: 0.0,
            passes: side.other.div_ceil(side.other_span) as f64,
            first_pass: 1.0,
            bypass: side.bypass == 1,
            side,
        };
        operand.panel = operand.part(chip, operand.extent, layout.k);
        operand.panels_per_wave = operand.distinct(tiling.cores);
        operand.chunks_per_wave = operand.panels_per_wave * places_along_k(tiling) as f64;
        if matrices == 1 {
            let repeats = operand.passes * layout.batches as f64;
            operand.first_pass =
                if deals_runs(choice) { operand.first_pass_of_runs() } else { repeats.recip() };
        }
        operand
    }

    /// Runs start at even steps through the order, and so at places spread evenly over the operand
    /// that they walk along. It has been read once each has reached the next one's start.
    fn first_pass_of_runs(&self) -> f64 {
        let tiling = &self.choice.tiling;
        let walks = self.side.other * tiling.layout.batches;
        if self.side.is_outer { 1.0 } else { gcd(walks, tiling.cores) as f64 / walks as f64 }
    }

    /// Whether L1 holds one whole matrix of it at a time, and each batch has its own.
    pub fn is_renewed_whole(&self) -> bool {
        self.spans_matrix && self.side.matrices == self.choice.tiling.layout.batches
    }

    /// The panel of a job that takes `extent` of its rows, and `k` of K.
    pub fn part(&self, chip: &Chip, extent: u64, k: u64) -> Panel {
        let (side, choice) = (&self.side, self.choice);
        let extent = if self.spans_matrix { self.extent } else { extent.min(self.extent) };
        let is_there_once =
            choice.family.holds_batches && (side.stride)(&choice.tiling.layout.axis0) == 0;
        let count = if is_there_once { 1 } else { choice.tiling.batch_l1 };
        let chunk = |depth: u64| {
            let charge = side.source.charge(chip, extent, depth, extent);
            let bytes = side.source.bytes(count * extent * depth) as f64;
            let least = side.source.copies(count, extent, depth) as f64 * chip.l1_copy_min_cycles;
            let cycles = (bytes * charge.core / side.source.rate(chip)).max(least);
            [cycles, bytes * charge.l2, bytes * charge.gm]
        };
        let depth = side.ring.k.min(k);
        let mut sums = chunk(depth).map(|each| each * (k / depth) as f64);
        if !k.is_multiple_of(depth) {
            let last = chunk(k % depth);
            sums = [0, 1, 2].map(|at| sums[at] + last[at]);
        }
        if choice.shape.mx {
            let scales = side.source.scale_charge(
                chip,
                extent,
                side.extent,
                choice.tiling.scales.k.min(k),
                choice.tiling.layout.k,
            );
            let bytes = (extent * k.div_ceil(MX_PAIR) * 2) as f64;
            let more = [scales.core / chip.mte2_bytes_per_cycle, scales.l2, scales.gm];
            sums = [0, 1, 2].map(|at| sums[at] + bytes * more[at]);
        }
        let bytes = side.source.bytes(count * extent * k) as f64;
        let [cycles, l2_bytes, gm_bytes] = sums;
        let [at_l2, at_gm] = if extent == self.extent { self.edge_factors(chip) } else { [1.0; 2] };
        Panel {
            bytes,
            chunks: k.div_ceil(depth) as f64,
            cycles,
            l2_bytes: l2_bytes * at_l2,
            gm_charge: gm_bytes / bytes * at_gm,
        }
    }

    /// By how much the short rows of the last panel raise the mean charge at L2, and at GM.
    fn edge_factors(&self, chip: &Chip) -> [f64; 2] {
        let side = &self.side;
        let edge = side.extent % self.extent;
        if side.source.k_inner || edge == 0 {
            return [1.0; 2];
        }
        let [full, last] = [self.extent, edge]
            .map(|width| side.source.charge(chip, width, side.ring.k, self.extent));
        let share = edge as f64 / side.extent as f64;
        [last.l2 / full.l2, last.gm / full.gm].map(|ratio| 1.0 + share * (ratio - 1.0))
    }

    /// The panels that `jobs` cores read at one time.
    pub fn distinct(&self, jobs: u64) -> f64 {
        let (side, choice) = (&self.side, self.choice);
        let layout = &choice.tiling.layout;
        let distinct = if choice.family.holds_batches || choice.family.merges_batches {
            jobs as f64
        } else if deals_runs(choice) {
            // The runs start at even steps through the order, and those that start on one panel share it.
            let blocks = side.own * side.other;
            let step = (layout.batches * blocks / jobs.max(1)).max(1);
            let inner = if side.is_outer || self.spans_matrix { 1 } else { side.own };
            let starts = (inner / gcd(inner, step)) as f64;
            let groups = (self.panels / inner as f64).min(jobs as f64);
            (groups * starts).min(jobs as f64)
        } else {
            let in_matrix = match (self.spans_matrix, side.is_fast) {
                (true, _) => 1,
                (false, true) => jobs.div_ceil(side.other_span).max(side.span).min(jobs),
                (false, false) if side.is_diagonal => jobs.min(side.span),
                (false, false) => jobs.div_ceil(side.other_span),
            };
            let is_shared = (side.stride)(&layout.axis0) == 0;
            let blocks = side.own * side.other * if is_shared { layout.axis0.count } else { 1 };
            in_matrix.min(side.own) as f64 * (jobs as f64 / blocks as f64).max(1.0)
        };
        distinct.min(self.panels).max(1.0)
    }

    /// How many of a core's `jobs` jobs copy a panel, beside the first.
    pub fn later_copies(&self, jobs: f64) -> f64 {
        let later = (jobs - 1.0).max(0.0);
        if self.run <= 1.0 {
            return later;
        }
        // A run of jobs that does not start with a panel's first block meets one panel more.
        let is_in_step =
            !deals_runs(self.choice) || self.run % jobs == 0.0 || jobs % self.run == 0.0;
        match (self.is_one_panel, is_in_step) {
            (true, _) => 0.0,
            (false, true) => (jobs / self.run).ceil() - 1.0,
            (false, false) => (later / self.run).ceil(),
        }
    }
}

/// How many places along K the cores are at, at one time.
fn places_along_k(tiling: &Tiling) -> u64 {
    let split = &tiling.split;
    let is_all_sliced = split.grid_k > 1 && split.blocks == block_count(tiling);
    let slices = if is_all_sliced { split.grid_k } else { 1 };
    if tiling.stagger == 1 {
        return slices;
    }
    slices * tiling.stagger.min(tiling.layout.k / slices / rotated_chunk(tiling)).max(1)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub(super) fn operands<'a>(choice: &'a Choice, chip: &Chip) -> [Operand<'a>; 2] {
    let [a, b] = sides(choice);
    [Operand::new(choice, chip, a), Operand::new(choice, chip, b)]
}
