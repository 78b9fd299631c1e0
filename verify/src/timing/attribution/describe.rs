//! A split in words, microseconds and source lines.

use super::load::{EVEN_ENOUGH, copied_bytes, padded_share, row_surcharge};
use super::path::{Hold, Shares, sum};
use super::result::{Attribution, Cause, CauseKind, Stall};
use super::split::Split;
use crate::schedule::{Memory, Op, Pipe, Sites};
use crate::timing::tally::OpTally;
use crate::timing::{ProfiledPipe, Timing};
use crate::{Chip, Label, Location};

/// Anything smaller is rounding, and is left out.
const LEAST_US: f64 = 1e-4;

pub(super) struct Describer<'a> {
    pub split: &'a Split,
    pub timing: &'a Timing,
    pub sites: &'a Sites,
    pub chip: &'a Chip,
}

impl Describer<'_> {
    pub fn attribution(&self) -> Attribution {
        let (split, mut all) = (self.split, Attribution::default());
        let holds = split.holds.iter().map(|(hold, shares)| (of_hold(*hold), shares));
        let message = "the busiest pipe waits for data, or is done before the last store".into();
        let ramp = ((CauseKind::FillAndDrain, message), &split.fill_and_drain);
        for ((kind, message), shares) in holds.chain([ramp]) {
            let stalls = self.stalls(kind, shares);
            let label = |it: &Stall| Label {
                message: format!("{} waits here for {:.2} us", it.pipe, it.us),
                stack: it.stack.clone(),
            };
            let labels = stalls.iter().map(label).collect();
            all.causes.push(Cause::new(kind, self.us(sum(shares)), message, labels));
            all.stalls.extend(stalls);
        }
        let work = split.work.iter().copied().chain([(CauseKind::StartUp, split.start_up)]);
        for (kind, cycles) in work.filter(|&(_, cycles)| self.us(cycles) >= LEAST_US) {
            let (message, label) = self.of_work(kind);
            all.causes.push(Cause::new(kind, self.us(cycles), message, Vec::from_iter(label)));
        }
        all.causes.retain(|cause| cause.us >= LEAST_US);
        all.causes.sort_by(|one, other| other.us.total_cmp(&one.us));
        all.stalls.sort_by(|one, other| other.us.total_cmp(&one.us));
        all
    }

    fn us(&self, cycles: f64) -> f64 {
        cycles / self.chip.cycles_per_us()
    }

    fn stack(&self, op: &Op) -> Vec<Location> {
        let frames = self.sites.frames(op.site).iter();
        frames.map(|frame| Location::of(frame, self.sites.source(&frame.file))).collect()
    }

    /// One for each line and pipe, the largest first.
    fn stalls(&self, cause: CauseKind, shares: &Shares) -> Vec<Stall> {
        let ops = shares.iter().filter_map(|(op, &cycles)| Some(((*op)?, self.us(cycles))));
        let mut ops: Vec<_> = ops.filter(|&(_, us)| us >= LEAST_US).collect();
        ops.sort_by(|one, other| other.1.total_cmp(&one.1));
        let mut stalls: Vec<Stall> = Vec::new();
        for (op, us) in ops {
            let op = &self.split.last.ops[op as usize];
            let (stack, pipe) = (self.stack(op), ProfiledPipe::of(op.instruction.pipe()));
            match stalls.iter_mut().find(|it| it.pipe == pipe && it.stack.first() == stack.first())
            {
                Some(stall) => stall.us += us,
                None => {
                    let (file, line) = stack.first().map(|it| (it.file.clone(), it.line)).unzip();
                    stalls.push(Stall { file, line, pipe, us, cause, stack });
                }
            }
        }
        stalls.sort_by(|one, other| other.us.total_cmp(&one.us));
        stalls
    }

    /// The op of these pipes that has most of something.
    fn most(&self, pipes: &[Pipe], amount: impl Fn(&Op, &OpTally) -> f64) -> Option<&Op> {
        let ops = self.split.last.ops.iter().zip(&self.split.last.outcome.ops);
        let ops = ops.filter(|(op, _)| pipes.contains(&op.instruction.pipe()));
        let amounts = ops.map(|(op, tally)| (op, amount(op, tally))).filter(|it| it.1 > 0.0);
        amounts.max_by(|one, other| one.1.total_cmp(&other.1)).map(|it| it.0)
    }

    fn of_work(&self, kind: CauseKind) -> (String, Option<Label>) {
        let (loads, timing) = (&self.split.last.loads, self.timing);
        let at = |op: Option<&Op>, message: &str| {
            op.map(|op| Label { message: message.into(), stack: self.stack(op) })
        };
        let longest = |pipes| at(self.most(pipes, |_, it| it.cycles), "this takes the most of it");
        let largest_load = || self.most(&[Pipe::Mte2], |_, it| copied_bytes(it));
        let loading = || at(largest_load(), "this loads the most");
        match kind {
            CauseKind::IdleCores => self.of_idle_cores(),
            CauseKind::Rows => {
                let op = self.most(&Pipe::ALL, |_, it| row_surcharge(it));
                let message = "short or unaligned rows are copied below the full rate";
                (message.into(), at(op, &op.and_then(rows).unwrap_or_default()))
            }
            CauseKind::SameTile => ("many cores read the same tile at once".into(), loading()),
            CauseKind::Contention => ("copies queue for L2 or GM in bursts".into(), loading()),
            CauseKind::GmRereads => {
                let (a, b) = (timing.gm_reads_of_a, timing.gm_reads_of_b);
                (format!("A comes from GM {a:.2} times, and B {b:.2} times"), loading())
            }
            CauseKind::L2Rereads => {
                (format!("the cores load the inputs {:.1} times", loads.loads_of_inputs), loading())
            }
            CauseKind::Padding => {
                let waste = |op: &Op, it: &OpTally| {
                    it.cycles * padded_share(&op.instruction).unwrap_or(0.0)
                };
                let padded =
                    at(self.most(&[Pipe::M], waste), "this is rounded up to whole fractals");
                let message = format!(
                    "the cube is busy {:.3} times as long as the problem needs",
                    loads.cube_overwork
                );
                (message, padded.or_else(|| longest(&[Pipe::M])))
            }
            CauseKind::L1Rereads => {
                ("loads from L1 take longer than the cube's work".into(), longest(&[Pipe::Mte1]))
            }
            CauseKind::Vector => ("vector arithmetic is the limit".into(), longest(&[Pipe::V])),
            CauseKind::Stores => {
                ("stores take time from the rest".into(), longest(&[Pipe::Fix, Pipe::Mte3]))
            }
            CauseKind::Scalar => {
                let commonest = self.most(&Pipe::ALL, |_, it| it.count);
                (
                    "the scalar unit cannot issue fast enough".into(),
                    at(commonest, "this is issued most"),
                )
            }
            CauseKind::WriteBacks => ("L2 writes results back to GM to make room".into(), None),
            _ => ("the cores take time to start and to issue their first work".into(), None),
        }
    }

    fn of_idle_cores(&self) -> (String, Option<Label>) {
        let Some(fullest) = self.split.last.loads.fullest() else { return Default::default() };
        let ([in_use, all], kind) = (fullest.cores, fullest.unit.kind);
        let share = fullest.balance * all as f64 / in_use as f64;
        let uneven = format!("the busiest has {:.2} times the mean", 1.0 / share);
        let message = match (in_use < all, share < EVEN_ENOUGH) {
            (true, false) => format!("only {in_use} of {all} {kind} cores have work"),
            (true, true) => format!("only {in_use} of {all} {kind} cores have work, and {uneven}"),
            (false, _) => format!("the {kind} cores share the work unevenly: {uneven}"),
        };
        let launch = self.most(&Pipe::ALL, |_, it| it.count).and_then(|op| self.stack(op).pop());
        (message, launch.map(|it| Label { message: "launched here".into(), stack: vec![it] }))
    }
}

fn of_hold(hold: Hold) -> (CauseKind, String) {
    let refill = |pipe| match pipe {
        Pipe::Mte2 => "a load from GM waits until its buffer has been read",
        Pipe::Mte1 => "a load into L0 waits until the cube has read the last one",
        Pipe::M => "the cube waits until Fixpipe has emptied L0C",
        _ => "a pipe waits until its buffer has been read",
    };
    match hold {
        Hold::Barrier(None) => (CauseKind::Barrier, "a barrier drains every pipe".into()),
        Hold::Barrier(Some(pipe)) => {
            (CauseKind::Barrier, format!("a barrier waits for each result of {pipe} to land"))
        }
        Hold::Flag { from, to: Pipe::S } => (
            CauseKind::Barrier,
            format!("the scalar unit issues nothing while it waits for {from}"),
        ),
        Hold::Flag { to: pipe, .. } | Hold::Mutex(pipe) => (CauseKind::Buffer, refill(pipe).into()),
        Hold::UnitFlag => (CauseKind::Buffer, refill(Pipe::M).into()),
        Hold::OtherCore => (CauseKind::OtherCore, "a core waits for another".into()),
        Hold::FullQueue => {
            (CauseKind::FullQueue, "an instruction is issued late, behind a full queue".into())
        }
        Hold::NextBlock => {
            (CauseKind::Waves, "each block waits until the one before has left its core".into())
        }
    }
}

/// Such as `rows of 100 bytes of a, 8200 apart`.
fn rows(op: &Op) -> Option<String> {
    op.instruction.accesses().into_iter().find_map(|access| {
        let Memory::Gm(buffer) = access.operand.memory else { return None };
        let apart = access.pattern.axes.first().map(|axis| format!(", {} apart", axis.stride));
        Some(format!(
            "rows of {} bytes of `{buffer}`{}",
            access.pattern.run,
            apart.unwrap_or_default()
        ))
    })
}
