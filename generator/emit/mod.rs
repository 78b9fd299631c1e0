//! Turns plans into the text of a bundle. Nothing here reads or writes a file.

mod abi;
mod contents;
mod entry;
mod error;
mod files;
mod host;
mod kernel;
mod limits;
mod literal;
mod matmul;
mod prefix;
mod printer;
mod project;
mod rules;
mod table;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeMap;

pub use contents::Project;
pub(crate) use contents::{Case, Entry};
pub(crate) use limits::Limits;
pub(crate) use prefix::Prefix;
pub(crate) use rules::tiling_field;

use crate::plan::{Api, Target};
use contents::Contents;
use error::EmitError;
use files::Files;

/// How a bundle is made, apart from its plans.
#[derive(Debug, Default)]
pub(crate) struct Options {
    pub project: Project,
    pub limits: Limits,
    pub prefix: Prefix,
    /// Whether each case also gets a kernel with its tiling as a constant.
    pub specialises: bool,
}

/// A bundle without its manifest.
#[derive(Debug)]
pub(crate) struct Sources {
    /// By path within the bundle.
    pub files: BTreeMap<String, String>,
    pub entry: Entry,
}

/// The kernels and the host code.
fn library(contents: &Contents) -> Result<(Files, Entry), EmitError> {
    let mut files = Files::default();
    files.extend(kernel::files(contents)?);
    rules::emit(&mut files)?;
    host::emit(contents, &mut files)?;
    matmul::emit(contents, &mut files)?;
    let is_source = |path: &&str| path.ends_with(".asc") || path.ends_with(".cpp");
    let entry = Entry {
        header: host::HEADER.to_owned(),
        sources: files.paths().filter(is_source).map(str::to_owned).collect(),
        include_dirs: vec!["include".to_owned()],
    };
    Ok((files, entry))
}

/// The whole bundle for `cases`.
pub(crate) fn bundle(
    cases: &[Case],
    target: &Target,
    options: &Options,
) -> Result<Sources, EmitError> {
    let Options { project, limits, ref prefix, specialises } = *options;
    if specialises && target.api == Api::Matmul {
        return Err(EmitError::SpecialisedLibrary);
    }
    let contents = Contents { specialises, ..Contents::at_any_size(cases, target).limited(limits) };
    let (mut files, mut entry) = library(&contents)?;
    project::emit(&contents, &entry, project, &mut files)?;
    let header = format!("/{prefix}.h");
    if let Some(path) = files.paths().find(|&path| path.ends_with(&header) && path != entry.header)
    {
        return Err(EmitError::PrefixHidden { path: path.to_owned() });
    }
    if project == Project::Operator && !prefix.survives_camel_case() {
        return Err(EmitError::PrefixOfOperator);
    }
    entry.header = prefix.rename_path(&entry.header);
    Ok(Sources { files: files.under(prefix), entry })
}

/// Only what recording `cases` needs: no general kernels, which take time to compile, and no
/// project.
pub(crate) fn cases_only(cases: &[Case], target: &Target) -> Result<Sources, EmitError> {
    let (files, entry) = library(&Contents::of_cases(cases, target))?;
    Ok(Sources { files: files.under(&Prefix::default()), entry })
}
