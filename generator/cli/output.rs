//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::text::printable;

/// The version of every JSON object that a command prints.
const JSON_FORMAT: u32 = 1;

/// A reader that stops early, as `head` does, is no failure: the command keeps its exit status.
fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub(super) fn has_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none()
}

pub(super) fn print(text: &str) -> Result<()> {
    to_stdout(|stdout| stdout.write_all(text.as_bytes()))
}

/// Prints the fields of `body` after `"format": 1`.
pub(super) fn json(body: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        format: u32,
        #[serde(flatten)]
        body: &'a T,
    }
    to_stdout(|stdout| {
        serde_json::to_writer_pretty(&mut *stdout, &Versioned { format: JSON_FORMAT, body })?;
        writeln!(stdout)
    })
}

/// A line on standard error. There is nowhere to report a failure to write it.
pub(super) fn note(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub(super) fn warn(warning: &str) {
    note(format_args!("warning: {}", printable(warning)));
}
