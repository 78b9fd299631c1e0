//! How often each operand is copied to L1, and how much of that reaches GM.

use cubesmith_verify::L2State;

use super::copy::Charge;
use crate::plan::{Kernel, Target};
use crate::rules::choice::Choice;
use crate::rules::memory::longest_k;
use crate::rules::split::workspace_bytes;
use crate::rules::tiling::{BatchAxis, DEAL_RUNS, L1Ring, Layout, SWIZZLE_DIAGONAL, SWIZZLE_NONE};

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

/// The grid of blocks as one operand sees it: `own` along its axis, `other` along the other's.
struct View<'a> {
    ring: &'a L1Ring,
    extent: u64,
    base: u64,
    pitch: u64,
    k_inner: bool,
    own: u64,
    other: u64,
    /// Whether consecutive blocks of the order share this operand's panel.
    is_outer: bool,
    /// Its blocks in a window or region.
    span: u64,
    other_span: u64,
    stride: fn(&BatchAxis) -> u64,
    bypass: u64,
}

fn views(choice: &Choice) -> [View<'_>; 2] {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let (rows, cols) = (layout.m.div_ceil(tiling.base_m), layout.n.div_ceil(tiling.base_n));
    let height = if tiling.order.swizzle == SWIZZLE_NONE { 1 } else { tiling.order.rows.min(rows) };
    let diagonal = tiling.order.swizzle == SWIZZLE_DIAGONAL;
    let width = if diagonal { tiling.order.cols.min(cols) } else { cols };
    let a = View {
        ring: &tiling.a,
        extent: layout.m,
        base: tiling.base_m,
        pitch: layout.pitch_a,
        k_inner: !choice.shape.trans_a,
        own: rows,
        other: cols,
        is_outer: height == 1,
        span: height,
        other_span: width,
        stride: |axis| axis.stride_a,
        bypass: tiling.bypass.a,
    };
    let b = View {
        ring: &tiling.b,
        extent: layout.n,
        base: tiling.base_n,
        pitch: layout.pitch_b,
        k_inner: choice.shape.trans_b,
        own: cols,
        other: rows,
        is_outer: height == rows && !diagonal || cols == 1,
        span: width,
        other_span: height,
        stride: |axis| axis.stride_b,
        bypass: tiling.bypass.b,
    };
    [a, b]
}

pub(super) fn matrices(layout: &Layout, stride: fn(&BatchAxis) -> u64) -> u64 {
    let axes = [&layout.axis0, &layout.axis1, &layout.axis2, &layout.axis3];
    axes.into_iter().filter(|axis| stride(axis) > 0).map(|axis| axis.count).product()
}

/// Whether each element of A, and of B, is copied by one core only, and once.
pub(crate) fn reads_once(choice: &Choice) -> [bool; 2] {
    let (tiling, kernel) = (&choice.tiling, Kernel::of(choice));
    let [a, b] = views(choice);
    [(a, tiling.split.grid_n), (b, tiling.split.grid_m)].map(|(view, pieces)| {
        let held = kernel == Kernel::IterBatch
            || kernel == Kernel::IterBatchStreamed && view.is_kept(choice);
        matrices(&tiling.layout, view.stride) == tiling.layout.batches
            && pieces == 1
            && (view.other == 1 || held)
    })
}

impl View<'_> {
    fn is_kept(&self, choice: &Choice) -> bool {
        self.ring.slots * self.ring.k >= choice.tiling.layout.k
            && (self.ring.whole == 1 || self.is_outer || self.own == 1)
    }

    /// Consecutive blocks of one core that need the same panel.
    fn run(&self, choice: &Choice, in_runs: bool) -> f64 {
        let tiling = &choice.tiling;
        let axis = &tiling.layout.axis0;
        let shared = if (self.stride)(axis) == 0 { axis.count / tiling.batch_l1 } else { 1 };
        let one_panel = self.own == 1 || self.ring.whole == 1;
        let in_order = if one_panel { self.own * self.other * shared } else { self.other };
        let cores = tiling.cores as f64;
        let run = match (self.is_kept(choice), in_runs) {
            (true, true) => in_order as f64,
            (true, false) if one_panel => in_order as f64 / cores,
            // A core returns to the same place in a window whose height divides the cores.
            (_, false)
                if self.ring.slots * self.ring.k >= tiling.layout.k
                    && tiling.order.swizzle != SWIZZLE_DIAGONAL
                    && !self.is_outer_column()
                    && tiling.cores.is_multiple_of(self.span)
                    && self.own.is_multiple_of(self.span) =>
            {
                (self.span * self.other) as f64 / cores
            }
            _ => 1.0,
        };
        run.max(1.0)
    }

    /// Whether this is B in an order that moves along N slowest, or to and fro.
    fn is_outer_column(&self) -> bool {
        self.span == self.own && self.other_span > 1
    }
}

/// Both operands' traffic.
pub(super) fn operands(choice: &Choice, target: &Target) -> [Operand; 2] {
    let (tiling, layout, kernel) = (&choice.tiling, &choice.tiling.layout, Kernel::of(choice));
    let bytes = choice.shape.in_bytes;
    let k = longest_k(choice).min(layout.k);
    let slices = layout.k.div_ceil(k) as f64;
    let in_runs = tiling.order.deal == DEAL_RUNS || kernel == Kernel::IterBatchStreamed;
    let views = views(choice);
    let per_batch = (views[0].own * views[1].own) as f64;
    let at_once = tiling.cores as f64 / slices;
    let (height, width) = (views[0].span as f64, views[1].span as f64);
    let rows_at_once = (at_once / width).max(height).min(at_once);
    let cols_at_once =
        if tiling.order.swizzle == SWIZZLE_DIAGONAL { at_once } else { (at_once / height).ceil() };

    let mut blocks_at_once = [rows_at_once, cols_at_once].into_iter();
    views.map(|view| {
        let whole = view.ring.whole == 1 || kernel == Kernel::IterBatch;
        let x = if whole { view.extent } else { view.base.min(view.extent) };
        let stride = (view.stride)(&layout.axis0);
        let held_once = kernel == Kernel::IterBatch && stride == 0;
        let count = if held_once { 1 } else { tiling.batch_l1 };
        let matrices = matrices(layout, view.stride) as f64;
        let own = if whole { 1.0 } else { view.own as f64 };
        let sharing = if stride == 0 { layout.axis0.count as f64 } else { 1.0 };
        let in_turns = blocks_at_once.next().unwrap_or(1.0).min(own)
            * (at_once / per_batch / sharing).max(1.0);
        let groups = matrices / if stride == 0 { 1.0 } else { tiling.batch_l1 as f64 };
        let spread = if in_runs || kernel == Kernel::IterBatch { at_once } else { in_turns };
        Operand {
            bytes: matrices * (view.extent * layout.k * bytes) as f64,
            panel_bytes: (count * x * k * bytes) as f64,
            charge: Charge::of_chunk(
                &target.chip,
                view.k_inner,
                x,
                view.ring.k.min(k),
                view.pitch,
                bytes,
            ),
            chunks: k.div_ceil(view.ring.k) as f64,
            run: if kernel == Kernel::IterBatch { 1.0 } else { view.run(choice, in_runs) },
            panels_per_wave: spread.min(groups * own).max(1.0) * slices,
            passes: view.other.div_ceil(view.other_span) as f64,
            bypass: view.bypass == 1,
        }
    })
}

/// Bytes that cross GM.
#[derive(Debug, Clone, Copy)]
pub(super) struct GmTraffic {
    pub total: f64,
    /// The part that the first wave waits for.
    pub first_wave: f64,
    pub workspace_in_l2: bool,
}

/// `copied` is each operand's bytes into all cores, over `waves` waves.
pub(super) fn gm_traffic(
    choice: &Choice,
    target: &Target,
    operands: &[Operand; 2],
    copied: [f64; 2],
    waves: f64,
) -> GmTraffic {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let l2 = target.chip.l2_bytes as f64;
    let output = (layout.batches * layout.m * layout.n * choice.shape.out_bytes) as f64;
    let cached_output = if tiling.bypass.c == 1 { 0.0 } else { output };
    let cached = |bytes: fn(&Operand) -> f64| {
        operands.iter().filter(|it| !it.bypass).map(bytes).sum::<f64>()
    };
    let inputs = cached(|it| it.bytes);

    // What lies between two uses of a panel decides whether the second still finds it in L2.
    let evicted = |distance: f64| (1.0 - l2 / distance).max(0.0);
    let wave = cached(|it| it.panel_bytes * it.panels_per_wave) + cached_output / waves;
    let regions = operands[0].passes * operands[1].passes;
    let in_runs = tiling.order.deal == DEAL_RUNS;
    let batches_at_once = if in_runs { layout.batches.min(tiling.cores) } else { 1 };
    let region = (cached(|it| it.bytes * it.passes) + cached_output) / regions;
    let pass = region * batches_at_once as f64 / layout.batches as f64;

    let all_inputs = operands[0].bytes + operands[1].bytes;
    let cold = if target.l2 == L2State::Warm { evicted(all_inputs) } else { 1.0 };
    let (mut total, mut first_wave) = (0.0, 0.0);
    for (operand, copied) in operands.iter().zip(copied) {
        let in_wave = operand.panel_bytes * operand.panels_per_wave;
        let every_wave = (in_wave * waves).min(copied).max(operand.bytes);
        let every_pass =
            if in_runs { every_wave } else { (operand.bytes * operand.passes).min(every_wave) };
        let again = evicted(pass) * (every_pass - operand.bytes)
            + evicted(wave) * (every_wave - every_pass);
        let (read, at_first) = if operand.bypass {
            (copied, copied / waves)
        } else {
            (cold * operand.bytes + again, cold * in_wave.min(operand.bytes))
        };
        total += read * operand.charge.gm;
        first_wave += at_first * operand.charge.gm;
    }

    let workspace = workspace_bytes(choice) as f64;
    let allocated = inputs + cached_output + workspace;
    let stale =
        if target.l2 == L2State::Dirty { target.chip.dirty_share * allocated.min(l2) } else { 0.0 };
    // A single wave writes only at its end, so it evicts inputs and not its own output.
    let written_back = if waves > 1.0 {
        cached_output * evicted(allocated)
    } else {
        (cached_output - l2).max(0.0)
    };
    first_wave += stale * (first_wave / allocated.max(1.0)).min(1.0);
    total += output - cached_output + written_back + stale;
    GmTraffic { total, first_wave, workspace_in_l2: workspace <= l2 }
}
