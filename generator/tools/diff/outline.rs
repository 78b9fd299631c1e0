//! What a reviewer needs to know of a schedule, small enough to keep for every case.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cubesmith_verify::schedule::{Initial, Instruction, Schedule};

use crate::run::digest;
use crate::text;

pub(super) struct Outline {
    pub digest: blake3::Hash,
    workspace_bytes: u64,
    /// How often each kind of synchronisation is issued.
    flags: BTreeMap<String, u64>,
    /// The number of other instructions.
    work: u64,
    summation: Summation,
}

/// How K is cut. fp32 addition is not associative, so another cut can give other bits.
#[derive(Default, PartialEq)]
struct Summation {
    /// The K of single `Mmad`s.
    steps: BTreeSet<u64>,
    /// The K that is accumulated in L0C before the sum leaves it.
    runs: BTreeSet<u64>,
    /// Sums meet by atomic add, in an order that varies from run to run.
    atomic: bool,
}

impl Outline {
    pub fn of(schedule: &Schedule) -> Self {
        let mut issues = vec![0u64; schedule.ops.len()];
        let mut summation = Summation::default();
        for core in &schedule.cores {
            let mut accumulated: HashMap<u32, u64> = HashMap::new();
            for &step in &core.steps {
                issues[step.op as usize] += 1;
                if let Instruction::Mmad(mmad) = &schedule.op(step).instruction {
                    let run = accumulated.entry(mmad.c.offset).or_default();
                    if mmad.initial() != Initial::Accumulator && *run > 0 {
                        summation.runs.insert(std::mem::take(run));
                    }
                    *run += u64::from(mmad.k);
                }
            }
            summation.runs.extend(accumulated.into_values());
        }
        let (mut flags, mut work) = (BTreeMap::new(), 0);
        for (op, count) in schedule.ops.iter().zip(issues) {
            match &op.instruction {
                Instruction::Mmad(mmad) => drop(summation.steps.insert(mmad.k.into())),
                Instruction::SetAtomicAdd(atomic) => summation.atomic |= atomic.element.is_some(),
                _ => {}
            }
            let mut note = |kind: String| *flags.entry(kind).or_default() += count;
            match synchronisation(&op.instruction) {
                Some(kind) => note(kind),
                None => {
                    unit_flag(&op.instruction).map(note);
                    work += count;
                }
            }
        }
        let workspace_bytes = schedule.launch.workspace_bytes;
        Self { digest: digest(schedule), workspace_bytes, flags, work, summation }
    }

    /// The differences that matter beyond time, in words.
    pub fn changes_to(&self, new: &Self) -> Vec<String> {
        if self.digest == new.digest {
            return Vec::new();
        }
        // Other blocks bring other numbers of every flag; then only a whole kind is worth naming.
        let same_work = self.work == new.work && self.summation == new.summation;
        let mut notes = Vec::new();
        for (verb, more, fewer) in [("lost", self, new), ("gained", new, self)] {
            let kinds = more.flags.iter().filter_map(|(kind, &count)| {
                let other = fewer.flags.get(kind).copied().unwrap_or(0);
                (count > other && (same_work || other == 0))
                    .then(|| format!("{} {kind}", count - other))
            });
            let kinds: Vec<String> = kinds.collect();
            notes
                .extend((!kinds.is_empty()).then(|| format!("flags {verb}: {}", kinds.join(", "))));
        }
        if self.workspace_bytes != new.workspace_bytes {
            let way = if new.workspace_bytes > self.workspace_bytes { "more" } else { "less" };
            let [before, after] = [self, new].map(|outline| text::bytes(outline.workspace_bytes));
            notes.push(format!("{way} workspace: {before} -> {after}"));
        }
        if self.summation != new.summation {
            let (before, after) = (self.summation.describe(), new.summation.describe());
            notes.push(format!(
                "another summation order, so the last bits may differ: {before} -> {after}"
            ));
        }
        if notes.is_empty() {
            let same = "the kinds of flags, the workspace and the cut of K are as before";
            notes.push(format!("other instructions or operands; {same}"));
        }
        notes
    }
}

impl Summation {
    fn describe(&self) -> String {
        let (Some(step), Some(run)) = (self.steps.last(), self.runs.last()) else {
            return "no Mmad".into();
        };
        format!(
            "K in runs of {run} by steps of {step}{}",
            if self.atomic { ", added atomically" } else { "" }
        )
    }
}

fn synchronisation(instruction: &Instruction) -> Option<String> {
    let name = instruction.name();
    match instruction {
        Instruction::SetFlag(flag) | Instruction::WaitFlag(flag) => {
            Some(format!("{name} {}_{}", flag.from, flag.to))
        }
        Instruction::PipeBarrier(_)
        | Instruction::Lock(_)
        | Instruction::Unlock(_)
        | Instruction::CrossCoreSetFlag(_)
        | Instruction::CrossCoreWaitFlag(_)
        | Instruction::SyncAll(_) => Some(name.to_owned()),
        _ => None,
    }
}

fn unit_flag(instruction: &Instruction) -> Option<String> {
    let flag = match instruction {
        Instruction::Mmad(mmad) => mmad.unit_flag,
        Instruction::Fixpipe(fixpipe) => fixpipe.unit_flag,
        _ => 0,
    };
    (flag != 0).then(|| format!("{} with unitFlag {flag}", instruction.name()))
}
