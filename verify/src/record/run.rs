//! Runs the recording program for one problem.

use std::io::BufReader;
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::stream::{self, Ending};
use super::symbols::Executable;
use super::{RecordError, RecordLimits, cache};
use crate::Problem;
use crate::schedule::Schedule;

/// The program enforces its own limits, so that it can say where it was when it reached one.
pub(super) fn record(
    executable: &Arc<Executable>,
    problem: &Problem,
    case: Option<u32>,
    limits: &RecordLimits,
) -> Result<Schedule, RecordError> {
    cache::mark_used(&executable.path);
    let seconds = limits.time.as_secs().clamp(1, 1 << 24);
    let mut child = Command::new(&executable.path)
        .arg(case.map_or(-1, i64::from).to_string())
        .args(problem.canonical().api_words().iter().map(u64::to_string))
        .env(
            "CUBESMITH_LIMITS",
            format!("{} {seconds} {}", limits.instructions, limits.memory_bytes),
        )
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(RecordError::system(format_args!("run {}", executable.path.display())))?;
    let recording =
        child.stdout.take().map(|pipe| stream::read(BufReader::with_capacity(1 << 16, pipe)));
    // The pipe is closed by now, which ends a program that is still writing.
    let status = child.wait().map_err(RecordError::system("wait for the recording"))?;
    let Some(Ok(recording)) = recording else {
        let message = format!("the program ended before the recording did, with {status}");
        return Err(RecordError::Crash { message, frames: Vec::new() });
    };

    if let Some((ending, message)) = recording.stopped {
        let frames = executable.locations(recording.stacks.last().map_or(&[], Vec::as_slice));
        let on_core = || match recording.cores.last() {
            Some(core) => format!("{message} (on {})", core.id),
            None => message.clone(),
        };
        return Err(match ending {
            Ending::Unsupported => RecordError::Unsupported { what: message, frames },
            Ending::Crash => RecordError::Crash { message: on_core(), frames },
            Ending::Limit => RecordError::Limit { message: on_core(), frames },
            Ending::Refused => RecordError::Refused(message),
        });
    }
    Ok(Schedule {
        problem: *problem,
        launch: recording.launch,
        ops: recording.ops,
        cores: recording.cores,
        raised: recording.raised,
        sites: executable.sites(recording.stacks),
    })
}
