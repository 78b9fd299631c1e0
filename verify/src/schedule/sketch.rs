//! Schedules for tests.

use super::{Controls, Core, Instruction, KernelKind, Launch, Op, Schedule, SiteId, Sites, Step};
use crate::Problem;

/// A schedule under construction, written in the words of a listing.
pub(crate) struct Kernel {
    pub schedule: Schedule,
    known: rustc_hash::FxHashMap<Instruction, u32>,
}

impl Kernel {
    pub fn new(problem: Problem, kind: KernelKind, blocks: u32) -> Self {
        let launch = Launch { kind, blocks, workspace_bytes: 1 << 20, ..Launch::default() };
        let cores = launch.core_ids().map(|id| Core { id, steps: Vec::new() }).collect();
        let (ops, raised, sites) = (Vec::new(), Vec::new(), Sites::default());
        let controls = Controls::new(&problem, None).unwrap();
        let schedule = Schedule {
            problem,
            controls,
            launch,
            ops,
            cores,
            raised,
            sites,
            provenance: Default::default(),
        };
        Self { schedule, known: Default::default() }
    }

    /// Appends instructions, separated by `;`, to the program of the core at this position.
    pub fn push(&mut self, core: u64, text: &str) -> &mut Self {
        for text in text.split(';') {
            let (instruction, gm_offset) =
                Instruction::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
            let ops = &mut self.schedule.ops;
            let op = *self.known.entry(instruction).or_insert_with_key(|instruction| {
                ops.push(Op { instruction: *instruction, site: SiteId(0) });
                ops.len() as u32 - 1
            });
            self.schedule.cores[core as usize].steps.push(Step { op, gm_offset });
        }
        self
    }
}
