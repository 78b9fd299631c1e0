//! What the planner is asked.

use cubesmith_verify::{Batch, Chip, L2State, Problem};
use serde::{Deserialize, Serialize};

use super::pins::{Pin, Pins};
use super::policy::Policy;
use crate::rules::choice::Resources;
use crate::rules::layout::{Dims, Shape};

/// The level of AscendC that kernels are written in.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Api {
    /// Explicit copies, Mmad, Fixpipe and flags
    #[default]
    Basic,
    /// The vendor's high-level Matmul object
    Matmul,
}

/// What plans are made for. Start from `Target::default()` and set fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Target {
    pub chip: Chip,
    pub policy: Policy,
    pub l2: L2State,
    pub api: Api,
}

/// One problem, with the views of it that the rules take.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Request<'a> {
    pub problem: &'a Problem,
    pub pins: &'a Pins,
    pub target: &'a Target,
    pub shape: Shape,
    /// The chip's, with no more cores than are pinned.
    pub resources: Resources,
    /// Whether the search costs many more sizes of block than it usually needs to.
    pub is_wide: bool,
}

impl<'a> Request<'a> {
    pub fn new(problem: &'a Problem, pins: &'a Pins, target: &'a Target) -> Self {
        let resources = resources_of(&target.chip, pins.get(Pin::Cores));
        Self {
            problem,
            pins,
            target,
            shape: shape_of(problem),
            resources,
            is_wide: pins.limit_blocks(),
        }
    }
}

pub(crate) fn shape_of(problem: &Problem) -> Shape {
    let dims = |batch: Batch| {
        let [d3, d2, d1, d0] = batch.padded();
        Dims { d3, d2, d1, d0 }
    };
    Shape {
        m: problem.m,
        n: problem.n,
        k: problem.k,
        batch_a: dims(problem.batch_a),
        batch_b: dims(problem.batch_b),
        dtype: problem.dtype as u64,
        in_bytes: problem.dtype.bytes(),
        out_bytes: problem.out_dtype.bytes(),
        trans_a: problem.trans_a,
        trans_b: problem.trans_b,
        bias: problem.bias,
    }
}

pub(crate) fn resources_of(chip: &Chip, most_cores: Option<u64>) -> Resources {
    let cores = chip.cube_cores.min(most_cores.unwrap_or(u64::MAX));
    Resources {
        cores,
        vector_cores: 2 * cores,
        l1: chip.l1_bytes,
        l0a: chip.l0a_bytes,
        l0b: chip.l0b_bytes,
        l0c: chip.l0c_bytes,
        bias_table: chip.bias_table_bytes,
        ub: chip.ub_bytes,
        l2: chip.l2_bytes,
    }
}
