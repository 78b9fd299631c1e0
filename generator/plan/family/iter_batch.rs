//! Groups of batches dealt to the cores, and copied to L1 whole.

use super::definition::Definition;
use crate::plan::capacity::check_cube;
use crate::plan::cost::cube;
use crate::rules::family::ITER_BATCH;

pub(super) const DEFINITION: Definition = Definition {
    traits: ITER_BATCH,
    name: "iter_batch",
    check: check_cube,
    estimate: |choice, request| {
        cube::estimate(choice, request.target, |jobs| jobs.dealt_as_batch_groups())
    },
};
