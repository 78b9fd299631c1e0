//! What surrounds the kernels and the host code: build files, the runner and the bindings.

mod operator;
mod runner;
mod rust;
mod torch;

use askama::Template;
use cubesmith_verify::{Chip, Problem};

use super::contents::{Contents, Entry, Project};
use super::error::EmitError;
use super::files::{Files, copy};
use crate::catalog::problem_cells;

#[derive(Template)]
#[template(path = "project/CMakeLists.txt", escape = "none")]
struct CMakeLists<'a> {
    sources: &'a [String],
}

#[derive(Template)]
#[template(path = "project/README.md", escape = "none")]
struct Readme<'a> {
    chip: &'a Chip,
    /// Each as the catalog's cells.
    forms: Vec<String>,
    operators: Vec<&'static str>,
}

pub(super) fn emit(
    contents: &Contents,
    entry: &Entry,
    project: Project,
    files: &mut Files,
) -> Result<(), EmitError> {
    let build = CMakeLists { sources: &entry.sources };
    files.render("templates/project/", "CMakeLists.txt", &build)?;
    copy!(files, "templates/", "host/shapes.h");
    copy!(files, "templates/project/", "cpu/launch.cpp", "cpu/library.cmake", "cpu/outputs.h");
    runner::emit(contents, files)?;
    rust::emit(files)?;
    torch::emit(files)?;
    let operators = match project {
        Project::Direct => Vec::new(),
        Project::Operator => operator::emit(contents, files)?,
    };
    let forms = contents.forms.iter().map(cells).collect();
    let readme = Readme { chip: &contents.target.chip, forms, operators };
    files.render("templates/project/", "README.md", &readme)
}

/// A row of the table of forms.
fn cells(form: &Problem) -> String {
    let Problem { dtype, out_dtype, trans_a, trans_b, bias, .. } = *form;
    let extensions = form.extensions();
    let others = problem_cells(form).filter(|cell| extensions.contains_key(cell.0));
    let others = others.map(|(column, value)| match column {
        "groups" => "`groups`".to_owned(),
        _ => format!("`{column}={value}`"),
    });
    let others = Vec::from_iter(others).join(", ");
    format!("{dtype} | {out_dtype} | {trans_a} | {trans_b} | {bias} | {others}")
}
