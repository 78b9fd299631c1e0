//! The time of a cube kernel: its phases pass through a pipeline of copies, Mmads and Fixpipe, and
//! in each the slowest of those sets the pace.

use cubesmith_verify::L2State;

use super::copy::miss_latency;
use super::estimate::Estimate;
use super::gm::{GmTraffic, Traffic};
use super::job::{Dealer, Phase, phases};
use super::operand::{Operand, operands};
use super::start::{head_us, lag, ramp};
use super::vector;
use crate::plan::target::Target;
use crate::rules::choice::Choice;

/// What a pipe that does not set the pace still costs, as a share of its time. It is too little to
/// outweigh a real difference, and makes the plan that moves less data win a tie.
const SLACK_COST: f64 = 0.004;

/// What two times lose beyond the larger when they overlap through a queue that all cores share.
/// Near a tie it sometimes runs dry: 4% at a tie, and 0.3% at a ratio of 0.8.
fn queueing(a: f64, b: f64) -> f64 {
    let (less, more) = (a.min(b), a.max(b));
    more * 0.04 * (less / more).powi(12)
}

/// The slowest core's progress, in cycles.
struct Pipeline<'a> {
    choice: &'a Choice,
    target: &'a Target,
    operands: &'a [Operand<'a>; 2],
    /// When the next copy can start, and when the last Mmad so far ends.
    copied: f64,
    computed: f64,
    /// What the next block would wait for L0C.
    stall: f64,
    /// L1 stages that have never been filled, and so wait for no one.
    unused_stages: f64,
    /// Bytes that the last round wrote. They overlap the next round's reads.
    unwritten: f64,
    /// How late the last core started, and by how much of that it is still behind the first.
    lag: f64,
    behind: f64,
    /// Cycles in each pipe.
    busy: Estimate,
}

impl Pipeline<'_> {
    /// Follows the last of the first `cores` cores from here on: only they have more jobs.
    fn narrow(&mut self, cores: f64) {
        let ahead = (self.behind - lag(self.target, cores)).max(0.0);
        self.behind -= ahead;
        (self.copied, self.computed) = (self.copied - ahead, self.computed - ahead);
    }

    /// What a core waits for GM beyond its own pace while a resident matrix gives way to the next
    /// batch's. All cores fetch theirs at once, and no later block can make up for it.
    fn renewals(&self, phase: &Phase, rounds: f64) -> f64 {
        let family = &self.choice.family;
        if !family.deals_batches || !family.keeps_operands || self.target.l2 == L2State::Warm {
            return 0.0;
        }
        let rate = self.target.chip.sustained_gm_bytes_per_cycle();
        let wait = |side: usize| {
            let panel = &phase.job.panels[side];
            let fetching = phase.cores * panel.bytes * panel.gm_charge / rate;
            rounds * phase.copying[side] * (fetching - panel.cycles).max(0.0)
        };
        let is_renewed = |&side: &usize| self.operands[side].is_renewed_whole();
        (0..2).filter(is_renewed).filter(|&side| phase.copying[side] < 1.0).map(wait).sum()
    }

    /// Runs `rounds` of a phase, during which `from_gm` crosses GM.
    fn run(&mut self, phase: &Phase, rounds: f64, from_gm: Traffic) {
        let (chip, job, block) = (&self.target.chip, &phase.job, &phase.job.block);
        let depth = self.choice.tiling.l1_stages as f64;
        let (mut own, mut read, mut read_at_l2) = (0.0, 0.0, 0.0);
        for (side, panel) in job.panels.iter().enumerate() {
            let copies = rounds * phase.copying[side];
            let readers = phase.cores * phase.copying[side] / self.operands[side].chunks_per_wave;
            let conflict = (readers / chip.same_address_cores).max(1.0);
            self.busy.is_contested |= conflict > 1.0;
            let all = copies * phase.cores * job.fullness[side];
            own += copies * panel.cycles;
            read += all * panel.bytes;
            read_at_l2 += all * panel.l2_bytes * conflict;
        }
        let round_writes = phase.cores * job.written;
        let written = self.unwritten + (rounds - 1.0).max(0.0) * round_writes;
        let shared = from_gm.cycles(chip, read_at_l2 + written);
        let missing = (from_gm.read / read.max(1.0)).min(1.0).sqrt();
        let latency = chip.read_latency_cycles + miss_latency(self.target) * missing + block.lead;

        let per_job = job.panels[0].chunks.max(job.panels[1].chunks);
        let stages = (rounds * per_job).max(1.0);
        let blocks = rounds * job.blocks;
        let work = blocks * (block.k_loop + block.stall);
        let stage_work = work / stages;
        // A stage of whole batches holds several blocks, with their waits for L0C between them.
        let last_stage =
            if per_job > 1.0 { block.k_loop / per_job } else { stage_work - block.stall };
        let last_stage = last_stage.max(block.k_loop.min(stage_work));

        // A stage is refilled only once it is drained, so few or small stages expose the latency.
        let waiting = (stages - self.unused_stages).max(0.0);
        let draining = (last_stage - block.drain_lead).max(0.0);
        let round_trip = own / stages + latency + draining;
        let renewals = self.renewals(phase, rounds);
        let paced = own + waiting * (round_trip / depth - own / stages).max(0.0) + renewals;

        // Waiting for L2 and GM evens out the cores' starts, so the lag adds only to their own pace.
        let late = std::mem::take(&mut self.lag);
        let ramp = if late > 0.0 { ramp(self.target, phase.cores, own, shared) } else { 0.0 };
        let copying = (late + paced).max(ramp + shared);

        let first_read = (from_gm.cycles(chip, read_at_l2) / stages).max(late + own / stages);
        let begins = (self.computed + self.stall).max(self.copied + first_read + latency);
        let by_cube = begins + work + renewals - block.stall;
        let by_copies = self.copied + copying + latency + last_stage;
        let contention = queueing(paced.max(work), shared) * waiting / stages;
        let slack = SLACK_COST * (own + work + shared - own.max(work).max(shared));
        self.computed = by_cube.max(by_copies) + contention + slack;
        self.behind =
            (self.behind + late).min((paced.max(work) + self.behind + late - shared).max(0.0));

        self.unused_stages = (self.unused_stages - stages).max(0.0);
        let room =
            if self.unused_stages > 0.0 { 0.0 } else { by_cube - (depth - 1.0) * stage_work };
        self.copied = (self.copied + copying).max(room) + contention + slack;
        (self.stall, self.unwritten) = (block.stall, rounds.min(1.0) * round_writes);
        self.busy.mmad_us += blocks * block.mmad;
        self.busy.mte1_us += blocks * block.mte1;
        self.busy.mte2_us += own.max(from_gm.cycles(chip, read_at_l2));
        self.busy.fixpipe_us += blocks * block.fixpipe;
        self.busy.l0c_stall_us += blocks * block.stall;
    }
}

pub(crate) fn estimate(choice: &Choice, target: &Target, deal: Dealer) -> Estimate {
    let chip = &target.chip;
    let operands = operands(choice, chip);
    let phases = phases(choice, chip, &operands, deal);
    let gm = GmTraffic::of(choice, target, &operands, &phases);
    let mut pipeline = Pipeline {
        choice,
        target,
        operands: &operands,
        copied: 0.0,
        computed: 0.0,
        stall: 0.0,
        unused_stages: choice.tiling.l1_stages as f64,
        unwritten: 0.0,
        lag: lag(target, phases.iter().find(|it| it.rounds > 0.0).map_or(0.0, |it| it.cores)),
        behind: 0.0,
        busy: Estimate::default(),
    };
    let [slices, rest @ ..] = &phases;
    let (mut slices_written, mut tail) = (0.0, 0.0);
    if slices.rounds > 0.0 {
        pipeline.run(slices, slices.rounds, gm.of_slices);
        tail = slices.job.block.tail;
        slices_written = pipeline.computed + tail;
    }
    let (mut progress, mut others_end) = (0.0, 0.0_f64);
    for phase in rest.iter().filter(|phase| phase.rounds > 0.0) {
        others_end = others_end.max(pipeline.computed + tail);
        pipeline.narrow(phase.cores);
        // A long phase is cut where GM's load changes.
        let start = progress;
        let turns = gm.turns.into_iter().filter(|_| phase.rounds > 2.0);
        for end in turns.chain([phase.progress]) {
            let is_last = end == phase.progress;
            let rounds = phase.rounds * (end - progress) / (phase.progress - start);
            let left = phase.rounds * (phase.progress - end) / (phase.progress - start);
            if is_last && rounds > 0.0 || rounds >= 1.0 && left >= 1.0 {
                pipeline.run(phase, rounds, gm.between(progress, end));
                progress = end;
            }
        }
        tail = phase.job.block.tail;
    }
    let last_writes = gm.at_the_end.cycles(chip, pipeline.unwritten) + chip.write_latency_cycles;
    let multiplied =
        pipeline.computed + if gm.at_the_end.is_empty() { tail } else { tail.max(last_writes) };

    let reduce = choice.family.splits_k.then(|| vector::reduce(choice, target, gm.workspace_in_l2));
    let reduced = reduce.map_or(0.0, |(_, cycles)| slices_written + cycles);

    let layout = &choice.tiling.layout;
    let quantising = vector::quantising(choice, chip, layout.batches * layout.m);

    let us = |cycles: f64| cycles / chip.cycles_per_us();
    let busy = pipeline.busy;
    Estimate {
        total_us: head_us(choice, target)
            + us(multiplied.max(others_end).max(reduced) + quantising),
        mmad_us: us(busy.mmad_us),
        mte1_us: us(busy.mte1_us),
        mte2_us: us(busy.mte2_us),
        fixpipe_us: us(busy.fixpipe_us),
        vector_us: reduce.map_or(0.0, |(parts, _)| parts.sum_us),
        l0c_stall_us: us((busy.l0c_stall_us - pipeline.stall).max(0.0)),
        gm_bytes: gm.total,
        is_contested: busy.is_contested,
        reduce: reduce.map(|(parts, _)| parts),
    }
}
