//! What surrounds the kernels and the host code: build files, the runner and the bindings.

mod operator;
mod runner;
mod rust;

use askama::Template;
use cubesmith_verify::{Chip, Problem};

use super::contents::{Contents, Entry, Project};
use super::error::EmitError;
use super::files::{Files, copy};

#[derive(Template)]
#[template(path = "project/CMakeLists.txt", escape = "none")]
struct CMakeLists<'a> {
    sources: &'a [String],
}

#[derive(Template)]
#[template(path = "project/README.md", escape = "none")]
struct Readme<'a> {
    chip: &'a Chip,
    families: &'a [Problem],
    has_operator: bool,
}

pub(super) fn emit(
    contents: &Contents,
    entry: &Entry,
    project: Project,
    files: &mut Files,
) -> Result<(), EmitError> {
    let has_operator = project == Project::Operator;
    let readme = Readme { chip: &contents.target.chip, families: &contents.forms, has_operator };
    files.render("templates/project/", "README.md", &readme)?;
    let build = CMakeLists { sources: &entry.sources };
    files.render("templates/project/", "CMakeLists.txt", &build)?;
    copy!(files, "templates/", "host/shapes.h");
    copy!(
        files,
        "templates/project/",
        "bindings/torch/CMakeLists.txt",
        "bindings/torch/binding.cpp",
        "bindings/torch/cores.cpp",
        "bindings/torch/cores.h"
    );
    runner::emit(contents, files)?;
    rust::emit(files)?;
    if has_operator {
        operator::emit(contents, files)?;
    }
    Ok(())
}
