//! A plan's tiling, for callers to read. These types stay as they are when the kernels' own grow.

use crate::kernel_tiling;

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
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BatchAxis {
    pub count: u64,
    pub stride_a: u64,
    pub stride_b: u64,
    pub stride_c: u64,
}

/// The problem as the kernel sees it, after any folding of batches into M.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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
    /// The innermost axis. Unused axes are the outer ones, and have a count of 1.
    pub axis0: BatchAxis,
    pub axis1: BatchAxis,
    pub axis2: BatchAxis,
    pub axis3: BatchAxis,
}

/// The order of the output blocks, and how they are dealt to the cores.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Split {
    /// How many blocks are cut.
    pub blocks: u64,
    /// Pieces along M.
    pub grid_m: u64,
    /// Pieces along N.
    pub grid_n: u64,
    /// Slices along K. A block is cut along K or along M and N, never both.
    pub grid_k: u64,
    /// K elements in a slice.
    pub slice_k: u64,
}

/// The ring of L1 slots through which one operand flows.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct L2Bypass {
    pub a: u64,
    pub b: u64,
    pub c: u64,
}

/// How a launch divides its work.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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
}

/// Gives each struct an `of`, which copies these fields from the kernel's struct of the same name.
macro_rules! copied {
    ($($name:ident { $($number:ident)*; $($part:ident: $kind:ident)* })*) => {$(
        impl $name {
            pub(crate) fn of(kernel: &kernel_tiling::$name) -> Self {
                Self { $($number: kernel.$number as u64,)* $($part: $kind::of(&kernel.$part),)* }
            }
        }
    )*};
}

copied! {
    BatchAxis { count stride_a stride_b stride_c; }
    Layout { m n k pitch_a pitch_b pitch_c batches; axis0: BatchAxis axis1: BatchAxis axis2: BatchAxis axis3: BatchAxis }
    Order { swizzle rows cols deal; }
    Split { blocks grid_m grid_n grid_k slice_k; }
    L1Ring { k slots whole address odd_offset pair_stride; }
    L2Bypass { a b c; }
    Tiling {
        cores base_m base_n base_k batch_l1 batch_l0 l1_stages l0_stages db_l0c bias_address bias_stride
        stagger reduce_rows;
        layout: Layout a: L1Ring b: L1Ring order: Order split: Split bypass: L2Bypass
    }
}
