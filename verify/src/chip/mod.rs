//! The chip that a kernel is planned for and timed on.

mod constants;
mod doubt;
mod error;
mod file;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use constants::{Basis, Chip};
use constants::{CONSTANTS, Role};
pub use error::ChipError;
pub use file::toml_cause;

use crate::problem::{CubeRate, Dtype};

/// What L2 holds at launch. Only a warm launch, which repeats the one before it, finds its code and
/// its arguments cached.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum L2State {
    /// Nothing: the inputs start in GM.
    #[default]
    Cold,
    /// The inputs, as far as they fit.
    Warm,
    /// Another kernel's output, which must be written back to make room.
    Dirty,
}

/// A rate, latency or share that the simulator reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimingConstant {
    /// Its key in a chip file.
    pub name: &'static str,
    /// Its value on this chip.
    pub value: f64,
    /// What that value rests on.
    pub basis: Basis,
    /// The values that a chip file may give it.
    pub range: RangeInclusive<f64>,
}

impl Default for Chip {
    /// The 950PR with 32 cube cores.
    fn default() -> Self {
        file::base().clone()
    }
}

impl Chip {
    /// Loads a built-in chip by name, or else a chip file by path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, ChipError> {
        file::load(name_or_path.as_ref())
    }

    /// A built-in chip by its own name or the vendor's, such as `Ascend950PR_9589`.
    pub fn built_in(name: &str) -> Option<Self> {
        file::load_built_in(name)
    }

    /// The names of the built-in chips.
    pub fn built_in_names() -> Vec<&'static str> {
        file::built_in_names()
    }

    /// A chip file that sets every constant.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a chip is a name and tables of numbers")
    }

    /// Cycles in a microsecond.
    pub fn cycles_per_us(&self) -> f64 {
        self.clock_ghz * 1e3
    }

    /// Vector cores on the chip.
    pub fn vector_cores(&self) -> u64 {
        self.cube_cores * 2
    }

    /// One cube core's multiply-adds a cycle on operands of this type; 0 if it takes none.
    pub fn macs_per_cycle(&self, dtype: Dtype) -> f64 {
        dtype.facts().cube.map_or(0.0, |(rate, _)| match rate {
            CubeRate::TimesFp16(times) => f64::from(times) * self.fp16_macs_per_cycle,
            CubeRate::Hf32 => self.hf32_macs_per_cycle,
            CubeRate::Fp32 => self.fp32_macs_per_cycle,
        })
    }

    /// GM bandwidth in bytes a cycle, for all cores together.
    pub fn gm_bytes_per_cycle(&self) -> f64 {
        self.gm_tbps * 1e3 / self.clock_ghz
    }

    /// What GM keeps up of that, which is what the timing model grants.
    #[doc(hidden)]
    pub fn sustained_gm_bytes_per_cycle(&self) -> f64 {
        self.gm_bytes_per_cycle() * self.gm_sustained_share
    }

    /// L2 bandwidth in bytes a cycle, for all cores together.
    pub fn l2_bytes_per_cycle(&self) -> f64 {
        self.l2_tbps * 1e3 / self.clock_ghz
    }

    /// The constants that a fit or a sensitivity study may move.
    #[doc(hidden)]
    pub fn timing_constants(&self) -> Vec<TimingConstant> {
        let timing = CONSTANTS.iter().filter(|c| c.role == Role::Timing);
        timing
            .map(|constant| TimingConstant {
                name: constant.name,
                value: (constant.get)(self),
                basis: self.bases[constant.name],
                range: constant.min..=constant.max,
            })
            .collect()
    }

    /// This chip with every assumed timing constant multiplied by `factor`, within its range.
    #[doc(hidden)]
    pub fn with_assumed_scaled(&self, factor: f64) -> Self {
        let mut scaled = self.clone();
        for constant in CONSTANTS {
            if constant.role == Role::Timing && self.bases[constant.name] == Basis::Assumed {
                let value = (constant.get)(self) * factor;
                (constant.set)(&mut scaled, value.clamp(constant.min, constant.max));
            }
        }
        scaled
    }
}
