//! The time of a grouped kernel on one routing. The cores' shares are even, so it is that of the mean
//! core or of memory, whichever is longer.

use std::ops::Range;

use cubesmith_verify::L2State;

use super::block::{BlockCost, Work};
use super::copy::{Source, miss_latency};
use super::estimate::Estimate;
use super::gm::Traffic;
use crate::plan::target::Target;
use crate::rules::choice::Choice;
use crate::rules::group_walk::strips_of;
use crate::rules::shape::{MX_PAIR, halves, hands_over, padded_n};
use crate::rules::tiling::DEAL_TURNS;

pub(crate) fn estimate(choice: &Choice, target: &Target, groups: &[Range<u64>]) -> Estimate {
    let (chip, shape, tiling) = (&target.chip, &choice.shape, &choice.tiling);
    let sizes = || groups.iter().map(|group| group.end - group.start).filter(|&size| size > 0);
    let strips: u64 = sizes().map(|size| strips_of(tiling, size).count).sum();
    // With few live strips, the blocks are narrower.
    let unit = if tiling.order.deal == DEAL_TURNS { tiling.base_n } else { tiling.groups.unit };
    let units = strips * shape.n.div_ceil(unit);
    let most_units = units.div_ceil(tiling.cores);
    let cols = (most_units.max(1) * unit).min(tiling.base_n).min(padded_n(shape, shape.n));
    let share = most_units as f64 / units.max(1) as f64;

    let [source_a, source_b] = Source::of(shape, &tiling.layout);
    let (mut busy, mut own, mut tail) = (Estimate::default(), 0.0, 0.0_f64);
    let (mut traffic, mut at_l2, mut output) = (Traffic::default(), 0.0, 0.0);
    for size in sizes() {
        let strips = strips_of(tiling, size);
        let (m, k) = if shape.groups_along_k { (shape.m, size) } else { (size, shape.k) };
        let rows = strips.height.min(m);
        let output_bytes = rows * cols * shape.out_bytes / halves(shape);
        let work = Work { rows, cols, k, output_bytes, is_handed_over: hands_over(shape) };
        let block = BlockCost::of(choice, chip, work);
        let blocks = strips.count as f64 * shape.n as f64 / cols as f64;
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
        tail = tail.max(block.tail + block.lead);
        busy.mmad_us += share * blocks * block.mmad;
        busy.mte1_us += share * blocks * block.mte1;
        busy.mte2_us += share * blocks * copying;
        busy.fixpipe_us += share * blocks * block.fixpipe;
    }
    let l2 = chip.l2_bytes as f64;
    if target.l2 == L2State::Warm {
        traffic.read = (traffic.read - l2).max(0.0);
    }
    traffic.written_back = (output - l2).max(0.0);
    let shared = traffic.cycles(chip, at_l2 + output);
    let latency = if units > 0 { chip.read_latency_cycles + miss_latency(target) } else { 0.0 };
    let us = |cycles: f64| cycles / chip.cycles_per_us();
    Estimate {
        total_us: chip.launch_us + us(own.max(shared) + latency + tail),
        mmad_us: us(busy.mmad_us),
        mte1_us: us(busy.mte1_us),
        mte2_us: us(busy.mte2_us.max(shared)),
        fixpipe_us: us(busy.fixpipe_us),
        gm_bytes: traffic.read + traffic.written_back,
        ..Estimate::default()
    }
}
