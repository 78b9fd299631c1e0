//! Completes a skeleton: buffer depths, block order, the form of L0C and cache hints.

use cubesmith_verify::L2State;

use super::knobs::{Hold, Knobs, Walk};
use crate::plan::capacity::FIELD_LIMIT;
use crate::plan::cost::block::l0c_stall;
use crate::plan::cost::copy::Source;
use crate::plan::cost::operand::reads_once;
use crate::plan::family;
use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::arith::round_down;
use crate::rules::choice::{Choice, window_rows};
use crate::rules::grouped::{STARTS_IN_A_STRIP, copies_b_by_rows, with_groups};
use crate::rules::memory::{
    LEAST_SCALE_DEPTH, deepest_scales, l0c_bytes, l1_bytes, longest_k, mmad_cols, mmad_rows,
    placed_in_l1, scale_depth, scale_stage_bytes, stacked_products,
};
use crate::rules::order::block_count;
use crate::rules::search::{STARTS_ALONG_K, USUAL_STAGE_BYTES};
use crate::rules::shape::{
    ACCUMULATOR_BYTES, elements_in, fixed_depth, grain_k, input_bytes, padded_k, routed,
};
use crate::rules::tiling::{
    DEAL_RUNS, DEAL_TURNS, L2Bypass, Order, SWIZZLE_DIAGONAL, SWIZZLE_NONE, SWIZZLE_WINDOW,
};

const MOST_L1_STAGES: u64 = 4;
/// Shorter rows than this are known to be copied at much less than the full rate.
const SHORTEST_ROW_BYTES: u64 = 256;
/// A core also copies A, and waits between stages, so it takes this many times the cores to keep GM busy.
const SATURATION_MARGIN: f64 = 1.6;

pub(super) fn complete(
    request: &Request,
    skeleton: &Choice,
    knobs: &Knobs,
) -> Result<Choice, Rejection> {
    let (mut choice, is_pinned) = (*skeleton, !request.pins.is_empty());
    if choice.family.reads_groups {
        set_groups(request, &mut choice);
    }
    if choice.family.on_cube {
        let through_ub = request.pins.get(Pin::OutPath).map_or(knobs.through_ub, |path| path == 1);
        choice.shape = routed(&choice.shape, through_ub);
        choice.tiling.first_k = request.pins.get(Pin::KL1First).unwrap_or(0);
        set_depths(request, &mut choice, knobs);
        set_stages(request, &mut choice, knobs);
        set_order(request, &mut choice, knobs);
        // Pins can overflow the costs that decide the rest, and only a choice that fits is adapted.
        if is_pinned || request.backend.adapts() {
            (choice.unit_flag, choice.tiling.db_l0c) = (false, 1);
            family::check(&choice, &request.resources)?;
        }
        set_l0c_form(request, &mut choice, knobs);
        set_hints(request, &mut choice, knobs);
        choice = placed_in_l1(&choice, &request.resources);
        request.backend.can_follow(&choice, request.pins)?;
        request.backend.adapt(&mut choice, &request.resources);
        request.backend.check(&choice, &request.limits())?;
    }
    if is_pinned {
        request.pins.admit(&choice)?;
    }
    family::check(&choice, &request.resources)?;
    Ok(choice)
}

/// Starts afresh, since other depths may have left blocks no room to stretch. Where GM sets the pace,
/// wide pieces on enough cores beat narrow ones on all; fp32 waits for the cube instead.
fn set_groups(request: &Request, choice: &mut Choice) {
    *choice = with_groups(choice, &request.resources);
    let (chip, shape) = (&request.target.chip, &choice.shape);
    let saturating = chip.sustained_gm_bytes_per_cycle() / chip.mte2_bytes_per_cycle;
    let enough = (SATURATION_MARGIN * saturating).ceil() as u64;
    let waits_for_gm = request.target.l2 != L2State::Warm && shape.in_bits <= 16;
    if waits_for_gm && copies_b_by_rows(shape) && enough < choice.tiling.cores {
        choice.tiling.groups.enough_cores = enough;
    }
}

fn previous_power_of_two(value: u64) -> u64 {
    1 << value.max(1).ilog2()
}

/// K elements in an Mmad and in an L1 slot.
fn set_depths(request: &Request, choice: &mut Choice, knobs: &Knobs) {
    let (pins, resources, shape) = (request.pins, &request.resources, choice.shape);
    let fixed_base_k = pins.get(Pin::BaseK).or(shape.one_order.then(|| fixed_depth(&shape)));
    let k = longest_k(choice);
    let (rows, cols) = (mmad_rows(choice), mmad_cols(choice));
    let is_resident = choice.family.holds_batches;
    let (stacked, grain) = (stacked_products(choice), grain_k(&shape));
    let tiling = &mut choice.tiling;

    let in_l0 =
        (resources.l0a / rows.max(tiling.base_m)).min(resources.l0b / cols.max(tiling.base_n));
    let in_l0 = elements_in(&shape, in_l0) / stacked;
    let bias_fits_twice = !shape.bias || 2 * cols * ACCUMULATOR_BYTES <= resources.bias_table;
    let fits_twice = bias_fits_twice && 2 * fixed_base_k.unwrap_or(grain) <= in_l0;
    tiling.l0_stages = pins.get(Pin::L0Stages).unwrap_or(1 + u64::from(fits_twice));

    let usual = if is_resident {
        k
    } else {
        let bytes_per_k = input_bytes(&shape, rows + cols);
        let has_k_rows = !shape.trans_a || shape.trans_b;
        let line = elements_in(&shape, request.target.chip.l2_line_bytes).next_power_of_two();
        // Only whole lines are known to be copied at the full rate.
        let least = match has_k_rows {
            true if MOST_L1_STAGES * line * bytes_per_k <= resources.l1 => line,
            true => elements_in(&shape, SHORTEST_ROW_BYTES),
            false => grain,
        };
        let depth = (USUAL_STAGE_BYTES / bytes_per_k).next_power_of_two().max(least);
        let depth = depth.min(k.next_power_of_two());
        let depth = if knobs.deeper >= 0 { depth << knobs.deeper } else { depth >> -knobs.deeper };
        let bias = u64::from(shape.bias) * cols * shape.bias_bytes
            + scale_stage_bytes(&shape, rows, cols, k.min(LEAST_SCALE_DEPTH));
        let stage_bytes = resources.l1 / pins.get(Pin::L1Stages).unwrap_or(2);
        let depth =
            depth.min(previous_power_of_two(stage_bytes.saturating_sub(bias) / bytes_per_k));
        let unit = fixed_base_k.unwrap_or(grain);
        round_down(depth, unit).max(unit).min(k.max(unit))
    };
    tiling.a.k = pins.get(Pin::KL1A).unwrap_or(usual);
    tiling.b.k = pins.get(Pin::KL1B).unwrap_or(usual);

    let deepest = round_down((in_l0 / tiling.l0_stages).min(FIELD_LIMIT), grain).max(grain);
    let depths = [tiling.a.k, tiling.b.k];
    let divides = |base_k: &u64| {
        let mut parts = depths.iter().chain([&tiling.first_k]);
        parts.all(|&depth| depth >= k || depth.is_multiple_of(*base_k))
    };
    let most = padded_k(&shape, k.div_ceil(k.div_ceil(deepest)));
    let most = if depths.iter().all(|&depth| depth >= k) {
        most
    } else {
        deepest.min(depths[0]).min(depths[1])
    };
    let mut descending = (1..=most / grain).rev().map(|steps| steps * grain);
    tiling.base_k = fixed_base_k.or_else(|| descending.find(divides)).unwrap_or(grain);
}

/// As many stages as fit beside whatever is held.
fn set_stages(request: &Request, choice: &mut Choice, knobs: &Knobs) {
    let pins = request.pins;
    let k = longest_k(choice);
    let family = choice.family;
    let can_hold_matrix = family.keeps_operands;
    let is_whole = |side: usize| match pins.get(Pin::Resident) {
        Some(set) => can_hold_matrix && set >> side & 1 == 1,
        None => knobs.hold[side] == Hold::Matrix,
    };
    choice.tiling.a.whole = is_whole(0).into();
    choice.tiling.b.whole = is_whole(1).into();
    let slots = |side: usize, pin: Pin, depth: u64, stages: u64| {
        let held = is_whole(side) || knobs.hold[side] == Hold::Panel;
        let pinned = pins.get(pin).filter(|_| !family.holds_batches);
        pinned.unwrap_or(if held { k.div_ceil(depth).max(stages) } else { stages })
    };
    let pinned_scales = pins.get(Pin::KL1Scale).filter(|_| choice.shape.mx);
    if choice.shape.mx {
        choice.tiling.scales.k =
            pinned_scales.unwrap_or_else(|| scale_depth(choice, LEAST_SCALE_DEPTH));
    }
    let pinned = pins.get(Pin::L1Stages);
    let fewest_slots = [Pin::SlotsA, Pin::SlotsB].into_iter().filter_map(|pin| pins.get(pin)).min();
    let most = pinned.or(fewest_slots).unwrap_or(MOST_L1_STAGES).min(MOST_L1_STAGES);
    for stages in (pinned.unwrap_or(1)..=most).rev() {
        let tiling = &mut choice.tiling;
        tiling.l1_stages = stages;
        tiling.a.slots = slots(0, Pin::SlotsA, tiling.a.k, stages);
        tiling.b.slots = slots(1, Pin::SlotsB, tiling.b.k, stages);
        if l1_bytes(choice) <= request.resources.l1 {
            break;
        }
    }
    choice.tiling.scales.k =
        pinned_scales.unwrap_or_else(|| deepest_scales(choice, &request.resources));
}

fn set_order(request: &Request, choice: &mut Choice, knobs: &Knobs) {
    let pins = request.pins;
    let family = choice.family;
    let tiling = &mut choice.tiling;
    let rows = tiling.layout.m.div_ceil(tiling.base_m);
    let deal = if family.deals_batches { DEAL_RUNS } else { DEAL_TURNS };
    let window = window_rows(request.resources.cores);
    let (swizzle, height, deal) = match knobs.walk {
        Walk::Window => (SWIZZLE_WINDOW, window, deal),
        Walk::WindowOf(height) => (SWIZZLE_WINDOW, height, deal),
        Walk::Diagonal => (SWIZZLE_DIAGONAL, window, deal),
        Walk::Rows => (SWIZZLE_NONE, window, deal),
        Walk::Columns => (SWIZZLE_WINDOW, rows, deal),
        Walk::RowRuns => (SWIZZLE_NONE, window, DEAL_RUNS),
        Walk::ColumnRuns => (SWIZZLE_WINDOW, rows, DEAL_RUNS),
    };
    let swizzle = pins.get(Pin::Swizzle).unwrap_or(swizzle);
    let (height, width) = if swizzle == SWIZZLE_DIAGONAL {
        // A region's bands of A and of B get a third of L2 each, and its output the rest.
        let bands = |base: u64, extent: u64| {
            let count = extent.div_ceil(base);
            let fit = request.resources.l2 / 3 / input_bytes(&choice.shape, base * tiling.layout.k);
            count.div_ceil(count.div_ceil(fit.max(1)))
        };
        (bands(tiling.base_m, tiling.layout.m), bands(tiling.base_n, tiling.layout.n))
    } else {
        (height, 1)
    };
    // The grouped kernel staggers only the groups of one strip, whose rows all its cores read.
    let may_be_contested =
        family.reads_groups && !choice.shape.one_order && tiling.a.k == tiling.b.k;
    tiling.stagger = pins.get(Pin::Stagger).unwrap_or(if may_be_contested {
        STARTS_IN_A_STRIP
    } else if knobs.stagger {
        STARTS_ALONG_K
    } else {
        1
    });
    tiling.order = Order {
        swizzle,
        rows: pins.get(Pin::OrderRows).unwrap_or(height),
        cols: pins.get(Pin::OrderCols).unwrap_or(width),
        // Slices must all start in the first rounds, and groups are known only as they come.
        deal: if family.splits_k || family.reads_groups {
            DEAL_TURNS
        } else {
            pins.get(Pin::Deal).unwrap_or(deal)
        },
    };
}

/// UnitFlag wherever it hides Fixpipe, else two buffers if they fit. The two together are never
/// chosen: the vendor's libraries do not combine them, so no device is known to have run that.
fn set_l0c_form(request: &Request, choice: &mut Choice, knobs: &Knobs) {
    (choice.unit_flag, choice.tiling.db_l0c) = (true, 1);
    let (pins, tiling) = (request.pins, &choice.tiling);
    let block = (tiling.base_m * tiling.base_n * ACCUMULATOR_BYTES).max(l0c_bytes(choice));
    let fits_twice = 2 * block <= request.resources.l0c;
    let can_flag = !choice.family.merges_batches && tiling.batch_l0 == 1;
    let unit_flag = match (pins.get(Pin::UnitFlag), pins.get(Pin::DbL0c)) {
        (Some(flag), _) => flag == 1,
        (None, Some(buffers)) => can_flag && buffers == 1,
        (None, None) => {
            let has_next_block = block_count(tiling) > tiling.cores || choice.family.reads_groups;
            let stalls = || has_next_block && l0c_stall(choice, &request.target.chip) > 0.0;
            can_flag && (!fits_twice || stalls() == knobs.other_l0c_form)
        }
    };
    choice.unit_flag = unit_flag;
    choice.tiling.db_l0c = pins.get(Pin::DbL0c).unwrap_or(1 + u64::from(fits_twice && !unit_flag));
}

/// An input that is read once gains nothing from L2, and would push out what does. The larger input
/// bypasses it even where all fits: in a real model L2 is not empty, and making room costs write-backs.
fn set_hints(request: &Request, choice: &mut Choice, knobs: &Knobs) {
    let (target, tiling) = (request.target, &choice.tiling);
    let set = request.pins.get(Pin::L2Bypass).unwrap_or_else(|| {
        let all_fits = request.tensor_bytes <= request.resources.l2;
        let larger = usize::from(request.input_bytes[1] >= request.input_bytes[0]);
        let usually = |side: usize| match target.l2 {
            L2State::Warm => false,
            L2State::Dirty => true,
            _ => !all_fits || side == larger,
        };
        let once = reads_once(choice);
        let sources = Source::of(&choice.shape, &tiling.layout);
        let chunks = [(tiling.base_m, tiling.a.k), (tiling.base_n, tiling.b.k)];
        let [a, b] = [0, 1].map(|side| {
            // Chunks that share a sector would each fetch it again.
            (usually(side) && once[side]) != knobs.other_input_hint[side]
                && !sources[side].shares_sectors(&target.chip, chunks[side].0, chunks[side].1)
        });
        u64::from(a) + 2 * u64::from(b) + 4 * u64::from(knobs.bypass_output)
    });
    choice.tiling.bypass = L2Bypass { a: set & 1, b: set >> 1 & 1, c: set >> 2 };
}
