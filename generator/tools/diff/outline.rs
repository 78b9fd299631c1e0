//! What a reviewer needs to know of a schedule, small enough to keep for every case.

use std::collections::BTreeMap;

use cubesmith_verify::schedule::{Instruction, Schedule};

use crate::run::digest;
use crate::run::summation::Summation;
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

impl Outline {
    pub fn of(schedule: &Schedule) -> Self {
        let mut issues = vec![0u64; schedule.ops.len()];
        let steps = schedule.cores.iter().flat_map(|core| &core.steps);
        steps.for_each(|step| issues[step.op as usize] += 1);
        let (mut flags, mut work) = (BTreeMap::new(), 0);
        for (op, count) in schedule.ops.iter().zip(issues) {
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
        Self {
            digest: digest(schedule),
            workspace_bytes,
            flags,
            work,
            summation: Summation::of(schedule),
        }
    }

    /// The differences that matter beyond time, in words. Beside wrong values, last bits do not.
    pub fn changes_to(&self, new: &Self, values_are_wrong: bool) -> Vec<String> {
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
        if values_are_wrong {
            return notes;
        }
        notes.extend(self.summation.change_to(&new.summation).map(|change| {
            format!("another summation order, so the last bits may differ: {change}")
        }));
        if notes.is_empty() {
            let same = "the kinds of flags, the workspace and the order along K are as before";
            notes.push(format!("other instructions or operands; {same}"));
        }
        notes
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
