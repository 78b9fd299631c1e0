//! Names and units for the analysis's conditions. The rules do the comparing.

use serde::Serialize;

use crate::plan::branch::kind::Branch;
use crate::plan::figures::figures_of;
use crate::plan::request::Request;
use crate::rules::analysis::{plain_layout, single_matrix, vector_k};
use crate::rules::analysis_asw::{few_blocks, l2_conditions};
use crate::rules::analysis_block::full_block_choice;
use crate::rules::analysis_iter::iter_conditions;
use crate::rules::analysis_merge::{FEWEST_MERGED, merge_conditions, merged_batches};
use crate::rules::analysis_stream::{slice_count, stream_conditions};
use crate::rules::analysis_terms::{
    Condition, RELATION_ABOVE, RELATION_AT_LEAST, RELATION_AT_MOST, THOUSANDTHS,
};
use crate::rules::shape::must_stream;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Unit {
    Count,
    Bytes,
    Ratio,
}

#[derive(Serialize)]
pub(super) struct Shown {
    pub name: String,
    pub value: f64,
    pub relation: &'static str,
    pub limit: f64,
    pub unit: Unit,
    pub met: bool,
}

fn shown(name: impl Into<String>, unit: Unit, condition: Condition) -> Shown {
    let scale = if unit == Unit::Ratio { THOUSANDTHS as f64 } else { 1.0 };
    Shown {
        name: name.into(),
        value: condition.value as f64 / scale,
        relation: match condition.relation {
            RELATION_AT_LEAST => ">=",
            RELATION_AT_MOST => "<=",
            RELATION_ABOVE => ">",
            _ => "<",
        },
        limit: condition.limit as f64 / scale,
        unit,
        met: condition.met,
    }
}

/// The conditions under which the analysis enters `branch`. Merging and slicing are shown at the
/// count that it would take, or else at the least that it tries.
pub(super) fn of_branch(request: &Request, branch: Branch) -> Vec<Shown> {
    use Unit::{Bytes, Count, Ratio};
    let (shape, resources) = (&request.shape, &request.resources);
    let (figures, layout) =
        (&figures_of(&request.target.chip), &plain_layout(shape, &request.stored_layout()));
    match branch {
        Branch::Special => vec![shown("K", Count, vector_k(shape, figures))],
        _ if shape.k == 0 => Vec::new(),
        Branch::ToMatmul => vec![shown("matrices after folding", Count, single_matrix(layout))],
        Branch::MergeBatch | Branch::IterBatch if must_stream(shape) => Vec::new(),
        Branch::MergeBatch => {
            let merged = merged_batches(shape, layout, resources, figures).max(FEWEST_MERGED);
            let merge = merge_conditions(shape, layout, resources, figures, merged);
            vec![
                shown(format!("batches a core, to merge {merged}"), Count, merge.core_batches),
                shown("L0C for two merged products", Bytes, merge.product_bytes),
                shown("loads of a core", Bytes, merge.core_bytes),
                shown("largest copy", Bytes, merge.tile_bytes),
                shown("2MN/(M+N), against its share of the balance", Ratio, merge.intensity),
                shown("K that fits a stage", Count, merge.depth),
            ]
        }
        Branch::IterBatch => {
            let iter = iter_conditions(shape, layout, resources, figures);
            vec![
                shown("batches", Count, iter.batches),
                shown("share of busy cores", Ratio, iter.balance),
                shown("either form a or b: L1 for whole batches", Bytes, iter.whole_bytes),
                shown("or form c: L1 for one whole side", Bytes, iter.one_side_bytes),
                shown("or form d: blocks a batch", Count, iter.batch_blocks),
            ]
        }
        Branch::StreamK => {
            let whole = &full_block_choice(shape, layout, resources);
            let grid_k = slice_count(whole, resources, figures).max(2);
            let stream = stream_conditions(whole, resources, figures, grid_k);
            vec![
                shown("L0Cs that the output fills", Ratio, stream.parallelism),
                shown(format!("cores for {grid_k} slices"), Count, stream.cores),
                shown("K in a slice", Bytes, stream.slice_bytes),
                shown("K, against what repays the reduce", Count, stream.repaid_k),
            ]
        }
        Branch::AswReduced => {
            let whole = &full_block_choice(shape, layout, resources);
            vec![shown("full blocks", Count, few_blocks(whole, resources))]
        }
        Branch::Asw | Branch::Grouped => Vec::new(),
    }
}

/// What the analysis's plan for L2 rests on.
pub(super) fn of_l2(request: &Request) -> Vec<Shown> {
    let (shape, figures) = (&request.shape, &figures_of(&request.target.chip));
    let l2 = l2_conditions(
        shape,
        &plain_layout(shape, &request.stored_layout()),
        &request.resources,
        figures,
    );
    vec![
        shown("scenario A: inputs and output fit", Unit::Bytes, l2.all_bytes),
        shown("else B: inputs fit; else C", Unit::Bytes, l2.input_bytes),
        shown("write-bound: K", Unit::Count, l2.write_bound_k),
    ]
}
