//! Batches dealt to the cores one by one, and streamed along K.

use super::definition::Definition;
use crate::plan::capacity::check_cube;
use crate::plan::cost::cube;
use crate::plan::cost::job::{Deal, Jobs};
use crate::rules::family::ITER_BATCH_STREAMED;
use crate::rules::order::blocks_per_batch;

pub(super) const DEFINITION: Definition = Definition {
    traits: ITER_BATCH_STREAMED,
    name: "iter_batch_streamed",
    check: check_cube,
    estimate: |choice, request| cube::estimate(choice, request.target, deal),
};

fn deal(jobs: &Jobs) -> Deal {
    let tiling = &jobs.choice.tiling;
    let (cores, batches, blocks) = (tiling.cores, tiling.layout.batches, blocks_per_batch(tiling));
    Deal {
        job: jobs.block(jobs.fullness),
        most: (batches.div_ceil(cores) * blocks) as f64,
        all: (batches * blocks) as f64,
        together: if batches.is_multiple_of(cores) { 1.0 } else { blocks as f64 },
    }
}
