//! Edits the emitted kernels and host code one place at a time, and counts the edits that `verify` catches.
//! `docs/checks.md` describes the run.

mod edit;
mod host;
mod neighbours;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cubesmith_verify::record::{Build, BundleProgram, Program, RecordError, RecordLimits};
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::{Chip, Inputs, Options, Problem, Status, judge};
use rayon::prelude::*;
use regex::Regex;
use serde::Deserialize;

use edit::{Editor, Kind, Mutant, Mutants};

/// The share of each kind's effective mutants that must be caught.
const REQUIRED: f64 = 0.98;

/// A bundle to edit. Its cases are in `NAME.csv`.
struct Part {
    name: &'static str,
    api: &'static str,
    /// The templates whose files are edited.
    templates: &'static str,
    edits: fn(&mut Editor),
    /// Whether the host code is edited. Then the neighbours of each case are tried too, but for those
    /// of the twins, which are there only to be told apart.
    is_host: bool,
}

const PARTS: [Part; 3] = [
    Part {
        name: "basic",
        api: "basic",
        templates: r"templates/kernel/\w+\.h",
        edits: |editor| editor.device_code(),
        is_host: false,
    },
    Part {
        name: "matmul",
        api: "matmul",
        templates: r"templates/matmul/\w+\.h",
        edits: |editor| editor.device_code(),
        is_host: false,
    },
    Part {
        name: "host",
        api: "basic",
        templates: r"templates/(host/(api|catalog|launch|lookup)\.cpp|host/(problem|rules_bridge)\.h|kernel/variant\.asc)",
        edits: |editor| editor.host_code(),
        is_host: true,
    },
];

#[derive(Parser)]
struct Args {
    /// Try only this many mutants, drawn at random
    #[arg(long)]
    sample: Option<usize>,
    /// The seed of that draw
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Edit only this part: basic, matmul or host
    #[arg(long, value_parser = PARTS.map(|part| part.name))]
    only: Option<String>,
}

#[derive(Deserialize)]
struct Manifest {
    entry: Entry,
    cases: Vec<Case>,
    files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Entry {
    sources: Vec<std::path::PathBuf>,
    include_dirs: Vec<std::path::PathBuf>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    problem: Problem,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// No case's schedule differs.
    Unchanged,
    Caught,
    Survived,
}

/// An instrumented bundle, with each case's unedited schedule.
struct Subject {
    build: Build,
    mutants: Vec<Mutant>,
    /// Each with its index, if it is listed.
    cases: Vec<(Option<u32>, Schedule)>,
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let folder = tempfile::tempdir()?;
    let parts = PARTS.par_iter().filter(|it| args.only.as_ref().is_none_or(|only| only == it.name));
    let subjects = parts.map(|part| {
        let root = folder.path().join(part.name);
        let manifest = generate(&root, part)?;
        let mutants = instrument(&root, &manifest, part)?;
        Subject::new(&root, manifest, mutants, part)
    });
    let subjects = subjects.collect::<Result<Vec<_>>>()?;

    let mut chosen: Vec<(&Subject, u32, &Mutant)> = Vec::new();
    for subject in &subjects {
        chosen.extend((1..).zip(&subject.mutants).map(|(number, it)| (subject, number, it)));
    }
    fastrand::Rng::with_seed(args.seed).shuffle(&mut chosen);
    chosen.truncate(args.sample.unwrap_or(usize::MAX));
    chosen.sort_by_key(|&(_, number, mutant)| (&mutant.file, number));
    let fates = chosen.par_iter().map(|&(subject, number, it)| Ok((it, subject.fate(number)?)));
    let is_sound = report(&fates.collect::<Result<Vec<_>>>()?, args.sample.is_none())?;
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn generate(root: &Path, Part { name, api, .. }: &Part) -> Result<Manifest> {
    let catalog = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/mutation/{name}.csv"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_cubesmith"));
    let output =
        command.args(["generate", "--api", api]).arg(catalog).arg("--out").arg(root).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&fs::read(root.join("manifest.json"))?)?)
}

/// Edits the files whose first line names one of the part's templates. A template that makes many
/// files is edited in the first.
fn instrument(root: &Path, manifest: &Manifest, part: &Part) -> Result<Vec<Mutant>> {
    let template_name = Regex::new(part.templates)?;
    let (mut mutants, mut seen) = (Mutants::default(), BTreeSet::new());
    for file in manifest.files.keys() {
        let text = fs::read_to_string(root.join(file))?;
        let template = template_name.find(text.lines().next().unwrap_or_default());
        let is_spared = !part.is_host && file.starts_with("host/");
        if let Some(template) = template.filter(|it| seen.insert(it.as_str().to_owned()))
            && !is_spared
        {
            let edited = mutants.instrument(template.as_str(), &text, part.edits);
            fs::write(root.join(file), format!("#include \"../switch.h\"\n{edited}"))?;
        }
    }
    fs::write(root.join("switch.h"), include_str!("switch.h"))?;
    Ok(mutants.all)
}

impl Subject {
    fn new(root: &Path, manifest: Manifest, mutants: Vec<Mutant>, part: &Part) -> Result<Self> {
        let Manifest { entry, cases, .. } = manifest;
        let program = BundleProgram::new(root.to_owned(), entry.sources, entry.include_dirs);
        let build = Build::new(&Program::Bundle(program))?;
        let listed = (0..).zip(&cases).map(|(index, case)| (case, Some(index), case.problem));
        let centres = cases.iter().filter(|it| part.is_host && !it.name.contains("twin"));
        let unlisted = centres.flat_map(|case| {
            neighbours::of(&case.problem).into_iter().map(move |problem| (case, None, problem))
        });
        let mut recorded = Vec::new();
        for (Case { name, .. }, index, problem) in listed.chain(unlisted) {
            let schedule = build.record(&problem, index, &limits(0))?;
            ensure!(
                passes(&schedule, Inputs::Exact)?,
                "{name} fails without any edit: {problem:?}"
            );
            recorded.push((index, schedule));
        }
        Ok(Self { build, mutants, cases: recorded })
    }

    /// A survivor passes every check on every case that it changes, with both kinds of input.
    fn fate(&self, number: u32) -> Result<Fate> {
        let mut fate = Fate::Unchanged;
        for (index, original) in &self.cases {
            let schedule = match self.build.record(&original.problem, *index, &limits(number)) {
                Err(
                    RecordError::Crash { .. }
                    | RecordError::Limit { .. }
                    | RecordError::Refused(_)
                    | RecordError::Unsupported { .. },
                ) => return Ok(Fate::Caught),
                recorded => recorded?,
            };
            if schedule.raised.len() == original.raised.len()
                && schedule.launch.workspace_bytes == original.launch.workspace_bytes
                && issued(&schedule).eq(issued(original))
            {
                continue;
            }
            if !passes(&schedule, Inputs::Exact)? || !passes(&schedule, Inputs::Random)? {
                return Ok(Fate::Caught);
            }
            fate = Fate::Survived;
        }
        Ok(fate)
    }
}

/// Far above what the cases need, yet quick to stop a mutant that loops for ever. `switch.h` reads
/// the mutant's number from them.
fn limits(mutant: u32) -> RecordLimits {
    let mut limits = RecordLimits::default();
    (limits.instructions, limits.time) = (1_000_000 + u64::from(mutant), Duration::from_secs(2));
    limits
}

fn issued(schedule: &Schedule) -> impl Iterator<Item = impl PartialEq> {
    let steps =
        schedule.cores.iter().flat_map(|core| core.steps.iter().map(|&step| (core.id, step)));
    steps.map(|(core, step)| (core, schedule.op(step).instruction, step.gm_offset))
}

/// Our kernels have no warnings, so a warning catches a mutant too.
fn passes(schedule: &Schedule, inputs: Inputs) -> Result<bool> {
    let mut options = Options::default();
    (options.inputs, options.deny_warnings) = (inputs, true);
    Ok(judge(schedule, &Chip::default(), &options)?.status == Status::Pass)
}

/// Prints the counts and the survivors, and says whether they are acceptable.
fn report(fates: &[(&Mutant, Fate)], is_whole: bool) -> Result<bool> {
    let mut by_kind = BTreeMap::<Kind, [u32; 3]>::new();
    fates
        .iter()
        .for_each(|&(mutant, fate)| by_kind.entry(mutant.kind).or_default()[fate as usize] += 1);
    let mut is_sound = true;
    println!("{:24} {:>9} {:>6} {:>8} {:>7}", "edit", "no change", "caught", "survived", "share");
    for (kind, [unchanged, caught, survived]) in by_kind {
        let share = f64::from(caught) / f64::from(caught + survived);
        is_sound &= !is_whole || share >= REQUIRED;
        println!("{kind:24} {unchanged:9} {caught:6} {survived:8} {:6.1}%", 100.0 * share);
    }
    let mut by_file = BTreeMap::<&str, usize>::new();
    for &(mutant, fate) in fates {
        *by_file.entry(&mutant.file).or_default() += usize::from(fate == Fate::Caught);
    }
    // A file in which nothing is caught is one that no case runs.
    is_sound &= !is_whole || by_file.values().all(|&caught| caught > 0);
    println!("caught by file: {by_file:?}");
    let harmless: BTreeMap<String, String> =
        toml::from_str(include_str!("harmless.toml")).context("harmless.toml")?;
    for &(mutant, fate) in fates.iter().filter(|it| it.1 != Fate::Caught) {
        let reason = harmless.get(&mutant.change);
        is_sound &= fate == Fate::Unchanged || reason.is_some();
        let verdict = match (fate, reason) {
            (Fate::Unchanged, _) => "changes no schedule".to_owned(),
            (_, Some(reason)) => format!("survives. {reason}"),
            (_, None) => "SURVIVES, and harmless.toml gives no reason".to_owned(),
        };
        println!("{}: {} {verdict}", mutant.file, mutant.change);
    }
    Ok(is_sound)
}
