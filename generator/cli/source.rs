//! The flags by which a command takes anyone's kernel in place of a bundle.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::Resettable;
use cubesmith_verify::record::{FileProgram, Program};
use cubesmith_verify::schedule::ColumnBlocks;

use super::args::size;
use crate::bundle::{Bundle, MANIFEST};
use crate::run::Subject;

pub(super) const HEADING: &str = "Anyone's kernel";

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
#[command(group = clap::ArgGroup::new("compiled").args(["launch", "builtins"]).multiple(true))]
pub(super) struct SourceArgs {
    /// The launch, which may name a, b, c, bias, scale_a, scale_b, scale_c, group_list, workspace, m, n, k, batch and groups; in_gm(STRUCT) passes a tiling through GM
    #[arg(long, value_name = "CALL", requires = "shape")]
    pub launch: Option<String>,
    /// Compile on the AscendC that -I names, and record the compiler's built-ins beneath it; needs clang
    #[arg(long, requires = "launch")]
    pub builtins: bool,
    /// A folder to search for includes; repeatable
    #[arg(short = 'I', value_name = "DIR", requires = "launch")]
    include: Vec<PathBuf>,
    /// A macro to define; repeatable
    #[arg(short = 'D', value_name = "NAME=VALUE", requires = "launch")]
    define: Vec<String>,
    /// The size of `workspace`
    #[arg(long, value_name = "SIZE", default_value = "256MiB", value_parser = size)]
    workspace: u64,
    /// Tensors stored in column blocks, with their widths and no padding: c=1 is column-major. For NZ, give --shape format_b=nz
    #[arg(long, value_name = "TENSOR=WIDTH,...", requires = "launch")]
    column_blocks: Option<ColumnBlocks>,
}

/// Lets `--builtins`, and with it `-I` and `-D`, stand without a launch.
pub(super) fn also_for_a_bundle(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "builtins" => arg.requires(Resettable::Reset),
        "include" | "define" => arg.requires(Resettable::Reset).requires("compiled"),
        _ => arg,
    }
}

pub(super) fn is_bundle(path: &Path) -> bool {
    path.is_dir() || path.ends_with(MANIFEST)
}

pub(super) fn is_listing(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("schedule"))
}

impl SourceArgs {
    /// The kernel in `path`, if a launch is given.
    pub fn program(&self, path: &Path) -> Result<Option<FileProgram>> {
        let Some(launch) = &self.launch else { return Ok(None) };
        path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
        ensure!(
            !is_bundle(path) && !is_listing(path),
            "--launch is for a kernel's source file, and {} is not one",
            path.display()
        );
        let mut program = FileProgram::new(path.to_owned(), launch.clone());
        program.include_dirs.clone_from(&self.include);
        program.defines.clone_from(&self.define);
        program.builtins = self.builtins;
        program.workspace_bytes = self.workspace;
        program.column_blocks = self.column_blocks.unwrap_or_default();
        Ok(Some(program))
    }

    /// The sources of `bundle`, on the user's library if `--builtins` is given.
    pub fn compiled(&self, bundle: &Bundle) -> Result<Program> {
        let mut program = bundle.program()?;
        if let Program::Bundle(program) = &mut program {
            program.builtins = self.builtins;
            program.library_dirs.clone_from(&self.include);
            program.defines.clone_from(&self.define);
        }
        Ok(program)
    }

    /// The kernel in `path` if a launch is given, and otherwise the bundle there.
    pub fn subject(&self, path: &Path) -> Result<Subject> {
        match self.program(path)? {
            Some(file) => Ok(Subject::Source(file)),
            None => open_bundle(path),
        }
    }
}

pub(super) fn open_bundle(path: &Path) -> Result<Subject> {
    if path.is_file() && !is_bundle(path) {
        bail!(
            "{} is not a bundle. Of a catalog or a profile, generate one first. For a kernel's \
             source, add --launch and --shape",
            path.display()
        );
    }
    Ok(Subject::Bundle(Box::new(Bundle::open(path)?)))
}
