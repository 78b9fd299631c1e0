//! What the host tells a kernel, unless it can be packed. Every field is 64 bits wide, so the
//! struct has no padding.

use serde::Serialize;

/// Blocks in row order.
pub const SWIZZLE_NONE: u64 = 0;
/// Blocks down the columns of a window that slides along N.
pub const SWIZZLE_WINDOW: u64 = 1;
/// Blocks along the diagonals of regions whose inputs fit L2.
pub const SWIZZLE_DIAGONAL: u64 = 2;

/// Core c takes items c, c + cores, and so on, so that a wave shares its operands in L2.
pub const DEAL_TURNS: u64 = 0;
/// Each core takes one run of consecutive items, so that it can keep an operand in L1.
pub const DEAL_RUNS: u64 = 1;

/// One batch axis. Strides are in elements; an operand that is broadcast along it has stride 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct BatchAxis {
    pub count: u64,
    pub stride_a: u64,
    pub stride_b: u64,
    pub stride_c: u64,
    /// Of MX scales; other scales have no batches.
    pub stride_scale_a: u64,
    pub stride_scale_b: u64,
}

/// The problem as the kernel sees it, after any folding of batches into M.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Layout {
    pub m: u64,
    pub n: u64,
    pub k: u64,
    /// Elements between the stored rows of A.
    pub pitch_a: u64,
    pub pitch_b: u64,
    pub pitch_c: u64,
    /// Output matrices: the product of the axes.
    pub batches: u64,
    /// The innermost axis, or the groups. Groups along M have one output matrix between them. Unused axes are the outer ones, and have a count of 1.
    pub axis0: BatchAxis,
    pub axis1: BatchAxis,
    pub axis2: BatchAxis,
    pub axis3: BatchAxis,
}

/// The order of the output blocks, and how they are dealt to the cores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Order {
    /// One of the SWIZZLE constants.
    pub swizzle: u64,
    /// Block rows in a window or a diagonal region.
    pub rows: u64,
    /// Block columns in a diagonal region.
    pub cols: u64,
    /// One of the DEAL constants.
    pub deal: u64,
}

/// How the last blocks of the order are cut, so that they fill the cores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Split {
    /// How many blocks are cut.
    pub blocks: u64,
    /// Pieces along M.
    pub grid_m: u64,
    /// Pieces along N.
    pub grid_n: u64,
    /// Slices along K. A block is cut along K or along M and N, never both.
    pub grid_k: u64,
    /// K elements in a slice; 0 with groups.
    pub slice_k: u64,
}

/// The ring of L1 slots through which one operand flows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct L1Ring {
    /// K elements in a slot.
    pub k: u64,
    /// When the slots hold all of K, a block that needs the same data as the last copies nothing.
    pub slots: u64,
    /// 1 if a slot spans all of M (or N) rather than one block.
    pub whole: u64,
    /// Slot i starts at byte `address + i % 2 * odd_offset + i / 2 * pair_stride`.
    pub address: u64,
    pub odd_offset: u64,
    pub pair_stride: u64,
}

/// Which tensors bypass L2; 1 for those that do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct L2Bypass {
    pub a: u64,
    pub b: u64,
    pub c: u64,
}

/// Blocks are cut into pieces at multiples of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Grain {
    pub rows: u64,
    pub cols: u64,
}

/// The two stages of L1 through which scales flow; all 0 if none do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct ScaleStages {
    /// K elements that a stage's MX scales cover.
    pub k: u64,
    /// Stage i starts at byte `address + i * stride`. B's MX scales follow A's.
    pub address: u64,
    pub stride: u64,
}

/// How a group list reads, and the figures by which cores share its work; all 0 if there is none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Groups {
    pub count: u64,
    /// 1 if the list holds running totals.
    pub cumulative: u64,
    /// 1 if the groups divide K, and 0 if M.
    pub along_k: u64,
    /// 1 if blocks adapt to the routing, and 0 if they are all `base_m` by `base_n`.
    pub adapts: u64,
    /// If not 0, a block may have any rows and columns that sum to at most this. A and B then share
    /// each slot of L1, and a block with a side above `base_n` takes half of `base_k`.
    pub stretch: u64,
    /// Widths are multiples of this, and pieces at least `least_cols` wide.
    pub unit: u64,
    pub least_cols: u64,
    /// If not 0, so many cores take all that GM gives, and short blocks are cut for no more.
    pub enough_cores: u64,
}

/// Everything that a kernel needs to know at run time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Tiling {
    pub layout: Layout,
    /// Blocks of the launch: cube cores, or vector cores for a kernel without the cube.
    pub cores: u64,
    /// Rows of an output block.
    pub base_m: u64,
    /// Columns of an output block.
    pub base_n: u64,
    /// K elements in one Mmad.
    pub base_k: u64,
    /// Batches that move together from GM.
    pub batch_l1: u64,
    /// Batches that share L0, and one Fixpipe.
    pub batch_l0: u64,
    /// Copies to L1 that may be in flight, 1 to 4.
    pub l1_stages: u64,
    /// Buffers in L0A and in L0B, 1 or 2.
    pub l0_stages: u64,
    /// Buffers in L0C, 1 or 2.
    pub db_l0c: u64,
    pub a: L1Ring,
    pub b: L1Ring,
    /// Where the first stage's bias starts in L1, in bytes.
    pub bias_address: u64,
    /// Bytes between the stages' biases.
    pub bias_stride: u64,
    pub order: Order,
    /// Neighbouring cores start their sums at this many different places along K.
    pub stagger: u64,
    pub split: Split,
    /// Rows that a vector core sums at a time, when K is split.
    pub reduce_rows: u64,
    pub bypass: L2Bypass,
    pub grain: Grain,
    pub scales: ScaleStages,
    pub groups: Groups,
    /// If not 0, a core's first stage of L1 arrives in two parts, and the first has so many K elements.
    pub first_k: u64,
}
