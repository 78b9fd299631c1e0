//! From a schedule to a verdict.

use std::io;
use std::path::PathBuf;

use crate::check::Checked;
use crate::numerics::{DataError, Numerics};
use crate::schedule::{Buffer, Schedule};
use crate::timing::{self, Attribution, Timing, TimingError};
use crate::{Chip, Code, Finding, Options, Verdict};

/// A verdict could not be reached for a reason that is not the kernel's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JudgeError {
    /// The tensors could not be written.
    #[error("cannot write the tensors to {}", .0.display())]
    Dump(PathBuf, #[source] io::Error),
    /// The caller's tensors could not be used.
    #[error(transparent)]
    Data(#[from] DataError),
}

/// Runs every check on a schedule, computes and compares its output, and models its time. The work
/// is shared among the threads of the current rayon pool.
///
/// A schedule that hangs, holds an instruction that cannot run, or has a broken group list, gets no
/// numerics and no time.
pub fn judge(schedule: &Schedule, chip: &Chip, options: &Options) -> Result<Verdict, JudgeError> {
    let mut checked = Checked::new(schedule, chip);
    let mut findings = Vec::new();
    let runs = checked.ran_to_the_end();
    let (numerics, timing) = rayon::join(
        || run_numerics(schedule, &mut checked, options, &mut findings),
        || runs.then(|| time(schedule, chip, options)).transpose(),
    );
    let timing = timing.unwrap_or_else(|hang| {
        findings.push(Finding::new(Code::Deadlock, hang.to_string()));
        None
    });
    let (timing, attribution) = timing.unzip();
    findings.extend(checked.into_findings());
    let (numerics, instructions) = (numerics?, schedule.instruction_count());
    let modelled = schedule.raised.iter().find(|raised| raised.marks_scope());
    let scope = modelled.map(|raised| raised.message.clone());
    Ok(Verdict {
        numerics,
        instructions,
        timing,
        attribution: attribution.flatten(),
        scope,
        ..Verdict::from_findings(findings, options)
    })
}

fn time(
    schedule: &Schedule,
    chip: &Chip,
    options: &Options,
) -> Result<(Timing, Option<Attribution>), TimingError> {
    if !options.attribute {
        return Ok((timing::simulate(schedule, chip, options.l2, options.trace)?, None));
    }
    let (timing, attribution) = timing::attribute(schedule, chip, options.l2, options.trace)?;
    Ok((timing, Some(attribution)))
}

/// Says whether the output was computed, or there is none to compute.
fn run_numerics(
    schedule: &Schedule,
    checked: &mut Checked,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Result<bool, JudgeError> {
    let (is_empty, runs) = (schedule.problem.is_empty(), checked.ran_to_the_end());
    if options.timing_only || (options.dump.is_none() && (is_empty || !runs)) {
        return Ok(is_empty);
    }
    let Some(work) = schedule.work() else { return Ok(false) };
    let sizes = Buffer::ALL.map(|buffer| schedule.buffer_bytes(buffer));
    let (bytes, limit) = (sizes.into_iter().fold(0, u64::saturating_add), options.max_tensor_bytes);
    if bytes > limit {
        let message = format!(
            "the tensors and workspace take {bytes} bytes, above the limit of {limit} for numerics"
        );
        findings.push(Finding::new(Code::Unsupported, message));
        return Ok(false);
    }
    let numerics = Numerics::new(schedule, &work, options)?;
    numerics.execute(&checked.execution, runs && !checked.has_race());
    if let Some(mismatch) = checked.expects_right_output().then(|| numerics.compare()).flatten() {
        checked.add_mismatch(mismatch);
    }
    if let Some(folder) = &options.dump {
        numerics.dump(folder).map_err(|error| JudgeError::Dump(folder.clone(), error))?;
    }
    Ok(runs)
}
