//! Turns plans into the text of a bundle. Nothing here reads or writes a file.

mod abi;
mod files;
mod host;
mod kernel;
mod literal;
mod matmul;
mod printer;
mod project;
mod rules;
mod table;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use cubesmith_verify::Problem;
use serde::{Deserialize, Serialize};

use crate::catalog::planned::Planned;
use crate::plan::{Plan, Target, Variant};
use files::Files;

/// What a bundle is built as.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Project {
    /// A library with a C API, a runner, and bindings for Rust and PyTorch
    #[default]
    Direct,
    /// The same, and a CANN custom-operator project
    Operator,
}

/// A catalog case with its plan.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Case<'a> {
    pub name: &'a str,
    pub problem: &'a Problem,
    pub plan: &'a Plan,
}

impl<'a> From<&'a Planned> for Case<'a> {
    fn from(Planned { case, plan }: &'a Planned) -> Self {
        Self { name: &case.name, problem: &case.problem, plan }
    }
}

/// A bundle without its manifest.
#[derive(Debug)]
pub(crate) struct Sources {
    /// By path within the bundle.
    pub files: BTreeMap<String, String>,
    pub entry: Entry,
}

/// What to compile in order to call a bundle's C API.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub header: String,
    pub sources: Vec<String>,
    pub include_dirs: Vec<String>,
}

/// A fault in cubesmith's own rules or templates; no input causes one.
#[derive(Debug, thiserror::Error)]
pub(crate) enum EmitError {
    #[error("cannot print the rules as C++: {0}")]
    Rules(#[from] printer::Refusal),
    #[error("cannot render a template: {0}")]
    Template(#[from] askama::Error),
    #[error("cannot print a value as C++: {0}")]
    Value(#[from] serde_json::Error),
    #[error("cannot print the Rust bindings: {0}")]
    Bindings(#[from] syn::Error),
}

/// What a bundle serves.
struct Contents<'a> {
    cases: &'a [Case<'a>],
    target: &'a Target,
    /// One problem for each combination of types, transposes and bias that is served at any size.
    families: Vec<&'a Problem>,
    /// In the order of their keys.
    variants: Vec<Variant>,
}

impl<'a> Contents<'a> {
    fn new(cases: &'a [Case<'a>], target: &'a Target, families: Vec<&'a Problem>) -> Self {
        let tuned = cases.iter().filter_map(|case| case.plan.variant());
        let general = families.iter().flat_map(|problem| Variant::general(problem, target.api));
        let variants = Vec::from_iter(tuned.chain(general).collect::<BTreeSet<_>>());
        Self { cases, target, families, variants }
    }

    /// The kernels and the host code.
    fn library(&self) -> Result<(Files, Entry), EmitError> {
        let mut files = Files::default();
        files.extend(kernel::files(&self.variants, &self.target.chip));
        rules::emit(&mut files)?;
        host::emit(self, &mut files)?;
        matmul::emit(self, &mut files)?;
        let is_source = |path: &&str| path.ends_with(".asc") || path.ends_with(".cpp");
        let entry = Entry {
            header: host::HEADER.to_owned(),
            sources: files.paths().filter(is_source).map(str::to_owned).collect(),
            include_dirs: vec!["include".to_owned()],
        };
        Ok((files, entry))
    }
}

/// The whole bundle for `cases`.
pub(crate) fn bundle(
    cases: &[Case],
    target: &Target,
    project: Project,
) -> Result<Sources, EmitError> {
    let family = |p: &Problem| (p.dtype, p.out_dtype, p.trans_a, p.trans_b, p.bias);
    let families: BTreeMap<_, _> = cases.iter().map(|c| (family(c.problem), c.problem)).collect();
    let contents = Contents::new(cases, target, families.into_values().collect());
    let (mut files, entry) = contents.library()?;
    project::emit(&contents, &entry, project, &mut files)?;
    Ok(Sources { files: files.into_map(), entry })
}

/// Only what recording `cases` needs: no general kernels, which take time to compile, and no
/// project.
pub(crate) fn cases_only(cases: &[Case], target: &Target) -> Result<Sources, EmitError> {
    let (files, entry) = Contents::new(cases, target, Vec::new()).library()?;
    Ok(Sources { files: files.into_map(), entry })
}
