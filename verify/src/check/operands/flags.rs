//! The pipes, ids and modes of flags, locks and barriers.

use std::fmt::Display;

use super::Rules;
use crate::Code;
use crate::check::report::Fault;
use crate::schedule::{CoreKind, CrossCoreFlag, Flag, Instruction, KernelKind, Mutex, Pipe};

impl Rules<'_> {
    pub(super) fn synchronisation(&mut self, instruction: &Instruction) {
        match instruction {
            Instruction::SetFlag(flag) | Instruction::WaitFlag(flag) => self.event(flag),
            Instruction::Lock(mutex) | Instruction::Unlock(mutex) => self.mutex(mutex),
            Instruction::CrossCoreSetFlag(flag) => self.cross_core(flag, true),
            Instruction::CrossCoreWaitFlag(flag) => self.cross_core(flag, false),
            Instruction::SyncAll(params) if params.aiv_only && self.core == CoreKind::Cube => {}
            Instruction::SyncAll(params) => {
                self.spans_blocks();
                let both = self.has_partner(CoreKind::Cube) && self.has_partner(CoreKind::Vector);
                if !params.aiv_only && !both {
                    self.hangs(
                        "kind",
                        "waits for cube and vector cores, but only one kind is launched",
                    );
                }
            }
            _ => {}
        }
    }

    fn event(&mut self, &Flag { from, to, id, pooled }: &Flag) {
        if from == to {
            let what = format_args!("goes from {from} to itself; use PipeBarrier within a pipe");
            return self.note(Fault::error(Code::Deadlock, "self"), what);
        }
        self.has_pipe(from);
        self.has_pipe(to);
        match id {
            0..=5 => {}
            6..=7 if pooled => {}
            6..=7 => {
                let what = format_args!("uses event id {id}, which is reserved; keep to 0..=5");
                self.note(Fault::warning(Code::Deadlock, "id"), what);
            }
            _ => {
                let what = format_args!("has event id {id}, outside 0..=7");
                self.note(Fault::error(Code::Deadlock, "id"), what);
            }
        }
    }

    fn mutex(&mut self, &Mutex { pipe, id, .. }: &Mutex) {
        self.has_pipe(pipe);
        let what = format_args!("has mutex id {id}; only 0..=27 are free to use");
        match id {
            0..=27 => {}
            28..=31 => self.note(Fault::warning(Code::Deadlock, "id"), what),
            _ => self.note(Fault::error(Code::Deadlock, "id"), what),
        }
    }

    fn cross_core(&mut self, &CrossCoreFlag { mode, pipe, id }: &CrossCoreFlag, sets: bool) {
        self.has_pipe(pipe);
        let kind = self.launch.kind;
        let paired = matches!(kind, KernelKind::Mix1To1 | KernelKind::Mix1To2);
        match mode {
            // A wait in modes 0 to 2 is one instruction, whichever of them it names.
            0..=2 if !sets => self.is_mixed(),
            0 => self.spans_blocks(),
            1 if self.core == CoreKind::Cube => self.hangs("mode", "in mode 1 is for vector cores"),
            1 | 2 if paired => {}
            4 if kind == KernelKind::Mix1To2 => {}
            1 | 2 | 4 => {
                self.hangs("kind", format_args!("in mode {mode} cannot work in a {kind} kernel"))
            }
            _ => self.hangs("mode", format_args!("has mode {mode}, not 0, 1, 2 or 4")),
        }
        if sets && pipe == Pipe::S && mode != 4 {
            self.hangs("scalar", "can be on PIPE_S only in mode 4");
        }
        let (in_range, range) = match (mode, self.core) {
            (4, CoreKind::Cube) => (matches!(id, 0..=10 | 16..=26), "0..=10 and 16..=26"),
            (4, CoreKind::Vector) => (id <= 10, "0..=10"),
            _ => (id <= 15, "0..=15"),
        };
        if !in_range {
            self.hangs("id", format_args!("has flag id {id}, outside {range}"));
        } else if self.has_sync_all && matches!(id, 11..=14) {
            let what = format_args!("has flag id {id}, and SyncAll uses 11..=14");
            self.note(Fault::warning(Code::Deadlock, "id"), what);
        }
    }

    fn is_mixed(&mut self) {
        if !self.launch.kind.is_mixed() {
            self.hangs("kind", "needs a `__mix__` kernel; in any other no core hears it");
        }
    }

    /// All blocks must be running at once to meet.
    fn spans_blocks(&mut self) {
        self.is_mixed();
        let cores = match self.has_partner(CoreKind::Cube) {
            true => self.chip.cube_cores,
            false => self.chip.vector_cores(),
        };
        let blocks = self.launch.blocks;
        if u64::from(blocks) > cores {
            self.hangs(
                "blocks",
                format_args!("waits for all {blocks} blocks, but only {cores} run at once"),
            );
        }
    }

    fn has_pipe(&mut self, pipe: Pipe) {
        let core = self.core;
        if !core.has(pipe) {
            let what = format_args!(
                "names the {pipe} pipe, which a {core} core lacks, and so does nothing"
            );
            self.note(Fault::error(Code::Deadlock, "pipe"), what);
        }
    }

    fn hangs(&mut self, rule: &'static str, what: impl Display) {
        self.fatal(Fault::error(Code::Deadlock, rule), what);
    }
}
