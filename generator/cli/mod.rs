//! The command line: one file a command.

mod args;
mod bench;
mod calibrate;
mod check;
mod diff;
mod exit;
mod explain;
mod files;
mod generate;
mod output;
mod plan;
mod report;
mod source;
mod sweep;
mod values;
mod verify;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use exit::Exit;

/// The same file as in each bundle's Python package, for those who have no bundle yet.
const CAPTURE_SCRIPT: &str =
    include_str!("../../templates/project/bindings/python/cubesmith/catalog.py");

const AFTER_HELP: &str = "\
Examples:
  cubesmith plan --shape m=4096,n=4096,k=4096,dtype=bf16
  cubesmith generate shapes.csv --out kernels --verify
  cubesmith diff old-kernels kernels

Exit status:
  0  all is well
  1  a finding or a difference
  2  bad usage or input
  3  could not judge: an unsupported construct, a limit, or no C++ compiler";

/// Plans, emits and verifies batch matmul kernels for the Ascend 950PR, without an NPU
#[derive(Parser)]
#[command(name = "cubesmith", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Use at most this many threads [default: one for each processor]
    #[arg(long, short, global = true, value_name = "N", display_order = 900)]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Plan(plan::Args),
    Generate(generate::Args),
    Verify(verify::Args),
    Diff(diff::Args),
    Report(report::Args),
    Explain(explain::Args),
    Sweep(sweep::Args),
    Bench(bench::Args),
    Calibrate(calibrate::Args),
    /// Print the Python module that writes the catalog of a PyTorch model
    #[command(after_help = "Example:\n  cubesmith capture-script > cubesmith_capture.py")]
    CaptureScript,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(cubesmith completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the `cubesmith` program on this process's arguments.
pub fn run_command_line() -> ExitCode {
    let exit = run(Cli::parse()).unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        Exit::of(&error)
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> Result<Exit> {
    if let Some(jobs) = cli.jobs {
        let processors = std::thread::available_parallelism().unwrap_or(jobs);
        // A few more threads than processors cost little; thousands would only exhaust memory.
        let threads = jobs.get().min(4 * processors.get());
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    match cli.command {
        Command::Plan(args) => plan::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Sweep(args) => sweep::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Calibrate(args) => calibrate::run(&args),
        Command::Report(args) => report::run(&args),
        Command::CaptureScript => output::print(CAPTURE_SCRIPT).map(|()| Exit::Success),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cubesmith", &mut script);
            output::print(&String::from_utf8(script)?)?;
            Ok(Exit::Success)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent_and_every_command_shows_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let example = format!("cubesmith {}", command.get_name());
            assert!(help.contains(&example), "`{example} --help` has no example");
        }
    }
}
