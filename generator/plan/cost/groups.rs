//! The time of a grouped kernel on one routing. It is that of the busiest core, of the longest
//! block or of memory, whichever is longest.

use std::ops::Range;

use cubesmith_verify::L2State;

use super::block::{BlockCost, Work, store_slowdown};
use super::copy::{Source, miss_latency};
use super::estimate::Estimate;
use super::gm::Traffic;
use super::start::{head_us, lag, ramp};
use super::store::added_to;
use super::vector::quantising;
use crate::plan::target::Target;
use crate::rules::choice::Choice;
use crate::rules::group_walk::{Census, GroupCursor, Strips, counted_in, first_cursor, strips_of};
use crate::rules::shape::{MX_PAIR, halves, hands_over, padded_n};
use crate::rules::vector::clears_groups;

pub(crate) fn estimate(choice: &Choice, target: &Target, groups: &[Range<u64>]) -> Estimate {
    let (chip, shape, tiling) = (&target.chip, &choice.shape, &choice.tiling);
    let mut strips = Strips { rows: 0, down: 0, height: 0, across: 0, width: 0 };
    let sizes = groups.iter().map(|group| group.end - group.start).filter(|&size| size > 0);
    let live = Vec::from_iter(sizes.map(|size| {
        strips = strips_of(tiling, &strips, size);
        (size, strips)
    }));
    let none = Census { blocks: 0, tallest: 0, widest: 0 };
    let census = live.iter().fold(none, |census, (_, strips)| counted_in(&census, strips));
    let (all, GroupCursor { whole, pieces, .. }) =
        (census.blocks, first_cursor(tiling, &census, 0));
    // The busiest core's share of all blocks.
    let last = ((all - whole) * pieces).div_ceil(tiling.cores) as f64 / pieces as f64;
    let share = ((whole / tiling.cores) as f64 + last) / all.max(1) as f64;

    let [source_a, source_b] = Source::of(shape, &tiling.layout);
    let (mut busy, mut own, mut longest, mut tail) = (Estimate::default(), 0.0, 0.0_f64, 0.0_f64);
    let (mut traffic, mut at_l2, mut output) = (Traffic::default(), 0.0, 0.0);
    for &(size, strips) in &live {
        let (m, k) = if shape.groups_along_k { (shape.m, size) } else { (size, shape.k) };
        let rows = strips.height.min(m);
        let cols = if whole == 0 { strips.width.div_ceil(pieces) } else { strips.width };
        let cols = cols.max(tiling.groups.least_cols).min(padded_n(shape, shape.n));
        let output_bytes = rows * cols * shape.out_bytes / halves(shape);
        let is_handed_over = hands_over(shape);
        let slowdown = if is_handed_over { 1.0 } else { store_slowdown(choice, chip, cols) };
        let work = Work { rows, cols, k, output_bytes, slowdown, is_handed_over };
        let block = BlockCost::of(choice, chip, work);
        let blocks = strips.down as f64 * shape.n as f64 / cols as f64;
        let mut copying = 0.0;
        for (source, depth, x, extent) in
            [(source_a, tiling.a.k, rows, m), (source_b, tiling.b.k, cols, shape.n)]
        {
            let charge = source.charge(chip, x, depth.min(k), x);
            let scales = if shape.mx { k.div_ceil(MX_PAIR) * 2 } else { 0 };
            let line = (source.bytes(k) + scales) as f64;
            copying += x as f64 * line * charge.core / source.rate(chip);
            at_l2 += blocks * x as f64 * line * charge.l2;
            traffic.read += extent as f64 * line * charge.gm;
        }
        output += blocks * output_bytes as f64;
        own += share * blocks * copying.max(block.k_loop + block.stall);
        longest = longest.max(copying.max(block.k_loop));
        tail = tail.max(block.tail + block.lead);
        busy.mmad_us += share * blocks * block.mmad;
        busy.mte1_us += share * blocks * block.mte1;
        busy.mte2_us += share * blocks * copying;
        busy.fixpipe_us += share * blocks * block.fixpipe;
    }
    if clears_groups(shape) {
        output += ((groups.len() - live.len()) as u64 * shape.m * shape.n * shape.out_bytes) as f64;
    }
    let l2 = chip.l2_bytes as f64;
    if target.l2 == L2State::Warm {
        traffic.read = (traffic.read - l2).max(0.0);
    }
    traffic.written_back = (output - l2).max(0.0) + added_to(shape, output);
    let shared = traffic.cycles(chip, at_l2 + output);
    let latency = if all > 0 { chip.read_latency_cycles + miss_latency(target) } else { 0.0 };
    let cores = tiling.cores as f64;
    // Every core reads the list, so the launch lasts until the last has started.
    let working = lag(target, cores.min((all * pieces) as f64)) + own.max(longest);
    let busiest = working.max(shared + ramp(target, cores, busy.mte2_us, shared));
    let rows = live.iter().map(|(size, _)| size).sum();
    let tail = tail + quantising(choice, chip, rows);
    let us = |cycles: f64| cycles / chip.cycles_per_us();
    Estimate {
        total_us: head_us(choice, target) + us((busiest + latency + tail).max(lag(target, cores))),
        mmad_us: us(busy.mmad_us),
        mte1_us: us(busy.mte1_us),
        mte2_us: us(busy.mte2_us.max(shared)),
        fixpipe_us: us(busy.fixpipe_us),
        gm_bytes: traffic.read + traffic.written_back,
        ..Estimate::default()
    }
}
