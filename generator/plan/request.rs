//! What the planner is asked.

use cubesmith_verify::problem::Work;
use cubesmith_verify::{Chip, Problem};

use super::backend::backend_of;
use super::backend::contract::{Backend, Limits};
use super::pin::Pin;
use super::pins::Pins;
use super::shape::{shape_of, storage_of};
use super::target::Target;
use crate::rules::choice::Resources;
use crate::rules::layout::{Storage, stored_layout};
use crate::rules::shape::Shape;
use crate::rules::tiling::Layout;

/// One problem, with the views of it that the rules take.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub problem: &'a Problem,
    /// A routing of its groups to plan for; without one, an even split.
    pub group_rows: Option<&'a [u64]>,
    pub pins: &'a Pins,
    pub target: &'a Target,
    pub backend: &'static dyn Backend,
    pub shape: Shape,
    pub storage: Storage,
    /// What A and B take, and all the tensors together.
    pub input_bytes: [u64; 2],
    pub tensor_bytes: u64,
    /// The chip's, with no more cores than are pinned.
    pub resources: Resources,
    /// Whether the search costs many more sizes of block than it usually needs to.
    pub is_wide: bool,
}

impl<'a> Request<'a> {
    pub fn new(problem: &'a Problem, pins: &'a Pins, target: &'a Target) -> Self {
        let input_bytes = [problem.a_bytes(), problem.b_bytes()];
        Self {
            problem,
            group_rows: None,
            pins,
            target,
            backend: backend_of(target.api),
            shape: shape_of(problem),
            storage: storage_of(problem),
            input_bytes,
            tensor_bytes: input_bytes[0] + input_bytes[1] + problem.c_bytes(),
            resources: resources_of(&target.chip, pins.get(Pin::Cores)),
            is_wide: pins.limit_blocks(),
        }
    }

    pub fn work(&self) -> Work {
        Work::new(self.problem, self.group_rows).unwrap_or_else(|_| Work::even(self.problem))
    }

    pub fn stored_layout(&self) -> Layout {
        stored_layout(&self.shape, &self.storage)
    }

    /// What a back end judges a choice by.
    pub fn limits(&self) -> Limits<'_> {
        Limits { chip: &self.target.chip, resources: &self.resources }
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
