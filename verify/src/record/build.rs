//! From a program's sources to an executable that records it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::cache::{Cache, cache_dir};
use super::compiler::Compiler;
use super::libraries::Libraries;
use super::rewrite::rewrite;
use super::run::Request;
use super::symbols::{Executable, tidy};
use super::{BundleProgram, FileProgram, Program, RecordError, RecordLimits};
use super::{embedded, kinds, unmodelled};
use crate::Problem;
use crate::problem::Work;
use crate::schedule::{Buffer, Controls, CoreKind, Schedule, UnitFiles};

/// What messages call the launch text, as if it were a file.
const LAUNCH_FILE: &str = "--launch";
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// A compiled [`Program`], ready to record any number of problems from any thread.
#[derive(Debug)]
pub struct Build(Built);

#[derive(Debug)]
enum Built {
    /// Both are the same executable, unless the sources need one for each kind of core.
    Bundle { cube: Arc<Executable>, vector: Arc<Executable> },
    /// A launch may use sizes as template arguments, so it is compiled with its problem.
    File(FileProgram),
}

impl Build {
    /// Compiles and links a bundle, or finds the result in the cache. A lone file is only checked
    /// here, and compiled by [`Build::record`].
    pub fn new(program: &Program) -> Result<Self, RecordError> {
        match program {
            Program::Bundle(bundle) => {
                let job = Job::of_bundle(bundle)?;
                let cube = job.build(CoreKind::Cube)?;
                let vector = match cube.only {
                    Some(_) => job.build(CoreKind::Vector)?,
                    None => Arc::clone(&cube),
                };
                Ok(Self(Built::Bundle { cube, vector }))
            }
            Program::File(file) => {
                compiler_for(file.builtins)?;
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
        let request = Request { problem, controls, case, limits };
        match &self.0 {
            Built::Bundle { cube, vector } => {
                kinds::record(cube, || Ok(Arc::clone(vector)), request)
            }
            Built::File(file) => {
                file.column_blocks.check(problem).map_err(RecordError::Input)?;
                let (job, request) =
                    (Job::of_file(file, problem), Request { case: None, ..request });
                let cube = job.build(CoreKind::Cube)?;
                let mut schedule = kinds::record(&cube, || job.build(CoreKind::Vector), request)?;
                if schedule.cores.is_empty() {
                    return Err(RecordError::Refused(format!(
                        "`{}` launches no kernel",
                        file.launch
                    )));
                }
                schedule.launch.column_blocks = file.column_blocks;
                Ok(schedule)
            }
        }
    }
}

fn compiler_for(builtins: bool) -> Result<&'static Compiler, RecordError> {
    if builtins { Compiler::find_clang() } else { Compiler::find() }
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
    // A library may make the launch itself.
    let is_launch = file.launch.split_once("<<<").is_some_and(|(_, rest)| rest.contains(">>>"));
    if !is_launch && !file.builtins {
        return Err(RecordError::Input(format!(
            "`{}` is not a launch; write it as `kernel<<<32>>>(a, b, c)`",
            file.launch
        )));
    }
    check_options(&file.include_dirs, &file.defines)
}

fn check_options(include_dirs: &[PathBuf], defines: &[String]) -> Result<(), RecordError> {
    let refuse = |message| Err(RecordError::Input(message));
    if let Some(dir) = include_dirs.iter().find(|dir| !dir.is_dir()) {
        return refuse(format!("{}: not a folder", dir.display()));
    }
    let is_named = |define: &&String| define.starts_with(|c: char| c.is_alphabetic() || c == '_');
    match defines.iter().find(|define| !is_named(define)) {
        Some(define) => {
            refuse(format!("`{define}` is not a definition; write `NAME` or `NAME=VALUE`"))
        }
        None => Ok(()),
    }
}

/// One translation unit: a file, and text that follows it.
#[derive(Clone)]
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

/// How to try again with sources that did not compile.
#[derive(Clone, Copy)]
enum Leniency {
    None,
    /// Fields that catch overflow are not quite integers; rarely, code can tell.
    PlainFields,
    /// A library may name built-ins that the prelude lacks, in templates that no matmul uses. This
    /// is not the rule, as it also lets a template see what is declared after it.
    UsedTemplatesOnly,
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
    /// Present for `--builtins`.
    libraries: Option<Libraries>,
}

fn option(flag: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(flag), value.as_ref()].into_iter().collect()
}

/// `-I-` would be another option, and a word that begins with `@` a file of options.
fn dotted(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

fn options(include_dirs: &[PathBuf], defines: &[String]) -> Vec<OsString> {
    let includes = include_dirs.iter().map(|dir| option("-I", dotted(dir)));
    includes.chain(defines.iter().map(|define| option("-D", define))).collect()
}

impl Job {
    fn of_bundle(bundle: &BundleProgram) -> Result<Self, RecordError> {
        bundle.sources.iter().try_for_each(|source| check_source(&bundle.root.join(source)))?;
        check_options(&bundle.library_dirs, &bundle.defines)?;
        let library_dirs = bundle.library_dirs.iter().map(std::path::absolute);
        let library_dirs: Vec<PathBuf> = library_dirs
            .collect::<Result<_, _>>()
            .map_err(RecordError::system("find a library"))?;
        let cwd = dotted(&bundle.root);
        Ok(Self {
            units: bundle.sources.iter().map(|path| Unit::new(path.clone())).collect(),
            options: options(&[&bundle.include_dirs[..], &library_dirs].concat(), &bundle.defines),
            launch: None,
            prefix: bundle.prefix.clone(),
            libraries: bundle.builtins.then(|| Libraries::new(&cwd, &cwd, &library_dirs)),
            cwd,
        })
    }

    fn of_file(file: &FileProgram, problem: &Problem) -> Self {
        let (cwd, path) = (PathBuf::from("."), dotted(&file.path));
        let home = path.parent().unwrap_or(&cwd);
        Self {
            units: vec![Unit { path: file.path.clone(), trailer: starter(file, problem) }],
            options: options(&file.include_dirs, &file.defines),
            launch: Some(file.launch.clone()),
            prefix: None,
            libraries: file.builtins.then(|| Libraries::new(&cwd, home, &file.include_dirs)),
            cwd,
        }
    }

    fn build(&self, kind: CoreKind) -> Result<Arc<Executable>, RecordError> {
        let cache = Cache::open(&cache_dir()?)?;
        let own = embedded::unpack(&cache)?;
        let mut units = self.units.clone();
        if self.launch.is_none() {
            units.push(Unit {
                path: own.join("include/acl/acl.h"),
                trailer: embedded::bundle_start(self.prefix.as_deref()),
            });
        }
        let attempt = |leniency| self.attempt(&cache, &own, &units, kind, leniency);
        let built = match attempt(Leniency::None) {
            Err(RecordError::Compile(said)) if said.contains("WideField") => {
                attempt(Leniency::PlainFields)
            }
            built => built,
        };
        let (program, files) = match built.map_err(|error| self.explain(error, &own)) {
            Err(RecordError::Unsupported { .. }) if self.libraries.is_some() => {
                attempt(Leniency::UsedTemplatesOnly).map_err(|error| self.explain(error, &own))
            }
            built => built,
        }?;

        let mut sources = BTreeMap::new();
        let all: BTreeSet<&String> = files.iter().flatten().collect();
        for file in all.into_iter().filter(|file| !Path::new(file).starts_with(&own)) {
            // Clang marks `<built-in>` as it marks a file.
            if let Ok(bytes) = std::fs::read(self.cwd.join(file)) {
                sources.insert(file.clone(), String::from_utf8_lossy(&bytes).into_owned());
            }
        }
        let only = kinds::can_be_told_apart(&sources).then_some(kind);
        sources.extend(self.launch.clone().map(|text| (LAUNCH_FILE.to_owned(), text)));
        let units = units.iter().zip(&files).map(|(unit, files)| UnitFiles {
            is_kernel: unit.is_kernel(),
            files: files.iter().map(|file| tidy(file)).collect(),
        });
        let mut executable = Executable::new(program, own, sources, units.collect());
        (executable.only, executable.libraries) = (only, self.libraries.clone());
        Ok(Arc::new(executable))
    }

    fn explain(&self, error: RecordError, own: &Path) -> RecordError {
        let RecordError::Compile(said) = error else { return error };
        let said = said.replace(&format!("{}/", own.display()), "");
        match &self.libraries {
            Some(libraries) => unmodelled::explain_builtins(&said, &self.cwd, libraries),
            None => unmodelled::explain(&said, &self.cwd),
        }
    }

    /// The options that come before `unit`'s text.
    fn arguments(&self, own: &Path, unit: &Unit, kind: CoreKind) -> Vec<OsString> {
        let (stand_in, device) = (own.join("include"), own.join("include/device"));
        let has_kernel = self.launch.is_some() || unit.is_kernel();
        let (before, after, prelude) = match self.libraries {
            Some(_) if has_kernel => {
                (None, Some(device.join("fallback")), device.join("prelude.h"))
            }
            // A bundle's host code always calls the recorder's runtime, so it gets that `acl.h`.
            _ => (Some(&stand_in), None, stand_in.join("cubesmith/builtins.h")),
        };
        let mut arguments = Vec::from_iter(before.map(|dir| option("-I", dir)));
        arguments.extend(self.options.iter().cloned().chain(after.map(|dir| option("-I", dir))));
        if has_kernel {
            arguments.extend(kinds::macros(kind).map(|name| option("-D", name)));
            arguments.extend(["-include".into(), prelude.into()]);
        }
        arguments.extend(["-include".into(), dotted(&unit.path).into()]);
        arguments
    }

    /// Returns the executable, and the files that went into each unit.
    fn attempt(
        &self,
        cache: &Cache,
        own: &Path,
        units: &[Unit],
        kind: CoreKind,
        leniency: Leniency,
    ) -> Result<(PathBuf, Vec<BTreeSet<String>>), RecordError> {
        let builtins = self.libraries.is_some();
        let compiler = compiler_for(builtins)?;
        let mut shared = vec![OsString::from("-DCUBESMITH_RECORDING")];
        let mut flags = Vec::new();
        match leniency {
            Leniency::None => {}
            Leniency::PlainFields => shared.push("-DCUBESMITH_PLAIN_FIELDS".into()),
            Leniency::UsedTemplatesOnly => flags.push("-fdelayed-template-parsing"),
        }
        let compile = |unit: &Unit| {
            let arguments = [shared.clone(), self.arguments(own, unit, kind)].concat();
            let expanded = compiler.preprocess(&self.cwd, &arguments, &unit.trailer)?;
            let source = rewrite(&expanded, self.launch.is_none(), builtins);
            Ok((compiler.compile(cache, &self.cwd, &source.text, &flags)?, source.files))
        };
        let own_options = [&shared[..], &[option("-I", own.join("include"))]].concat();
        let own_object = |name| compiler.compile_recorder(cache, &own.join(name), &own_options);
        let runtime = if builtins { "runtime/builtins/runtime.cpp" } else { "runtime/runtime.cpp" };
        // Collected whole, so that the error reported does not depend on which thread was first.
        let (recorder, compiled): (_, Vec<Result<_, RecordError>>) = rayon::join(
            || [runtime, "runtime/statics_begin.cpp", "runtime/statics_end.cpp"].map(own_object),
            || units.par_iter().map(compile).collect(),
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
