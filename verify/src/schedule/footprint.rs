//! The bytes that each instruction reads and writes.
//!
//! Footprints are exact, padding included: a copy into NZ writes whole blocks, `LoadData` moves
//! whole fractals, and `Mmad` touches every fractal of its tiles. Sizes saturate, so that absurd
//! operands give a footprint that is out of bounds and never one that wraps.

use smallvec::SmallVec;

use super::element::Element;
use super::instruction::{
    BlockCopy, Brcb, Fill, Fixpipe, Initial, Instruction, Interleave, LoadData, LoadMxScales, Mmad,
    OutLayout, PadCopy, Reduce, ToNz, Vector,
};
use super::operand::{Memory, Operand};
use super::pattern::{MAX_SPAN, Pattern};

const BLOCK: u64 = 32;
const FRACTAL: u64 = 512;
/// One row of a column block of L0C: 16 floats.
const L0C_ROW: u64 = 64;

/// What an access does to its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    /// Reads them.
    Read,
    /// Overwrites them. `SetAtomicAdd` is not seen here.
    Write,
    /// Reads and then writes them, as an accumulating `Mmad` does.
    Update,
}

/// One operand's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// The tensor, which names the memory.
    pub operand: Operand,
    /// Read or write.
    pub kind: AccessKind,
    /// Addresses in that memory. In GM, add the step's `gm_offset`.
    pub pattern: Pattern,
    /// When a cube core writes UB: which vector core of its block.
    pub sub_block: Option<u32>,
}

/// A count times a size, as a stride.
fn bytes(count: impl Into<u64>, size: u64) -> i64 {
    count.into().saturating_mul(size).min(MAX_SPAN) as i64
}

fn padded(value: impl Into<u64>, unit: u64) -> u64 {
    value.into().next_multiple_of(unit)
}

#[derive(Default)]
struct Footprint(SmallVec<[Access; 4]>);

impl Instruction {
    /// What the instruction reads, then what it writes. Empty for a no-op, a flag or a mode.
    pub fn accesses(&self) -> SmallVec<[Access; 4]> {
        let mut footprint = Footprint::default();
        match self {
            Self::Nd2Nz(params) => footprint.convert_to_nz(params, false),
            Self::Dn2Nz(params) => footprint.convert_to_nz(params, true),
            Self::DataCopy(params) => footprint.block_copy(params, 1),
            Self::LoadBias(params) => footprint.block_copy(params, params.bias_widening()),
            Self::DataCopyPad(params) => footprint.pad_copy(params),
            Self::Fill(params) => footprint.fill(params),
            Self::LoadData(params) => footprint.load_data(params),
            Self::LoadMxScales(params) => footprint.load_mx_scales(params),
            Self::Mmad(params) => footprint.mmad(params),
            Self::Fixpipe(params) => footprint.fixpipe(params),
            Self::Vector(params) => footprint.vector(params),
            Self::Brcb(params) => footprint.brcb(params),
            Self::Interleave(params) => footprint.interleave(params),
            Self::Reduce(params) => footprint.reduce(params),
            _ => {}
        }
        footprint.0
    }
}

impl BlockCopy {
    /// For `LoadBias`: bytes of bias table per source byte. Each value takes four bytes there.
    pub fn bias_widening(&self) -> u64 {
        if self.src.element.bytes() == 2 { 2 } else { 1 }
    }
}

impl LoadMxScales {
    /// Blocks from the start of the source to the first that is read.
    pub fn first_block(&self) -> u64 {
        u64::from(self.x_start_position) * u64::from(self.src_stride)
            + u64::from(self.y_start_position)
    }
}

impl PadCopy {
    /// Bytes of one run on chip, with its padding.
    pub fn on_chip_run(&self) -> u64 {
        let padding = u64::from(self.left_padding) + u64::from(self.right_padding);
        match self.compact {
            true => self.block_len.into(),
            false => padded(u64::from(self.block_len) + padding * self.src.element.bytes(), BLOCK),
        }
    }

    /// Bytes from one run to the next in the source and in the destination.
    pub fn pitches(&self) -> (i64, i64) {
        let pitch = |operand: Operand, gap: i64| match operand.memory {
            Memory::Gm(_) => gap.saturating_add(self.block_len.into()),
            _ if self.compact => self.block_len.into(),
            _ => (gap.saturating_mul(BLOCK as i64)).saturating_add(self.on_chip_run() as i64),
        };
        (pitch(self.src, self.src_stride), pitch(self.dst, self.dst_stride))
    }
}

impl Footprint {
    fn push(
        &mut self,
        kind: AccessKind,
        operand: Operand,
        skip: i64,
        run: u64,
        axes: &[(u64, i64)],
    ) {
        let start = skip.saturating_add(operand.offset.into());
        self.0.extend(Pattern::new(start, run, axes).map(|pattern| Access {
            operand,
            kind,
            pattern,
            sub_block: None,
        }));
    }

    fn read(&mut self, operand: Operand, run: u64, axes: &[(u64, i64)]) {
        self.push(AccessKind::Read, operand, 0, run, axes);
    }

    fn write(&mut self, operand: Operand, run: u64, axes: &[(u64, i64)]) {
        self.push(AccessKind::Write, operand, 0, run, axes);
    }

    fn convert_to_nz(&mut self, p: &ToNz, transposing: bool) {
        let size = p.src.element.bytes();
        let (count, rows, columns) = (p.nd_num.into(), p.n_value.into(), p.d_value.into());
        let (contiguous, strided): (u64, u64) = match transposing {
            true => (rows, columns),
            false => (columns, rows),
        };
        let source =
            [(strided, bytes(p.src_d_value, size)), (count, bytes(p.src_nd_matrix_stride, size))];
        self.read(p.src, contiguous * size, &source);
        let matrix_blocks = u64::from(p.dst_nz_matrix_stride) * size / BLOCK;
        let destination = [
            (rows, bytes(p.dst_nz_n_stride, BLOCK)),
            ((columns * size).div_ceil(BLOCK), bytes(p.dst_nz_c0_stride, BLOCK)),
            (count, bytes(matrix_blocks, BLOCK)),
        ];
        self.write(p.dst, BLOCK, &destination);
    }

    fn block_copy(&mut self, p: &BlockCopy, widening: u64) {
        let (count, run) = (p.block_count.into(), u64::from(p.block_len) * BLOCK);
        let axis = |run: u64, gap: u16| [(count, run as i64 + bytes(gap, BLOCK))];
        self.read(p.src, run, &axis(run, p.src_gap));
        self.write(p.dst, run * widening, &axis(run * widening, p.dst_gap));
    }

    fn pad_copy(&mut self, p: &PadCopy) {
        let (count, run) = (u64::from(p.block_count), u64::from(p.block_len));
        if run == 0 {
            return;
        }
        let (src_pitch, dst_pitch) = p.pitches();
        self.read(p.src, run, &[(count, src_pitch)]);
        match p.dst.memory {
            Memory::Gm(_) => self.write(p.dst, run, &[(count, dst_pitch)]),
            _ if p.compact => self.write(p.dst, padded(run * count, BLOCK), &[]),
            _ => self.write(p.dst, p.on_chip_run(), &[(count, dst_pitch)]),
        }
    }

    fn fill(&mut self, p: &Fill) {
        let blocks = u64::from(p.block_num);
        let pitch = bytes(blocks + u64::from(p.dst_gap), BLOCK);
        self.write(p.dst, blocks * BLOCK, &[(p.repeat_times.into(), pitch)]);
    }

    fn load_data(&mut self, p: &LoadData) {
        let (m_step, k_step) = (u64::from(p.m_step), u64::from(p.k_step));
        let src_pitch = i64::from(p.src_stride) * FRACTAL as i64;
        let skip = (src_pitch.saturating_mul(p.k_start_position.into()))
            .saturating_add(bytes(p.m_start_position, FRACTAL));
        let source = [(k_step, src_pitch)];
        self.push(AccessKind::Read, p.src, skip, m_step * FRACTAL, &source);
        let c0 = p.src.element.per_block();
        let (rows, column_blocks) = match p.if_transpose {
            true => (k_step * c0, (m_step * 16).div_ceil(c0)),
            false => (m_step * 16, k_step),
        };
        let destination = [(column_blocks, bytes(p.dst_stride, FRACTAL))];
        self.write(p.dst, rows * BLOCK, &destination);
    }

    fn load_mx_scales(&mut self, p: &LoadMxScales) {
        let (rows, run) = (p.x_step.into(), u64::from(p.y_step) * BLOCK);
        let skip = bytes(p.first_block(), BLOCK);
        self.push(AccessKind::Read, p.src, skip, run, &[(rows, bytes(p.src_stride, BLOCK))]);
        self.write(p.dst.mx_scales(), run, &[(rows, bytes(p.dst_stride, BLOCK))]);
    }

    fn mmad(&mut self, p: &Mmad) {
        if p.m == 0 || p.n == 0 || p.k == 0 {
            return;
        }
        let (m, n) = (padded(p.m, 16), padded(p.n, 16));
        let k_bytes = |operand: Operand| padded(operand.element.bytes_of(p.k.into()), BLOCK);
        self.read(p.a, if p.is_gemv() { 1 } else { m } * k_bytes(p.a), &[]);
        self.read(p.b, n * k_bytes(p.b), &[]);
        if p.mx {
            let scales_in_a_row = padded(p.k, 64) / 32;
            self.read(p.a.mx_scales(), m * scales_in_a_row, &[]);
            self.read(p.b.mx_scales(), n * scales_in_a_row, &[]);
        }
        let kind = match p.initial() {
            Initial::Accumulator => AccessKind::Update,
            Initial::Zero => AccessKind::Write,
            Initial::BiasTable(offset) => {
                self.read(Operand::new(Memory::Bt, offset, Element::F32), n * 4, &[]);
                AccessKind::Write
            }
        };
        self.push(kind, p.c, 0, m * n * 4, &[]);
    }

    fn fixpipe(&mut self, p: &Fixpipe) {
        let (count, m, n) = (p.nd_num.into(), u64::from(p.m_size), u64::from(p.n_size));
        let source = [
            (m, bytes(p.src_nz_c0_stride.unwrap_or(1), L0C_ROW)),
            (n.div_ceil(16), bytes(p.src_stride, L0C_ROW)),
            (count, bytes(p.src_nd_stride, L0C_ROW)),
        ];
        self.read(p.src, L0C_ROW, &source);
        if let Some(scales) = p.scales {
            self.read(scales, n * 8, &[]);
        }

        let to_ub = p.dst.memory == Memory::Ub;
        let own = u32::from(p.sub_block_id);
        let (m, n, sub_blocks) = match p.dual_dst_ctl {
            1 if to_ub => (m / 2, n, 0..2),
            2 if to_ub => (m, n / 2, 0..2),
            _ => (m, n, own..own + 1),
        };
        let width = p.nz_width();
        let (contiguous, strided) = match p.layout {
            OutLayout::Nd => (n, m),
            OutLayout::Dn => (m, n),
            OutLayout::Nz => (m * width, n.div_ceil(width)),
        };
        let size = p.dst.element.bytes();
        let destination =
            [(strided, bytes(p.dst_stride, size)), (count, bytes(p.dst_nd_stride, size))];
        for sub_block in sub_blocks {
            let first = self.0.len();
            self.write(p.dst, contiguous * size, &destination);
            if let Some(access) = self.0.get_mut(first) {
                access.sub_block = to_ub.then_some(sub_block);
            }
        }
    }

    fn vector(&mut self, p: &Vector) {
        if let Some(scalar) = p.scalar.filter(|_| p.count > 0) {
            self.read(scalar, scalar.element.bytes(), &[]);
        }
        let operands = [
            (AccessKind::Read, p.src0, 1),
            (AccessKind::Read, p.src1, 2),
            (AccessKind::Write, Some(p.dst), 0),
        ];
        for (kind, operand, index) in operands {
            let Some(operand) = operand else { continue };
            match p.repeat {
                None => self.push(kind, operand, 0, operand.element.bytes_of(p.count.into()), &[]),
                Some(repeat) => {
                    let strides = [repeat.block_strides[index], repeat.repeat_strides[index]];
                    self.repeated(kind, operand, p.count, repeat.times, strides);
                }
            }
        }
    }

    /// The first `mask` elements of each repeat.
    fn repeated(
        &mut self,
        kind: AccessKind,
        operand: Operand,
        mask: u32,
        times: u8,
        strides: [u16; 2],
    ) {
        let [block_pitch, repeat_pitch] = strides.map(|stride| bytes(stride, BLOCK));
        let (active, repeats) =
            (operand.element.bytes_of(mask.into()), (times.into(), repeat_pitch));
        let whole = active / BLOCK;
        self.push(kind, operand, 0, BLOCK, &[(whole, block_pitch), repeats]);
        self.push(kind, operand, block_pitch * whole as i64, active % BLOCK, &[repeats]);
    }

    fn interleave(&mut self, p: &Interleave) {
        let run = |operand: Operand| operand.element.bytes_of(p.count.into());
        [p.src0, p.src1].into_iter().for_each(|src| self.read(src, run(src), &[]));
        [p.dst0, p.dst1].into_iter().for_each(|dst| self.write(dst, run(dst), &[]));
    }

    fn reduce(&mut self, p: &Reduce) {
        let strides = [p.src_blk_stride, p.src_rep_stride];
        self.repeated(AccessKind::Read, p.src, p.mask, p.repeat_times, strides);
        let run = p.dst.element.bytes_of(p.results());
        self.write(p.dst, run, &[(p.repeat_times.into(), bytes(p.dst_rep_stride, run))]);
    }

    fn brcb(&mut self, p: &Brcb) {
        let repeats = u64::from(p.repeat_times);
        self.read(p.src, repeats * 8 * p.src.element.bytes(), &[]);
        let destination =
            [(8, bytes(p.dst_blk_stride, BLOCK)), (repeats, bytes(p.dst_rep_stride, BLOCK))];
        self.write(p.dst, BLOCK, &destination);
    }
}
