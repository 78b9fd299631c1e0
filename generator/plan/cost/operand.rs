//! How each operand reaches L1: in what pieces, how often, and to how many cores at once.

use cubesmith_verify::Chip;

use super::copy::Charge;
use crate::plan::Kernel;
use crate::rules::choice::Choice;
use crate::rules::memory::longest_k;
use crate::rules::tiling::{
    BatchAxis, DEAL_RUNS, L1Ring, Layout, SWIZZLE_DIAGONAL, SWIZZLE_NONE, SWIZZLE_WINDOW,
};

/// One operand under a choice. A *panel* is what one block reads of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Operand {
    /// The tensor's size.
    pub bytes: f64,
    pub panel_bytes: f64,
    pub charge: Charge,
    /// Copies in a panel.
    pub chunks: f64,
    /// Consecutive blocks of one core that a panel in L1 serves.
    pub run: f64,
    /// Distinct panels that the cores read at one time.
    pub panels_per_wave: f64,
    /// Times that the order comes back to the whole of it, after a window or a region.
    pub passes: f64,
    pub bypass: bool,
}

/// The grid of blocks as one operand sees it: `own` blocks along its axis, `other` across it.
struct Side<'a> {
    ring: &'a L1Ring,
    extent: u64,
    base: u64,
    pitch: u64,
    k_inner: bool,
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
    /// Its blocks in one wave of one batch, if cores take turns.
    in_wave: u64,
}

fn sides(choice: &Choice, blocks_at_once: u64) -> [Side<'_>; 2] {
    let (tiling, layout, order) = (&choice.tiling, &choice.tiling.layout, &choice.tiling.order);
    let (rows, cols) = (layout.m.div_ceil(tiling.base_m), layout.n.div_ceil(tiling.base_n));
    let diagonal = order.swizzle == SWIZZLE_DIAGONAL;
    let height = if order.swizzle == SWIZZLE_NONE { 1 } else { order.rows.min(rows) };
    let width = if diagonal { order.cols.min(cols) } else { cols };
    let is_regular = !diagonal && rows.is_multiple_of(height);
    let col_period =
        height * cols * if order.swizzle == SWIZZLE_WINDOW && height < rows { 2 } else { 1 };
    let a = Side {
        ring: &tiling.a,
        extent: layout.m,
        base: tiling.base_m,
        pitch: layout.pitch_a,
        k_inner: !choice.shape.trans_a,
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
        in_wave: blocks_at_once.div_ceil(width).max(height).min(blocks_at_once),
    };
    let b = Side {
        ring: &tiling.b,
        extent: layout.n,
        base: tiling.base_n,
        pitch: layout.pitch_b,
        k_inner: choice.shape.trans_b,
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
        in_wave: if diagonal { blocks_at_once.min(width) } else { blocks_at_once.div_ceil(height) },
    };
    [a, b]
}

/// How many distinct matrices an operand has.
pub(super) fn matrices(layout: &Layout, stride: fn(&BatchAxis) -> u64) -> u64 {
    let axes = [&layout.axis0, &layout.axis1, &layout.axis2, &layout.axis3];
    axes.into_iter().filter(|axis| stride(axis) > 0).map(|axis| axis.count).product()
}

fn deals_runs(choice: &Choice) -> bool {
    choice.tiling.order.deal == DEAL_RUNS || Kernel::of(choice) == Kernel::IterBatchStreamed
}

impl Side<'_> {
    /// Consecutive blocks of one core that one copy of a panel serves.
    fn run(&self, choice: &Choice) -> f64 {
        let (tiling, axis) = (&choice.tiling, &choice.tiling.layout.axis0);
        if self.ring.slots * self.ring.k < tiling.layout.k
            || Kernel::of(choice) == Kernel::IterBatch
        {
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
    let (tiling, kernel) = (&choice.tiling, Kernel::of(choice));
    let [a, b] = sides(choice, tiling.cores);
    [(a, tiling.split.grid_n), (b, tiling.split.grid_m)].map(|(side, pieces)| {
        let is_held = kernel == Kernel::IterBatch
            || kernel == Kernel::IterBatchStreamed && side.run(choice) > 1.0;
        let is_broadcast = matrices(&tiling.layout, side.stride) < tiling.layout.batches;
        !is_broadcast && pieces == 1 && (side.other == 1 || is_held)
    })
}

pub(super) fn operands(choice: &Choice, chip: &Chip) -> [Operand; 2] {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let is_resident = Kernel::of(choice) == Kernel::IterBatch;
    let bytes = choice.shape.in_bytes;
    let k = longest_k(choice).min(layout.k);
    let slices = layout.k.div_ceil(k);
    let at_once = tiling.cores.div_ceil(slices);
    sides(choice, at_once).map(|side| {
        let whole = side.ring.whole == 1 || is_resident;
        let (x, own) =
            if whole { (side.extent, 1) } else { (side.base.min(side.extent), side.own) };
        let is_shared = (side.stride)(&layout.axis0) == 0;
        let count = if is_resident && is_shared { 1 } else { tiling.batch_l1 };
        let matrices = matrices(layout, side.stride);
        let panels =
            own as f64 * matrices as f64 / if is_shared { 1.0 } else { tiling.batch_l1 as f64 };
        let blocks_per_matrix =
            side.own * side.other * if is_shared { layout.axis0.count } else { 1 };
        let in_turns =
            side.in_wave.min(own) as f64 * (at_once as f64 / blocks_per_matrix as f64).max(1.0);
        let in_wave = if deals_runs(choice) || is_resident { at_once as f64 } else { in_turns };
        Operand {
            bytes: (matrices * side.extent * layout.k * bytes) as f64,
            panel_bytes: (count * x * k * bytes) as f64,
            charge: Charge::of_chunk(chip, side.k_inner, x, side.ring.k.min(k), side.pitch, bytes),
            chunks: k.div_ceil(side.ring.k) as f64,
            run: side.run(choice),
            panels_per_wave: in_wave.min(panels).max(1.0) * slices as f64,
            passes: side.other.div_ceil(side.other_span) as f64,
            bypass: side.bypass == 1,
        }
    })
}
