//! Compiles a kernel's own text against the recording headers and runs it to get a schedule.

mod build;
mod cache;
mod compiler;
mod embedded;
mod endless;
mod kinds;
mod libraries;
mod rewrite;
mod run;
mod stream;
mod symbols;
mod unmodelled;

use std::path::PathBuf;
use std::time::Duration;

pub use build::Build;
pub use cache::cache_dir;

use crate::Location;
use crate::schedule::ColumnBlocks;

/// What to record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Program {
    /// Kernels with host code that launches them through the bundle's C API.
    Bundle(BundleProgram),
    /// One file that defines a kernel, and the launch to try.
    File(FileProgram),
}

/// The sources of a bundle. Paths are relative to `root`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BundleProgram {
    /// The bundle's folder.
    pub root: PathBuf,
    /// The translation units, host and kernel.
    pub sources: Vec<PathBuf>,
    /// Where their includes are found.
    pub include_dirs: Vec<PathBuf>,
    /// What stands for `cubesmith` in the C API's names and in its header's, if anything does.
    pub prefix: Option<String>,
    /// As [`FileProgram::builtins`].
    pub builtins: bool,
    /// The folders of the user's AscendC, for `builtins`. These are not relative to `root`.
    pub library_dirs: Vec<PathBuf>,
    /// As the compiler's `-D`: `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

impl BundleProgram {
    /// One of `include_dirs` must hold `cubesmith.h`, the C API that the recorder calls.
    pub fn new(root: PathBuf, sources: Vec<PathBuf>, include_dirs: Vec<PathBuf>) -> Self {
        Self { root, sources, include_dirs, ..Self::default() }
    }
}

/// Anyone's kernel.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileProgram {
    /// The source file. A `main` in it is ignored.
    pub path: PathBuf,
    /// A C++ launch such as `kernel<<<32>>>(a, b, c)`. It may name `a`, `b`, `c`, `bias`,
    /// `scale_a`, `scale_b`, `scale_c`, `group_list`, `workspace`, `m`, `n`, `k`, `batch` and `groups`.
    /// `in_gm(value)` is the address of a copy of a struct in GM.
    pub launch: String,
    /// As the compiler's `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// As the compiler's `-D`: `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The size of `workspace`.
    pub workspace_bytes: u64,
    /// The tensors that the kernel does not take row-major.
    pub column_blocks: ColumnBlocks,
    /// Records the device compiler's built-ins, beneath the user's own AscendC. This needs clang.
    pub builtins: bool,
}

impl FileProgram {
    /// A file that needs no include folders, definitions or workspace.
    pub fn new(path: PathBuf, launch: String) -> Self {
        Self { path, launch, ..Self::default() }
    }
}

/// Where a recording is stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordLimits {
    /// Instructions over all cores.
    pub instructions: u64,
    /// Processor time of the recording program.
    pub time: Duration,
    /// Its address space.
    pub memory_bytes: u64,
}

impl Default for RecordLimits {
    fn default() -> Self {
        Self { instructions: 128_000_000, time: Duration::from_secs(120), memory_bytes: 4 << 30 }
    }
}

/// Why there is no schedule. `frames` are innermost first, and may be empty.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum RecordError {
    /// There is no C++ compiler.
    #[error(
        "cannot run the C++ compiler `{0}`; install g++ or clang++ (`apt install g++`, `dnf install gcc-c++`), or set CXX"
    )]
    NoCompiler(String),
    /// A source file or the launch text cannot be used.
    #[error("{0}")]
    Input(String),
    /// The compiler or linker refused the sources; this is what it said.
    #[error("the kernel does not compile:\n{0}")]
    Compile(String),
    /// The kernel uses something that is not modelled.
    #[error("{what} is not modelled")]
    Unsupported { what: String, frames: Vec<Location> },
    /// The kernel or its host code crashed.
    #[error("{message}")]
    Crash { message: String, frames: Vec<Location> },
    /// One of the [`RecordLimits`] was reached.
    #[error("{message}")]
    Limit { message: String, frames: Vec<Location> },
    /// The host code will not launch the problem, or launches it wrongly.
    #[error("{0}")]
    Refused(String),
    /// The cache or a child process failed for a reason that is not the kernel's.
    #[error("{0}")]
    System(String),
}

impl RecordError {
    /// Wraps an I/O error with what was being attempted.
    fn system(attempt: impl std::fmt::Display) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::System(format!("cannot {attempt}: {error}"))
    }
}
