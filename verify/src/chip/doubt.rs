//! How far the constants that are neither documented nor firmly measured may be off.

use super::constants::{Basis, CONSTANTS, Chip, Role};

/// Read off the vendor's own pipe counters, which agree on them over several kernels.
const FIRM: [&str; 4] =
    ["mmad_gap_cycles", "mmad_latency_cycles", "mte1_latency_cycles", "l1_contention"];

/// The factors between which a doubtful constant is taken to lie.
const USUAL: [f64; 2] = [0.7, 1.3];
const UNUSUAL: [(&str, [f64; 2]); 5] = [
    // From no cost to a tenth of a 256-byte row, which the rates at 128 and 512 bytes would give.
    ("part_line_bytes", [0.0, 2.0]),
    // A published decode kernel reads 1.3 TB/s, if all that it takes beyond a tiny one is reading.
    ("gm_sustained_share", [0.82, 1.0]),
    // Operators differ this much, and the published times cannot tell a late start from a slow one.
    ("cold_start_cycles", [0.3, 1.6]),
    ("cold_block_cycles", [0.0, 4.0]),
    ("scalar_miss_cycles", [0.5, 1.5]),
];

/// A constant that may be wrong.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doubt {
    /// Its key in a chip file.
    pub name: &'static str,
    /// Its value on this chip.
    pub value: f64,
    /// The least and the most that it may be instead.
    pub limits: [f64; 2],
}

impl Chip {
    /// Every timing constant that is neither documented nor firmly measured.
    #[doc(hidden)]
    pub fn doubts(&self) -> Vec<Doubt> {
        let timing = CONSTANTS.iter().filter(|it| it.role == Role::Timing);
        let doubtful = timing.filter(|it| match self.bases[it.name] {
            Basis::Documented => false,
            Basis::Measured => !FIRM.contains(&it.name),
            Basis::Assumed => true,
        });
        let doubts = doubtful.map(|it| {
            let unusual = UNUSUAL.iter().find(|(name, _)| *name == it.name);
            let (value, factors) = ((it.get)(self), unusual.map_or(USUAL, |it| it.1));
            let limits = factors.map(|factor| (value * factor).clamp(it.min, it.max));
            Doubt { name: it.name, value, limits }
        });
        doubts.collect()
    }
}
