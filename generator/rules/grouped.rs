//! The tiling of a grouped problem. The host knows only the capacity, so it sets the largest block
//! and the figures by which the device then shares the work.

use super::analysis_block::full_block_choice;
use super::analysis_terms::{Figures, THOUSANDTHS, balance_point};
use super::arith::{ceil_div, max, min};
use super::choice::{BRANCH_GROUPED, Choice, Resources};
use super::family::GROUPED;
use super::memory::placed_in_l1;
use super::shape::{Shape, elements_in, grain_n, halves, input_bytes};
use super::tiling::{DEAL_RUNS, Groups, Layout};

/// Units that are copied along their rows make rows of a whole sector.
const SECTOR_BYTES_IN_UNIT: u64 = 128;
/// Other units are this wide, so that the Mmad of even one is worth its instructions.
const LEAST_UNIT: u64 = 32;

/// Makes `choice`, an asw choice on the stored layout, the grouped kernel's.
pub fn with_groups(choice: &Choice, resources: &Resources, figures: &Figures) -> Choice {
    let shape = choice.shape;
    let mut grouped = *choice;
    grouped.branch = BRANCH_GROUPED;
    grouped.family = GROUPED;
    grouped.tiling.cores = resources.cores;
    grouped.tiling.order.deal = DEAL_RUNS;
    let in_sector = halves(&shape) * elements_in(&shape, SECTOR_BYTES_IN_UNIT);
    let wanted =
        if shape.trans_b || shape.nz_b { max(grain_n(&shape), LEAST_UNIT) } else { in_sector };
    let unit = min(wanted, choice.tiling.base_n);
    let units = ceil_div(shape.n, unit);
    let weights = input_bytes(&shape, shape.n * shape.k) / (if shape.widens_b { 2 } else { 1 });
    let mut groups = Groups {
        count: shape.groups,
        cumulative: if shape.cumulative { 1 } else { 0 },
        along_k: 0,
        unit,
        band: ceil_div(units, min(units, ceil_div(weights, resources.l2 / 2))),
        // Half the height at which the cubes and GM take the same time: the cores that wait for
        // their weights have the share of those that do not.
        least_rows: balance_point(&shape, figures) / THOUSANDTHS / 4,
        row_bytes: input_bytes(&shape, shape.k) + shape.n * shape.out_bytes,
        weight_bytes: weights,
        round_bytes: resources.l2 * 3 / 4,
    };
    if shape.groups_along_k {
        groups.along_k = 1;
        groups.band = units;
        groups.row_bytes = input_bytes(&shape, shape.m + shape.n);
        groups.weight_bytes = shape.m * shape.n * shape.out_bytes;
    } else {
        grouped.tiling.layout.batches = 1;
    }
    grouped.tiling.groups = groups;
    grouped
}

/// Full blocks, which serve any routing.
pub fn full_grouped_choice(
    shape: &Shape,
    stored: &Layout,
    resources: &Resources,
    figures: &Figures,
) -> Choice {
    let mut choice = with_groups(&full_block_choice(shape, stored, resources), resources, figures);
    let all_bytes = shape.groups * choice.tiling.groups.weight_bytes;
    if !shape.groups_along_k && all_bytes > resources.l2 {
        choice.tiling.bypass.b = 1;
    }
    placed_in_l1(&choice, resources)
}
