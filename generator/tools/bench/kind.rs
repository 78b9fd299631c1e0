//! Kinds of shape. A problem may be of several, or of none.

use cubesmith_verify::{Problem, bound_us};
use serde::Serialize;
use strum::VariantArray;

use crate::plan::Target;
use crate::rules::arith::FRACTAL;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Kind {
    /// Bound by the cube, and over 1e11 FLOP.
    Large,
    /// M of at most 16.
    Decode,
    /// Several matrices of at most 256 by 256.
    SmallBatched,
    /// K of at least 8192, and at least four times M and N.
    HugeK,
    /// A size above 16 that is no multiple of 16.
    Ragged,
    /// The bound is that of writing the output.
    WriteBound,
    /// A matrix of A or of B serves several of C.
    Broadcast,
    NoBroadcast,
}

/// Whether a matrix of A or of B serves several of C.
pub(super) fn broadcasts(problem: &Problem) -> bool {
    problem.batch_a.count().min(problem.batch_b.count()) < problem.batch().count()
}

impl Kind {
    pub fn of(problem: &Problem, target: &Target) -> Vec<Self> {
        Self::VARIANTS.iter().copied().filter(|kind| kind.includes(problem, target)).collect()
    }

    fn includes(self, problem: &Problem, target: &Target) -> bool {
        let Problem { m, n, k, .. } = *problem;
        // Without the first read's latency, which a problem with nothing to read would not pay.
        let mut chip = target.chip.clone();
        (chip.read_latency_cycles, chip.gm_latency_cycles) = (0.0, 0.0);
        let chip = &chip;
        let is_the_bound = |us: f64| us >= 0.999 * bound_us(problem, chip, target.l2);
        match self {
            Self::Large => {
                let mut faster = chip.clone();
                faster.fp16_macs_per_cycle *= 2.0;
                faster.hf32_macs_per_cycle *= 2.0;
                faster.fp32_macs_per_cycle *= 2.0;
                problem.flop() > 1e11 && !is_the_bound(bound_us(problem, &faster, target.l2))
            }
            Self::Broadcast => broadcasts(problem),
            Self::NoBroadcast => !broadcasts(problem),
            Self::Decode => m <= FRACTAL,
            Self::SmallBatched => problem.batch().count() > 1 && m.max(n) <= 256,
            Self::HugeK => k >= 8192 && k >= 4 * m.max(n),
            Self::Ragged => {
                [m, n, k].iter().any(|size| *size > FRACTAL && !size.is_multiple_of(FRACTAL))
            }
            Self::WriteBound => {
                let mut only_output = *problem;
                (only_output.k, only_output.bias) = (0, false);
                is_the_bound(bound_us(&only_output, chip, target.l2))
            }
        }
    }
}
