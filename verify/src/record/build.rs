//! From a program's sources to an executable that records it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::cache::{Cache, cache_dir};
use super::compiler::Compiler;
use super::rewrite::rewrite;
use super::symbols::{Executable, tidy};
use super::{BundleProgram, FileProgram, Program, RecordError, RecordLimits};
use super::{embedded, run, unmodelled};
use crate::Problem;
use crate::problem::Work;
use crate::schedule::{Buffer, Controls, Schedule, UnitFiles};

/// What messages call the launch text, as if it were a file.
const LAUNCH_FILE: &str = "--launch";
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// A compiled [`Program`], ready to record any number of problems from any thread.
#[derive(Debug)]
pub struct Build(Built);

#[derive(Debug)]
enum Built {
    Bundle(Arc<Executable>),
    /// A launch may use sizes as template arguments, so it is compiled with its problem.
    File(FileProgram),
}

impl Build {
    /// Compiles and links a bundle, or finds the result in the cache. A lone file is only checked
    /// here, and compiled by [`Build::record`].
    pub fn new(program: &Program) -> Result<Self, RecordError> {
        match program {
            Program::Bundle(bundle) => Ok(Self(Built::Bundle(Job::of_bundle(bundle)?.build()?))),
            Program::File(file) => {
                Compiler::find()?;
                check_file(file)?;
                Ok(Self(Built::File(file.clone())))
            }
        }
    }

    /// Runs the host code and then the kernel on each core. `case` picks one of a bundle's listed
    /// cases by index; without it the bundle is asked by shape.
    pub fn record(
        &self,
        problem: &Problem,
        case: Option<u32>,
        limits: &RecordLimits,
    ) -> Result<Schedule, RecordError> {
        self.record_with(problem, &Controls::of(&Work::even(problem)), case, limits)
    }

    /// [`Build::record`] with a routing, or per-tensor scales, of the caller's.
    pub fn record_with(
        &self,
        problem: &Problem,
        controls: &Controls,
        case: Option<u32>,
        limits: &RecordLimits,
    ) -> Result<Schedule, RecordError> {
        controls.check(problem).map_err(RecordError::Input)?;
        match &self.0 {
            Built::Bundle(executable) => run::record(executable, problem, controls, case, limits),
            Built::File(file) => {
                file.column_blocks.check(problem).map_err(RecordError::Input)?;
                let executable = Job::of_file(file, problem).build()?;
                let mut schedule = run::record(&executable, problem, controls, None, limits)?;
                schedule.launch.column_blocks = file.column_blocks;
                Ok(schedule)
            }
        }
    }
}

fn check_source(path: &Path) -> Result<(), RecordError> {
    let refuse =
        |why: &dyn std::fmt::Display| RecordError::Input(format!("{}: {why}", path.display()));
    let metadata = std::fs::metadata(path).map_err(|error| refuse(&error))?;
    if !metadata.is_file() {
        return Err(refuse(&"not a file"));
    }
    if metadata.len() > MAX_SOURCE_BYTES {
        return Err(refuse(&format_args!(
            "a source may have at most {} MiB",
            MAX_SOURCE_BYTES >> 20
        )));
    }
    if std::fs::read(path).map_err(|error| refuse(&error))?.contains(&0) {
        return Err(refuse(&"not UTF-8 source text; if it is UTF-16, save it as UTF-8"));
    }
    Ok(())
}

fn check_file(file: &FileProgram) -> Result<(), RecordError> {
    check_source(&file.path)?;
    let refuse = |message| Err(RecordError::Input(message));
    if !file.launch.split_once("<<<").is_some_and(|(_, rest)| rest.contains(">>>")) {
        return refuse(format!(
            "`{}` is not a launch; write it as `kernel<<<32>>>(a, b, c)`",
            file.launch
        ));
    }
    if let Some(dir) = file.include_dirs.iter().find(|dir| !dir.is_dir()) {
        return refuse(format!("{}: not a folder", dir.display()));
    }
    let is_named = |define: &&String| define.starts_with(|c: char| c.is_alphabetic() || c == '_');
    match file.defines.iter().find(|define| !is_named(define)) {
        Some(define) => {
            refuse(format!("`{define}` is not a definition; write `NAME` or `NAME=VALUE`"))
        }
        None => Ok(()),
    }
}

/// One translation unit: a file, and text that follows it.
struct Unit {
    path: PathBuf,
    trailer: String,
}

impl Unit {
    fn new(path: PathBuf) -> Self {
        Self { path, trailer: String::new() }
    }

    fn is_kernel(&self) -> bool {
        self.path.extension().is_some_and(|it| it == "asc")
    }
}

struct Job {
    /// Paths stay relative to this, so that copies of a bundle share their objects.
    cwd: PathBuf,
    units: Vec<Unit>,
    options: Vec<OsString>,
    /// A lone file's launch text. A bundle has none, and is started through its C API.
    launch: Option<String>,
    /// Of a bundle's C API.
    prefix: Option<String>,
}

fn option(flag: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(flag), value.as_ref()].into_iter().collect()
}

/// `-I-` would be another option, and a word that begins with `@` a file of options.
fn dotted(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

impl Job {
    fn of_bundle(bundle: &BundleProgram) -> Result<Self, RecordError> {
        bundle.sources.iter().try_for_each(|source| check_source(&bundle.root.join(source)))?;
        Ok(Self {
            cwd: dotted(&bundle.root),
            units: bundle.sources.iter().map(|path| Unit::new(path.clone())).collect(),
            options: bundle.include_dirs.iter().map(|dir| option("-I", dotted(dir))).collect(),
            launch: None,
            prefix: bundle.prefix.clone(),
        })
    }

    fn of_file(file: &FileProgram, problem: &Problem) -> Self {
        let includes = file.include_dirs.iter().map(|dir| option("-I", dotted(dir)));
        let defines = file.defines.iter().map(|define| option("-D", define));
        Self {
            cwd: ".".into(),
            units: vec![Unit { path: file.path.clone(), trailer: starter(file, problem) }],
            options: includes.chain(defines).collect(),
            launch: Some(file.launch.clone()),
            prefix: None,
        }
    }

    fn build(mut self) -> Result<Arc<Executable>, RecordError> {
        let cache = Cache::open(&cache_dir()?)?;
        let own = embedded::unpack(&cache)?;
        if self.launch.is_none() {
            self.units.push(Unit {
                path: own.join("include/acl/acl.h"),
                trailer: embedded::bundle_start(self.prefix.as_deref()),
            });
        }
        let built = match self.attempt(&cache, &own, false) {
            // Fields that catch overflow are not quite integers; rarely, code can tell.
            Err(RecordError::Compile(said)) if said.contains("WideField") => {
                self.attempt(&cache, &own, true)
            }
            built => built,
        };
        let (program, files) = built.map_err(|error| match error {
            RecordError::Compile(said) => {
                unmodelled::explain(&said.replace(&format!("{}/", own.display()), ""), &self.cwd)
            }
            error => error,
        })?;

        let mut sources = BTreeMap::new();
        let all: BTreeSet<&String> = files.iter().flatten().collect();
        for file in all.into_iter().filter(|file| !Path::new(file).starts_with(&own)) {
            // Clang marks `<built-in>` as it marks a file.
            if let Ok(bytes) = std::fs::read(self.cwd.join(file)) {
                sources.insert(file.clone(), String::from_utf8_lossy(&bytes).into_owned());
            }
        }
        unmodelled::check_sources(&sources)?;
        sources.extend(self.launch.map(|text| (LAUNCH_FILE.to_owned(), text)));
        let units = self.units.iter().zip(&files).map(|(unit, files)| UnitFiles {
            is_kernel: unit.is_kernel(),
            files: files.iter().map(|file| tidy(file)).collect(),
        });
        Ok(Arc::new(Executable::new(program, own, sources, units.collect())))
    }

    /// Returns the executable, and the files that went into each unit.
    fn attempt(
        &self,
        cache: &Cache,
        own: &Path,
        plain_fields: bool,
    ) -> Result<(PathBuf, Vec<BTreeSet<String>>), RecordError> {
        let compiler = Compiler::find()?;
        let mut shared = vec![option("-I", own.join("include")), "-DCUBESMITH_RECORDING".into()];
        shared.extend(plain_fields.then(|| "-DCUBESMITH_PLAIN_FIELDS".into()));
        let compile = |unit: &Unit| {
            let mut arguments = [&shared[..], &self.options].concat();
            if self.launch.is_some() || unit.is_kernel() {
                arguments
                    .extend(["-include".into(), own.join("include/cubesmith/builtins.h").into()]);
            }
            arguments.extend(["-include".into(), dotted(&unit.path).into()]);
            let expanded = compiler.preprocess(&self.cwd, &arguments, &unit.trailer)?;
            let source = rewrite(&expanded, self.launch.is_none());
            Ok((compiler.compile(cache, &self.cwd, &source.text)?, source.files))
        };
        // Collected whole, so that the error reported does not depend on which thread was first.
        let own_object = |name| compiler.compile_recorder(cache, &own.join(name), &shared);
        let (recorder, compiled): (_, Vec<Result<_, RecordError>>) = rayon::join(
            || {
                ["runtime/runtime.cpp", "runtime/statics_begin.cpp", "runtime/statics_end.cpp"]
                    .map(own_object)
            },
            || self.units.par_iter().map(compile).collect(),
        );
        let (objects, files): (Vec<_>, Vec<_>) = compiled.into_iter().collect::<Result<_, _>>()?;
        // The linker keeps this order, so the program's variables lie between the two marks.
        let [recorder, begin, end] = recorder;
        let program =
            compiler.link(cache, &[vec![recorder?, begin?], objects, vec![end?]].concat())?;
        Ok((program, files))
    }
}

/// The C++ that gives the launch text its names, and makes the launch.
fn starter(file: &FileProgram, problem: &Problem) -> String {
    let words: BTreeSet<&str> =
        file.launch.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let mut text =
        String::from("#include \"cubesmith/driver.h\"\nstatic void CubesmithLaunch() {\n");
    // Only the sizes that are named, so that other launches compile once for all problems.
    let sizes =
        [("m", problem.m), ("n", problem.n), ("k", problem.k), ("batch", problem.batch().count())];
    let sizes = sizes.into_iter().chain(problem.groups.map(|groups| ("groups", groups)));
    for (name, value) in sizes.filter(|(name, _)| words.contains(name)) {
        let _ = writeln!(text, "#undef {name}\nconstexpr int64_t {name} = {value};");
    }
    for (index, name) in Buffer::ALL.iter().enumerate() {
        let _ = writeln!(text, "constexpr auto {name} = cubesmith_record::ArgumentFor({index});");
    }
    let _ = write!(
        text,
        "using cubesmith_record::in_gm;\nconstexpr void* stream = nullptr;\n\
         cubesmith_record::DeclareWorkspace({}u);\n#line 1 \"{LAUNCH_FILE}\"\n{}\n;}}\n\
         #line 1 \"<recorder>\"\nvoid cubesmith_record::Start(const Request&) {{ CubesmithLaunch(); }}\n",
        file.workspace_bytes, file.launch,
    );
    text
}
