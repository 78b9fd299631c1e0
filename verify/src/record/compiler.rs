//! Runs the host C++ compiler: preprocess, compile, link.

use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

use super::RecordError;
use super::cache::{self, Cache};

/// A compiler gets 5 minutes of processor time and 8 GiB. A shell is the one way to set these
/// before the driver starts its own children, short of forking this whole process. It
/// cannot raise a limit that is lower already, and that is no error.
const UNDER_LIMITS: &str = r#"{ ulimit -t 300; ulimit -v 8388608; } 2>/dev/null; exec "$@""#;
/// How compilers, linkers and the loader say that they are out of memory.
const OUT_OF_MEMORY: [&str; 4] =
    ["memory exhausted", ": out of memory", "Cannot allocate memory", "failed to map segment"];
/// What the shell returns for a command that cannot be run, or found.
const NOT_RUNNABLE: [Option<i32>; 2] = [Some(126), Some(127)];
const MAX_ERROR_LINES: usize = 60;

const LANGUAGE: &str = "-std=gnu++17";
const OBJECT: [&str; 5] = ["-c", "-pipe", LANGUAGE, "-ffunction-sections", "-fdata-sections"];
/// Call stacks are read from frame pointers, at the addresses that the debug information has.
const WALKABLE: [&str; 3] = ["-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-pie"];
/// `runtime/main.cpp` defines a handler for each of these.
const SANITIZE: &str = "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,bounds,\
                        return,unreachable,float-cast-overflow";

/// A library's warnings are not the user's, and would bury an error. A guess at a misspelt name
/// would hide that the name is missing. The pattern keeps a variable that was never set from
/// passing as 0.
const LIBRARY_DIALECT: [&str; 3] = ["-w", "-fno-spell-checking", "-ftrivial-auto-var-init=pattern"];

/// The device compiler links each kernel file alone, so a library's header may define a variable.
const LIBRARY_LINKING: [&str; 1] = ["-Wl,--allow-multiple-definition"];

#[derive(Debug)]
pub(super) struct Compiler {
    command: Vec<OsString>,
    version: Vec<u8>,
    /// Further flags for a kernel's text.
    dialect: &'static [&'static str],
    /// And for the link.
    linking: &'static [&'static str],
}

impl Compiler {
    /// `$CXX`, which may have several words, or else `c++`.
    pub fn find() -> Result<&'static Self, RecordError> {
        static FOUND: OnceLock<Result<Compiler, RecordError>> = OnceLock::new();
        let probe = || Self::probe(chosen().unwrap_or_else(|| "c++".into()));
        FOUND.get_or_init(probe).as_ref().map_err(Clone::clone)
    }

    /// `$CXX` if that is a clang, or else `clang++`. No other compiler has address spaces in C++.
    pub fn find_clang() -> Result<&'static Self, RecordError> {
        static FOUND: OnceLock<Option<Compiler>> = OnceLock::new();
        let probe = || {
            let names = chosen().into_iter().chain(["clang++".into()]);
            let mut found = names.filter_map(|name| Self::probe(name).ok());
            let clang = found.find(|it| String::from_utf8_lossy(&it.version).contains("clang"))?;
            Some(Self { dialect: &LIBRARY_DIALECT, linking: &LIBRARY_LINKING, ..clang })
        };
        FOUND.get_or_init(probe).as_ref().ok_or_else(|| {
            RecordError::Input(
                "--builtins needs clang++; install it (`apt install clang`), or name it in CXX"
                    .into(),
            )
        })
    }

    fn probe(name: String) -> Result<Self, RecordError> {
        let mut command: Vec<OsString> = match Path::new(&name).is_file() {
            true => vec![name.clone().into()],
            false => name.split_whitespace().map(Into::into).collect(),
        };
        // The compiler is run from other folders.
        if name.contains('/') && Path::new(&command[0]).is_file() {
            command[0] =
                std::path::absolute(&command[0]).map_err(RecordError::system("find CXX"))?.into();
        }
        let mut compiler = Self { command, version: Vec::new(), dialect: &[], linking: &[] };
        match compiler.command().arg("--version").output() {
            Ok(output) if output.status.success() => compiler.version = output.stdout,
            failed => {
                let said = failed.map(|output| output.stderr).unwrap_or_default();
                let shortage = memory_shortage(&String::from_utf8_lossy(&said));
                return Err(shortage.unwrap_or(RecordError::NoCompiler(name)));
            }
        }
        Ok(compiler)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", UNDER_LIMITS, "sh"]).args(&self.command).stdin(Stdio::null());
        // Messages are searched for names, so they must be in English and in plain quotes.
        command.env("LC_ALL", "C");
        command
    }

    fn run(&self, command: &mut Command) -> Result<Vec<u8>, RecordError> {
        let Output { status, stdout, stderr } =
            command.output().map_err(RecordError::system("start the C++ compiler"))?;
        if status.success() {
            return Ok(stdout);
        }
        if NOT_RUNNABLE.contains(&status.code()) {
            return Err(RecordError::NoCompiler(self.command[0].to_string_lossy().into_owned()));
        }
        let said = String::from_utf8_lossy(&stderr);
        if let Some(shortage) = memory_shortage(&said) {
            return Err(shortage);
        }
        let lines: Vec<&str> = said.lines().take(MAX_ERROR_LINES).collect();
        Err(RecordError::Compile(match lines.is_empty() {
            true => format!("the compiler ended with {status}"),
            false => lines.join("\n"),
        }))
    }

    /// Expands the files that `arguments` include, followed by `text`.
    pub fn preprocess(
        &self,
        cwd: &Path,
        arguments: &[OsString],
        text: &str,
    ) -> Result<Vec<u8>, RecordError> {
        let input = tempfile::tempfile().and_then(|mut file| {
            file.write_all(text.as_bytes())?;
            file.rewind().map(|()| file)
        });
        let input = input.map_err(RecordError::system("write a temporary file"))?;
        let mut command = self.command();
        command.current_dir(cwd).args(["-E", LANGUAGE]).args(self.dialect).args(arguments);
        command.args(["-x", "c++", "-"]);
        self.run(command.stdin(input))
    }

    /// Compiles preprocessed text. Errors quote their lines from the files under `cwd`.
    pub fn compile(
        &self,
        cache: &Cache,
        cwd: &Path,
        text: &[u8],
        more: &[&str],
    ) -> Result<PathBuf, RecordError> {
        // Unoptimised code compiles fastest and keeps every call on the stack. The device compiler
        // is a clang, to which narrowing in braces is an error.
        let own = ["-O0", "-g1", SANITIZE, "-Werror=narrowing"];
        let flags = [&OBJECT[..], &WALKABLE, &own, self.dialect, more].concat();
        cache.entry(&self.key(&flags, [text]), |object| {
            let source = object.with_extension("ii");
            std::fs::write(&source, text).map_err(RecordError::system("write to the cache"))?;
            self.build(self.command().current_dir(cwd).args(flags).arg(source), object)
        })
    }

    /// Compiles the recorder itself. Its folder is named by its content, so the path is key enough.
    pub fn compile_recorder(
        &self,
        cache: &Cache,
        source: &Path,
        options: &[OsString],
    ) -> Result<PathBuf, RecordError> {
        let flags = [&OBJECT[..], &WALKABLE, &["-O2"]].concat();
        let words = || options.iter().map(OsString::as_os_str).chain([source.as_os_str()]);
        cache.entry(&self.key(&flags, words().map(OsStr::as_encoded_bytes)), |object| {
            self.build(self.command().args(flags).args(words()), object)
        })
    }

    /// Code that nothing reaches is dropped, so a sample's `main` needs no runtime library.
    pub fn link(&self, cache: &Cache, objects: &[PathBuf]) -> Result<PathBuf, RecordError> {
        let flags = [&["-no-pie", "-Wl,--gc-sections,--wrap=main"], self.linking].concat();
        let names = objects.iter().filter_map(|path| path.file_name()).map(OsStr::as_encoded_bytes);
        cache.entry(&self.key(&flags, names), |program| {
            self.build(self.command().args(&flags).args(objects), program)
        })
    }

    fn build(&self, command: &mut Command, product: &Path) -> Result<(), RecordError> {
        command.arg("-o").arg(product).envs(product.parent().map(|scratch| ("TMPDIR", scratch)));
        self.run(command).map(drop)
    }

    fn key<'a>(&'a self, flags: &[&'a str], inputs: impl IntoIterator<Item = &'a [u8]>) -> String {
        let command = self.command.iter().map(|word| word.as_encoded_bytes());
        let flags = flags.iter().map(|flag| flag.as_bytes());
        cache::key(command.chain([&self.version[..]]).chain(flags).chain(inputs))
    }
}

fn chosen() -> Option<String> {
    std::env::var("CXX").ok().filter(|name| !name.trim().is_empty())
}

/// Only the first line counts: later ones may quote the source.
fn memory_shortage(said: &str) -> Option<RecordError> {
    let first = said.lines().find(|line| !line.is_empty())?;
    let is_short = OUT_OF_MEMORY.iter().any(|words| first.contains(words));
    (is_short && !first.contains(" error: #error")).then(|| RecordError::Limit {
        message: format!(
            "the C++ compiler ran out of memory; it gets 8 GiB, or less under `ulimit -v`: {first}"
        ),
        frames: Vec::new(),
    })
}
