//! What a copy from or to GM is charged.

use crate::Chip;
use crate::schedule::{
    Access, AccessKind, Buffer, Fixpipe, Instruction, Memory, OutLayout, Pattern, Pipe,
};

/// Writes move whole blocks of this many bytes.
const WRITE_UNIT: u64 = 32;
/// Fixpipe's documented limit, which binds only for outputs of one byte.
const CONVERTED_PER_CYCLE: f64 = 64.0;

/// The least time in which Fixpipe converts its elements.
pub(super) fn converting_cycles(p: &Fixpipe) -> f64 {
    f64::from(p.nd_num) * f64::from(p.m_size) * f64::from(p.n_size) / CONVERTED_PER_CYCLE
}

/// A copy from or to GM, apart from its offset.
pub(super) struct Transfer {
    pub buffer: Buffer,
    pub pattern: Pattern,
    /// One past the pattern's last byte.
    pub end: i64,
    /// What its bytes would take in long, aligned rows.
    pub full_rate_cycles: f64,
    pub writes: bool,
    pub bypass: bool,
    pub through_ub: bool,
    strides_aligned: bool,
    /// Indexed by whether the rows start on sectors.
    charges: [Charge; 2],
    /// Only Fixpipe has them.
    stored_rows: Option<StoredRows>,
}

/// The rows that Fixpipe writes one by one, even where they follow each other without a gap.
#[derive(Clone, Copy)]
struct StoredRows {
    bytes: u64,
    /// Their starts lie multiples of this apart. It divides a sector.
    spacing: u64,
}

impl StoredRows {
    fn of(p: &Fixpipe, sector: u64) -> Option<Self> {
        let (length, rows) = match p.layout {
            OutLayout::Nd => (p.n_size, p.m_size),
            OutLayout::Dn => (p.m_size, p.n_size),
            OutLayout::Nz => return None,
        };
        let size = p.dst.element.bytes();
        let strides = [(rows, p.dst_stride), (p.nd_num, p.dst_nd_stride)];
        let taken = strides.into_iter().filter(|&(count, _)| count > 1);
        let all = taken.fold(sector, |all, (_, stride)| all | (u64::from(stride) * size));
        Some(Self { bytes: u64::from(length) * size, spacing: 1 << all.trailing_zeros() })
    }

    /// The share of them that start inside a sector and cross its end, if one starts at `address`.
    fn crossing(&self, address: u64, sector: u64) -> f64 {
        let (places, first) = (sector / self.spacing, address % self.spacing);
        let last_harmless = sector.saturating_sub(self.bytes);
        let harmless = last_harmless.checked_sub(first).map_or(0, |room| room / self.spacing + 1);
        1.0 - harmless.min(places) as f64 / places as f64
    }
}

#[derive(Clone, Copy)]
pub(super) struct Charge {
    /// At the core's own rate.
    pub port_cycles: f64,
    pub l2_bytes: f64,
    /// If all of it misses.
    pub gm_bytes: f64,
}

impl Transfer {
    /// `None` unless `access` is to GM.
    pub fn new(instruction: &Instruction, access: &Access, chip: &Chip) -> Option<Self> {
        let Memory::Gm(buffer) = access.operand.memory else { return None };
        let pattern = &access.pattern;
        let writes = access.kind != AccessKind::Read;
        let (through_ub, rate, fractal_rows) = match instruction {
            Instruction::Nd2Nz(copy) => {
                (false, chip.mte2_bytes_per_cycle, f64::from(copy.nd_num) * f64::from(copy.n_value))
            }
            Instruction::Dn2Nz(copy) => {
                (false, chip.mte2_bytes_per_cycle, f64::from(copy.nd_num) * f64::from(copy.d_value))
            }
            _ if instruction.pipe() == Pipe::Fix => (false, chip.fixpipe_bytes_per_cycle, 0.0),
            _ if writes => (true, chip.ub_write_bytes_per_cycle, 0.0),
            _ if instruction.accesses().iter().any(|it| it.operand.memory == Memory::Ub) => {
                (true, chip.ub_read_bytes_per_cycle, 0.0)
            }
            _ => (false, chip.mte2_bytes_per_cycle, 0.0),
        };
        let least_cycles = match instruction {
            Instruction::Fixpipe(fixpipe) => converting_cycles(fixpipe),
            _ => fractal_rows * chip.sector_bytes as f64 / rate,
        };
        let run = pattern.run;
        // A broadcast stride of 0 moves the same bytes several times.
        let rows = pattern.moved as f64 / run as f64;
        let pitch = pattern.axes.first().map_or(f64::INFINITY, |axis| axis.stride as f64);
        let charges = [chip.unaligned_row_bytes, 0.0].map(|misalignment| {
            let row = if writes {
                run.next_multiple_of(WRITE_UNIT) as f64
            } else {
                let sectors = run.next_multiple_of(chip.sector_bytes);
                let is_part_line = sectors > chip.sector_bytes && sectors < chip.l2_line_bytes;
                let part_line = if is_part_line { chip.part_line_bytes } else { 0.0 };
                (sectors as f64 + part_line + misalignment).max(chip.short_row_bytes)
            };
            Charge {
                port_cycles: (rows * row / rate).max(least_cycles),
                l2_bytes: rows * row,
                gm_bytes: pattern.run_count() as f64 * row.min(pitch),
            }
        });
        Some(Self {
            buffer,
            pattern: pattern.clone(),
            end: pattern.end(),
            full_rate_cycles: (pattern.moved as f64 / rate).max(if writes {
                least_cycles
            } else {
                0.0
            }),
            writes,
            bypass: access.operand.bypass_l2,
            through_ub,
            strides_aligned: pattern.axes.iter().all(|it| it.stride % chip.sector_bytes == 0),
            charges,
            stored_rows: match instruction {
                Instruction::Fixpipe(fixpipe) => StoredRows::of(fixpipe, chip.sector_bytes),
                _ => None,
            },
        })
    }

    /// What the copy is charged at this offset in its buffer.
    pub fn charge(&self, offset: i64, chip: &Chip) -> Charge {
        let address = (offset + self.pattern.start).rem_euclid(chip.sector_bytes as i64) as u64;
        let mut charge = self.charges[usize::from(self.strides_aligned && address == 0)];
        if let Some(rows) = self.stored_rows {
            let crossing = rows.crossing(address, chip.sector_bytes);
            let slowed = 1.0 + crossing * (chip.fixpipe_unaligned_factor - 1.0);
            let storing = charge.l2_bytes / chip.fixpipe_bytes_per_cycle * slowed;
            charge.port_cycles = charge.port_cycles.max(storing);
        }
        charge
    }

    /// The occupancy of the copy on an otherwise idle chip, if it is aligned and hits L2.
    pub fn own_cycles(&self) -> f64 {
        self.charges[1].port_cycles
    }
}
