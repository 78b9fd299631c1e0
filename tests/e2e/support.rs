//! Runs the binary in a scratch folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary. Every test shares one build cache, since compiling C++ is most of their cost.
pub fn cubesmith() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cubesmith"));
    command.env("CUBESMITH_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

/// A finished run.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "expected {text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let value: Value = serde_json::from_str(&self.stdout).expect("standard output is JSON");
        assert_eq!(value["format"], 1);
        value
    }

    /// The `cases` of the JSON output.
    #[track_caller]
    pub fn cases(&self) -> Vec<Value> {
        self.json()["cases"].as_array().expect("the output lists cases").clone()
    }
}

/// A temporary working directory.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces the first `from` in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} has no {from:?}");
        self.write(name, text.replacen(from, to, 1));
    }

    /// The binary, set to run here with the arguments of `line`, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = cubesmith();
        command.current_dir(self.0.path()).args(shlex::split(line).expect("the quotes balance"));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_with(line, [""; 0])
    }

    /// Runs `line` with more arguments that need no quoting, such as paths.
    pub fn run_with(&self, line: &str, more: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        self.command(line).args(more).output().unwrap().into()
    }
}
