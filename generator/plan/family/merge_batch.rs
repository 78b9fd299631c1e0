//! Several batches multiplied as one matrix, of which only the diagonal is kept.

use super::definition::Definition;
use crate::plan::capacity::check_cube;
use crate::plan::cost::cube;
use crate::rules::family::MERGE_BATCH;

pub(super) const DEFINITION: Definition = Definition {
    traits: MERGE_BATCH,
    name: "merge_batch",
    check: check_cube,
    estimate: |choice, request| {
        cube::estimate(choice, request.target, |jobs| jobs.dealt_as_batch_groups())
    },
};
