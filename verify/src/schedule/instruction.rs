//! The instructions, with the fields, types and units of the AscendC calls that issue them.

use std::fmt;

use strum::{Display, EnumString};

use super::element::{Element, Round};
use super::field::{Words, instructions, plain_fields, write_field};
use super::operand::{Memory, Operand, Pipe};
use super::quant::Quant;
use super::vector_op::{Repeat, VectorOp};

instructions! {
    /// One AscendC call. A "block" is 32 bytes and a "fractal" 512.
    pub enum Instruction {
        /// `DataCopy` with `Nd2NzParams`: GM rows to NZ in L1.
        Nd2Nz(ToNz),
        /// `DataCopy` with `Dn2NzParams`: the same, but element (r, c) is read at `c * src_d_value + r`.
        Dn2Nz(ToNz),
        /// `DataCopy` of whole blocks, to anywhere but the bias table.
        DataCopy(BlockCopy),
        /// `DataCopy` from L1 to the bias table. A 2-byte source is widened if `dst` is `f32`.
        LoadBias(BlockCopy),
        /// `DataCopyPad`: runs of bytes between GM and UB, or from GM to L1.
        DataCopyPad(PadCopy),
        /// `Fill` or `InitConstValue` on L1.
        Fill(Fill),
        /// `LoadData` with `LoadData2DParamsV2`: fractals from L1 to L0A or L0B.
        LoadData(LoadData),
        /// The second half of a `LoadData` with `LoadData2DMxParams`: its scales.
        LoadMxScales(LoadMxScales),
        /// `Mmad` or `MmadMx`.
        Mmad(Mmad),
        /// `Fixpipe`, or `DataCopy` from L0C.
        Fixpipe(Fixpipe),
        /// `SetFixPipeConfig(_, true)`: clears every UnitFlag bit, in order on the FIX pipe.
        ClearUnitFlags(NoFields),
        /// Element-wise vector arithmetic.
        Vector(Vector),
        /// `Brcb`: each repeat spreads 8 source elements over 8 blocks, one element a block.
        Brcb(Brcb),
        /// `Interleave` or `DeInterleave`.
        Interleave(Interleave),
        /// `ReduceDataBlock` or `ReduceRepeat`, for values alone.
        Reduce(Reduce),
        /// `SetFlag`, queued on `from`.
        SetFlag(Flag),
        /// `WaitFlag`, queued on `to`.
        WaitFlag(Flag),
        /// `PipeBarrier`.
        PipeBarrier(Barrier),
        /// `Mutex::Lock`: holds `pipe` until the lock issued before this one has been released.
        Lock(Mutex),
        /// `Mutex::Unlock`: releases once earlier work on `pipe` is complete.
        Unlock(Mutex),
        /// `CrossCoreSetFlag`.
        CrossCoreSetFlag(CrossCoreFlag),
        /// `CrossCoreWaitFlag`.
        CrossCoreWaitFlag(CrossCoreFlag),
        /// `SyncAll`.
        SyncAll(SyncAll),
        /// `InitSocState`: atomics, HF32, its rounding and row-major `Mmad` order all go off.
        InitSocState(NoFields),
        /// `SetHF32Mode`.
        SetHf32(Switch),
        /// `SetHF32TransMode`: on is CTRL bit 47, ties away from zero; off is ties to even.
        SetHf32TiesAway(Switch),
        /// `SetMMRowMajor` (on) or `SetMMColumnMajor`.
        SetMmadRowMajor(Switch),
        /// CTRL bit 48: on propagates Inf and NaN; off saturates.
        SetInfNan(Switch),
        /// Another single bit of CTRL.
        SetControlBit(ControlBit),
        /// `SetAtomicAdd`, or `DisableDmaAtomic`.
        SetAtomicAdd(Atomic),
    }

    /// An instruction without operands.
    pub struct NoFields {}

    /// `Nd2NzParams` or `Dn2NzParams`.
    pub struct ToNz {
        dst: Operand,
        src: Operand,
        nd_num: u16,
        n_value: u16,
        d_value: u32,
        /// Elements.
        src_nd_matrix_stride: u64,
        /// Elements.
        src_d_value: u64,
        /// Blocks.
        dst_nz_c0_stride: u16,
        /// Blocks.
        dst_nz_n_stride: u16,
        /// Elements.
        dst_nz_matrix_stride: u32,
    }

    /// `DataCopyParams`. Lengths and gaps are in blocks, GM's too.
    pub struct BlockCopy {
        dst: Operand,
        src: Operand,
        block_count: u16,
        block_len: u16,
        src_gap: u16,
        dst_gap: u16,
    }

    /// `DataCopyExtParams` and `DataCopyPadExtParams`.
    pub struct PadCopy {
        dst: Operand,
        src: Operand,
        block_count: u16,
        /// Bytes.
        block_len: u32,
        /// A gap: bytes in GM, blocks on chip.
        src_stride: i64,
        /// A gap: bytes in GM, blocks on chip.
        dst_stride: i64,
        /// `PaddingMode::Compact`: the runs are packed on chip, and only the last is padded.
        compact: bool,
        /// Whether padding is set to `padding_bits`; otherwise it holds garbage.
        is_pad: bool,
        /// Elements.
        left_padding: u8,
        /// Elements.
        right_padding: u8,
        padding_bits: u64,
    }

    /// `InitConstValueParams`.
    pub struct Fill {
        dst: Operand,
        repeat_times: u16,
        block_num: u16,
        /// Blocks.
        dst_gap: u16,
        /// One element of `dst`.
        value_bits: u64,
    }

    /// `LoadData2DParamsV2`. "m" is source rows, in 16s, and "k" source columns, in blocks.
    pub struct LoadData {
        dst: Operand,
        src: Operand,
        m_start_position: u32,
        k_start_position: u32,
        m_step: u16,
        k_step: u16,
        /// Fractals.
        src_stride: i32,
        /// Fractals.
        dst_stride: u16,
        if_transpose: bool,
        /// Issued with `LoadData3DParamsV2`, which can transpose half a square of 4-byte elements.
        is_3d: bool,
    }

    /// `LoadData2DMxParams`. A block holds two scales each of 16 rows. "x" counts such rows of
    /// blocks, and "y" and the strides count blocks.
    pub struct LoadMxScales {
        /// The data in L0A or L0B that the scales belong to.
        dst: Operand,
        src: Operand,
        x_start_position: u16,
        y_start_position: u16,
        x_step: u8,
        y_step: u8,
        src_stride: u16,
        dst_stride: u16,
    }

    /// `MmadParams`.
    pub struct Mmad {
        c: Operand,
        a: Operand,
        b: Operand,
        /// The tensor of the five-argument form.
        bias: Option<Operand>,
        m: u16,
        n: u16,
        k: u16,
        unit_flag: u8,
        cmatrix_init_val: bool,
        cmatrix_source: bool,
        disable_gemv: bool,
        is_bias: bool,
        k_direction_align: bool,
        /// Whether each 32 elements of K have a scale, in A and in B.
        mx: bool,
    }

    /// `FixpipeParamsArch3510`, to which the other copy-out structs reduce.
    pub struct Fixpipe {
        /// In GM, in L1, or in the UB of a vector core of the same block.
        dst: Operand,
        src: Operand,
        layout: OutLayout,
        n_size: u16,
        m_size: u16,
        /// Rows of 64 bytes between column blocks.
        src_stride: u16,
        /// Elements between rows (ND), columns (DN) or column blocks (NZ).
        dst_stride: u32,
        quant_pre: Quant,
        /// For a conversion with one scale: its word.
        deq_scalar: Option<u64>,
        /// For a conversion with a word for each column: where they are in FB.
        scales: Option<Operand>,
        relu_en: bool,
        unit_flag: u8,
        /// 1 for NZ.
        nd_num: u16,
        /// Rows of 64 bytes.
        src_nd_stride: u16,
        /// Elements.
        dst_nd_stride: u32,
        /// DN only: rows of 64 bytes between source rows.
        src_nz_c0_stride: Option<u16>,
        /// UB only: 0 writes to `sub_block_id`; 1 halves the rows, 2 the columns, over both.
        dual_dst_ctl: u8,
        sub_block_id: bool,
        /// NZ only: `f32` column blocks are 8 wide, not 16.
        is_channel_split: bool,
    }

    /// `dst = op(src0, src1)` over `repeats` repeats of `count` elements.
    pub struct Vector {
        op: VectorOp,
        dst: Operand,
        /// Absent for `Duplicate`.
        src0: Option<Operand>,
        /// Present for operations on two tensors.
        src1: Option<Operand>,
        /// For `Duplicate` and operations with a scalar: one element of `dst`.
        scalar_bits: Option<u64>,
        /// In its place: one element in UB.
        scalar: Option<Operand>,
        /// For `Cast`.
        round: Option<Round>,
        /// The count, or in the repeat form the mask: how many leading elements of each repeat.
        count: u32,
        /// Absent in the count form, whose operands are contiguous.
        repeat: Option<Repeat>,
    }

    /// `BrcbRepeatParams`. Strides are in blocks; the source is contiguous.
    pub struct Brcb {
        dst: Operand,
        src: Operand,
        repeat_times: u8,
        dst_blk_stride: u16,
        dst_rep_stride: u16,
    }

    /// Each tensor has `count` elements. The destinations, end to end, get the sources' in turn.
    pub struct Interleave {
        dst0: Operand,
        dst1: Operand,
        src0: Operand,
        src1: Operand,
        count: u32,
        /// `DeInterleave`: the elements of the sources, end to end, go to the destinations in turn.
        inverse: bool,
    }

    /// One result for each repeat, or for each of its 8 blocks.
    pub struct Reduce {
        op: VectorOp,
        dst: Operand,
        src: Operand,
        by_block: bool,
        /// How many leading elements of each repeat take part.
        mask: u32,
        repeat_times: u8,
        /// In the results of one repeat.
        dst_rep_stride: u16,
        /// Blocks.
        src_blk_stride: u16,
        /// Blocks.
        src_rep_stride: u16,
    }

    /// A `HardEvent` and its id.
    pub struct Flag {
        from: Pipe,
        to: Pipe,
        id: i32,
        /// Whether a `TPipe` handed the id out.
        pooled: bool,
    }

    /// The pipe of a barrier.
    pub struct Barrier {
        /// `None` is `PIPE_ALL`.
        pipe: Option<Pipe>,
    }

    /// A mutex, on one pipe.
    pub struct Mutex {
        pipe: Pipe,
        id: u8,
        /// The pair holds up no work on `pipe`, only the next lock that blocks.
        non_blocking: bool,
    }

    /// A counter shared between cores.
    pub struct CrossCoreFlag {
        mode: u8,
        pipe: Pipe,
        id: u16,
    }

    /// Who takes part in `SyncAll`.
    pub struct SyncAll {
        aiv_only: bool,
    }

    /// A mode that stays until it is set again.
    pub struct Switch {
        on: bool,
    }

    /// A bit of the CTRL register.
    pub struct ControlBit {
        bit: u8,
        on: bool,
    }

    /// The mode of later writes to GM.
    pub struct Atomic {
        /// The type that they add in; `None` for plain writes.
        element: Option<Element>,
    }
}

/// The layout that `Fixpipe` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum OutLayout {
    /// Row-major.
    Nd,
    /// Column blocks, as in L0C.
    Nz,
    /// Column-major.
    Dn,
}

plain_fields!(OutLayout, Quant, VectorOp, Round, Repeat);

/// Where an `Mmad` takes the values that it adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initial {
    /// Zero.
    Zero,
    /// What the L0C tile holds.
    Accumulator,
    /// `n` floats at this byte address of the bias table, the same for every row.
    BiasTable(u32),
}

impl Mmad {
    /// Resolves the flags: `cmatrixInitVal` wins over a bias, and the obsolete `isBias` cancels it.
    pub fn initial(&self) -> Initial {
        match self.bias {
            _ if self.cmatrix_init_val && !self.is_bias => Initial::Zero,
            Some(bias) if bias.memory == Memory::Bt => Initial::BiasTable(bias.offset),
            None if self.cmatrix_source => Initial::BiasTable(0),
            _ => Initial::Accumulator,
        }
    }

    /// Whether A is read as `k` consecutive elements and not as fractals.
    pub fn is_gemv(&self) -> bool {
        self.m == 1 && !self.disable_gemv
    }
}

impl Fixpipe {
    /// The columns in a column block of NZ output. Those of 1-byte elements are merged in pairs.
    pub fn nz_width(&self) -> u64 {
        if self.is_channel_split { 8 } else { self.dst.element.per_block().max(16) }
    }
}

impl Reduce {
    /// The elements that one repeat writes.
    pub fn results(&self) -> u64 {
        if self.by_block { 8 } else { 1 }
    }
}

impl Instruction {
    /// The queue that the instruction enters. Modes, `SyncAll` and `PIPE_ALL` are on [`Pipe::S`].
    pub fn pipe(&self) -> Pipe {
        let copy = |dst: Operand, src: Operand| match (src.memory, dst.memory) {
            (Memory::Gm(_), _) => Pipe::Mte2,
            (Memory::Ub, Memory::Ub) => Pipe::V,
            (Memory::Ub, _) | (Memory::L1, Memory::Gm(_)) => Pipe::Mte3,
            (Memory::L0C, _) | (_, Memory::Fb) => Pipe::Fix,
            _ => Pipe::Mte1,
        };
        match self {
            Self::Nd2Nz(_) | Self::Dn2Nz(_) | Self::Fill(_) => Pipe::Mte2,
            Self::DataCopy(params) => copy(params.dst, params.src),
            Self::DataCopyPad(params) => copy(params.dst, params.src),
            Self::LoadBias(_) | Self::LoadData(_) | Self::LoadMxScales(_) => Pipe::Mte1,
            Self::Mmad(_) => Pipe::M,
            Self::Fixpipe(_) | Self::ClearUnitFlags(_) => Pipe::Fix,
            Self::Vector(_) | Self::Brcb(_) | Self::Interleave(_) | Self::Reduce(_) => Pipe::V,
            Self::SetFlag(flag) => flag.from,
            Self::WaitFlag(flag) => flag.to,
            Self::PipeBarrier(barrier) => barrier.pipe.unwrap_or(Pipe::S),
            Self::Lock(mutex) | Self::Unlock(mutex) => mutex.pipe,
            Self::CrossCoreSetFlag(flag) | Self::CrossCoreWaitFlag(flag) => flag.pipe,
            Self::SyncAll(_)
            | Self::InitSocState(_)
            | Self::SetHf32(_)
            | Self::SetHf32TiesAway(_)
            | Self::SetMmadRowMajor(_)
            | Self::SetInfNan(_)
            | Self::SetControlBit(_)
            | Self::SetAtomicAdd(_) => Pipe::S,
        }
    }

    /// The name and fields as a listing has them, with the GM operand at `gm_offset`.
    pub fn display(&self, gm_offset: i64) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            f.write_str(self.name())?;
            self.write_fields(f, gm_offset)
        })
    }

    /// Reads what [`Self::display`] wrote: the instruction, and its GM offset or 0.
    pub(crate) fn parse(text: &str) -> Result<(Self, i64), String> {
        let mut words = text.split_whitespace();
        let name = words.next().ok_or("expected an instruction")?;
        let mut words = Words::new(words)?;
        let instruction = Self::read_fields(name, &mut words)?;
        words.finish()?;
        Ok((instruction, words.gm_offset.unwrap_or(0)))
    }
}
