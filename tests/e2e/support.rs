//! Runs the binary in a scratch folder.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Every test shares one build cache, since compiling C++ is most of their cost.
const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary.
pub fn cubesmith() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cubesmith"));
    command.env("CUBESMITH_CACHE_DIR", CACHE);
    command
}

/// Small fp16 cases that need few kernel variants.
pub const SMALL_CATALOG: &str = "name,m,n,k\nsquare,128,128,256\nragged,50,70,90\nempty,0,8,8\n";

/// Every file under `root`, by its relative path.
pub fn tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = walkdir::WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().into_owned();
    paths.filter(|path| path.is_file()).map(|path| (name(&path), fs::read(path).unwrap())).collect()
}

pub fn number(value: &Value, key: &str) -> f64 {
    value[key].as_f64().unwrap_or_else(|| panic!("no {key} in {value}"))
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

    /// Holds [`SMALL_CATALOG`] as `small.csv`, and its bundle as `out`.
    pub fn with_bundle() -> Self {
        let scratch = Self::new();
        scratch.write("small.csv", SMALL_CATALOG);
        scratch.run("generate small.csv --out out").exits(0);
        scratch
    }

    /// Deletes the cube's wait for its operands from a bundle.
    pub fn drop_a_wait(&self, bundle: &str) {
        let file = format!("{bundle}/kernel/block_cube.h");
        let text = self.read(&file);
        let is_wait = |line: &&str| line.contains("WaitFlag") && line.contains("MTE1_M>");
        self.edit(&file, text.lines().find(is_wait).expect("the cube waits for MTE1"), "");
    }

    /// Makes each `Mmad` of a bundle drop the sum so far, which changes nothing but values.
    pub fn drop_partial_sums(&self, bundle: &str) {
        let file = format!("{bundle}/kernel/tile_cube.h");
        self.edit(&file, "cmatrixInitVal = ", "cmatrixInitVal = true || ");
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

    /// Runs a shell script here, in which `cubesmith` is the binary.
    pub fn shell(&self, script: &str) -> Run {
        let mut command = Command::new("sh");
        command.current_dir(self.0.path()).env("CUBESMITH_CACHE_DIR", CACHE);
        command.env("CUBESMITH", env!("CARGO_BIN_EXE_cubesmith"));
        let script = format!("cubesmith() {{ \"$CUBESMITH\" \"$@\"; }}\n{script}");
        command.args(["-c", &script]).output().unwrap().into()
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_with(line, [""; 0])
    }

    /// Runs `line` with more arguments that need no quoting, such as paths.
    pub fn run_with(&self, line: &str, more: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        self.command(line).args(more).output().unwrap().into()
    }
}
