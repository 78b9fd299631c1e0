//! What a copy from or to GM is charged.

use crate::Chip;
use crate::schedule::{Access, AccessKind, Buffer, Fixpipe, Instruction, Memory, Pattern, Pipe};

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
    pub strides_aligned: bool,
    /// Indexed by whether the rows start on sectors.
    pub charges: [Charge; 2],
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
                let sectors = run.next_multiple_of(chip.sector_bytes) as f64;
                (sectors + misalignment).max(chip.short_row_bytes)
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
        })
    }

    /// The occupancy of the copy on an otherwise idle chip, if it is aligned and hits L2.
    pub fn own_cycles(&self) -> f64 {
        self.charges[1].port_cycles
    }
}
