//! Runs the recording program for one problem.

use std::collections::BTreeSet;
use std::io::BufReader;
use std::process::{Command, Stdio};

use strum::VariantArray;

use super::endless::{LoopWatch, enclosing_loop};
use super::stream::{self, Ending, Recording};
use super::symbols::Executable;
use super::{RecordError, RecordLimits, cache};
use crate::problem::Role;
use crate::schedule::{Buffer, Controls, CoreKind, SiteId};
use crate::{Location, Problem};

/// What a run is asked for.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub problem: &'a Problem,
    pub controls: &'a Controls,
    pub case: Option<u32>,
    pub limits: &'a RecordLimits,
}

/// The program enforces its own limits, so that it can say where it was when it reached one.
/// `used_elsewhere` is the [`Recording::inferred_from`] of the other kind of core's build.
pub(super) fn record(
    executable: &Executable,
    Request { problem, controls, case, limits }: Request,
    used_elsewhere: Option<u32>,
) -> Result<Recording, RecordError> {
    cache::mark_used(&executable.path);
    let seconds = limits.time.as_secs().clamp(1, 1 << 24);
    // As `Unit` in `runtime/runtime.h`.
    let only = executable.only.map_or(0, |kind| if kind == CoreKind::Cube { 1 } else { 2 });
    let bytes_of = |&role: &Role| problem.tensor(role).map_or(0, |it| it.span_bytes()).to_string();
    let mut command = Command::new(&executable.path);
    command
        .arg(case.map_or(-1, i64::from).to_string())
        .args(problem.canonical().api_words().iter().map(u64::to_string))
        .env(
            "CUBESMITH_LIMITS",
            format!("{} {seconds} {}", limits.instructions, limits.memory_bytes),
        )
        .env("CUBESMITH_SHARE", format!("{only} {}", used_elsewhere.unwrap_or(0)))
        .env("RECORDED_TENSOR_BYTES", Vec::from_iter(Role::VARIANTS.iter().map(bytes_of)).join(" "))
        .env("CUBESMITH_CONTROLS", spell_controls(problem, controls));
    let recording = run(&mut command, Some(&LoopWatch::new(problem, limits)))?;
    if let Some((sites, core)) = recording.endless.as_ref().zip(recording.cores.last()) {
        let (count, core) = (core.steps.len(), core.id);
        return Err(RecordError::Limit {
            message: format!(
                "this looks like an endless loop: after {count} instructions, {core} has long \
                 reached no new place in any tensor"
            ),
            frames: locate_loop(executable, &mut command, &recording, sites),
        });
    }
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
    Ok(recording)
}

fn run(command: &mut Command, watch: Option<&LoopWatch>) -> Result<Recording, RecordError> {
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = child
        .map_err(RecordError::system(format_args!("run {}", command.get_program().display())))?;
    let read = |pipe| stream::read(BufReader::with_capacity(1 << 16, pipe), watch).ok();
    let recording = child.stdout.take().and_then(read);
    // The pipe is closed by now, which ends a program that is still writing.
    let status = child.wait().map_err(RecordError::system("wait for the recording"))?;
    recording.ok_or_else(|| RecordError::Crash {
        message: format!("the program ended before the recording did, with {status}"),
        frames: Vec::new(),
    })
}

/// Call stacks cannot tell a call that never ends from one that is made again and again, so the
/// program runs once more, to try which of its functions return.
fn locate_loop(
    executable: &Executable,
    command: &mut Command,
    stuck: &Recording,
    repeated: &BTreeSet<SiteId>,
) -> Vec<Location> {
    let count: usize = stuck.cores.iter().map(|core| core.steps.len()).sum();
    let again = run(command.env("CUBESMITH_STUCK_AT", count.to_string()), None).unwrap_or_default();
    let inside = executable.frames(again.stacks.last().map_or(&[], Vec::as_slice));
    let stacks = repeated.iter().filter_map(|site| stuck.stacks.get(site.0 as usize));
    let stacks: Vec<_> = stacks.map(|stack| executable.frames(stack)).collect();
    executable.located(&enclosing_loop(inside, &stacks, |file| executable.source(file)))
}

/// What `runtime/controls.cpp` reads: for each tensor its buffer, its size and its bytes.
fn spell_controls(problem: &Problem, controls: &Controls) -> String {
    let spell = |role| {
        let bytes = controls.bytes(problem, role)?;
        let head = [Buffer::from(role) as usize, bytes.len()].into_iter();
        Some(head.chain(bytes.into_iter().map(usize::from)).map(|number| format!(" {number}")))
    };
    problem.tensors().filter_map(|tensor| spell(tensor.role)).flatten().collect()
}
