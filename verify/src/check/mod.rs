//! Every check that needs no tensor data. `docs/checks.md` states the rules and the blind spots.
//!
//! The passes go from what one instruction decides to what the whole run does. Once a schedule has
//! an instruction that cannot run, or hangs, what its output holds says nothing more, and is skipped.

mod bounds;
mod cause;
mod clock;
mod coverage;
mod execution;
mod extents;
mod mismatch;
mod modes;
mod operands;
mod output;
mod plane;
mod poison;
mod program;
mod race;
mod regions;
mod report;
mod sync;
#[cfg(test)]
mod tests;
mod transfer;

use self::cause::Stage;
pub(crate) use self::execution::Execution;
use self::extents::Extents;
pub(crate) use self::mismatch::Mismatch;
use self::output::Output;
use self::program::Program;
use self::race::Races;
use self::regions::Regions;
use self::report::{Report, locations};
use crate::schedule::{Raised, Schedule};
use crate::{Chip, Code, Finding, Severity};

/// A schedule that has been checked, and can be run on numbers.
pub(crate) struct Checked<'a> {
    pub execution: Execution<'a>,
    report: Report,
    /// Present if every instruction could run, and did.
    output: Option<Output>,
}

impl<'a> Checked<'a> {
    pub fn new(schedule: &'a Schedule, chip: &Chip) -> Self {
        let mut report = Report::default();
        let mut program = Program::new(schedule);
        operands::check(&mut program, chip, &mut report);
        bounds::check(&mut program, &mut report);
        let extents = Extents::new(&program, &mut report);
        extents.iter().for_each(|extents| coverage::check_strays(&program, extents, &mut report));
        let modes = modes::check(&program, &mut report);
        let regions = Regions::new(&program);
        let in_use = || program.ops.iter().filter(|facts| facts.uses() > 0);
        // What the Matmul library does once one of its rules is broken is not known.
        let misuses_library =
            schedule.raised.iter().any(|raised| raised.code.parse() == Ok(Code::MatmulApi));
        let is_executable = in_use().all(|facts| !facts.is_void)
            && !misuses_library
            && !report.has_error(&[Code::OutOfBounds, Code::BadOperand, Code::Unsupported]);
        // Without its cross-core flags, a kernel would show races and hangs that it does not have.
        let loses_flags = schedule.ops.iter().zip(&program.ops).any(|(op, facts)| {
            facts.is_void && facts.uses() > 0 && op.instruction.accesses().is_empty()
        });
        let run = match loses_flags {
            true => sync::Outcome { rounds: Vec::new(), is_complete: false },
            false => sync::run(&program, Races::new(&program, &regions, &modes), &mut report),
        };
        let execution =
            Execution { program, modes, rounds: run.rounds, buffer_sizes: regions.buffer_sizes };
        let output = extents.filter(|_| is_executable && run.is_complete).map(|extents| {
            let output = output::check(&execution, &regions, &extents, &mut report);
            // A result that is missing or stale says more than the input that it lacks.
            if !report.has_error(&[Code::Uninitialised, Code::Mismatch]) {
                coverage::check_reads(&execution, &extents, &mut report);
            }
            output
        });
        Self { execution, report, output }
    }

    /// Whether every instruction ran.
    pub fn ran_to_the_end(&self) -> bool {
        self.output.is_some()
    }

    /// Whether no finding so far would explain a wrong output.
    pub fn expects_right_output(&self) -> bool {
        self.ran_to_the_end()
            && !self.report.has_error(&[Code::Uninitialised, Code::Mismatch, Code::UnitFlag])
    }

    pub fn has_race(&self) -> bool {
        self.report.has_error(&[Code::Race])
    }

    pub fn add_mismatch(&mut self, mismatch: Mismatch) {
        if let Some(output) = &mut self.output {
            output.blame(&self.execution.program, mismatch, &mut self.report);
        }
    }

    pub fn into_findings(self) -> Vec<Finding> {
        let schedule = self.execution.program.schedule;
        let raised = schedule.raised.iter().filter(|raised| !raised.marks_scope());
        let raised = raised.map(|raised| raised_finding(schedule, raised));
        let raised = raised.map(|finding| (Stage::of(finding.code), finding));
        cause::rank(raised.chain(self.report.into_findings(&schedule.sites)).collect())
    }
}

fn raised_finding(schedule: &Schedule, raised: &Raised) -> Finding {
    let finding = Finding {
        severity: if raised.warning { Severity::Warning } else { Severity::Error },
        count: raised.count,
        ..Finding::new(raised.code.parse().unwrap_or(Code::Unsupported), &raised.message)
    };
    let role = raised.core.map_or_else(|| "in host code".to_owned(), |core| format!("on {core}"));
    finding.with_label(role, locations(&schedule.sites, raised.site))
}
