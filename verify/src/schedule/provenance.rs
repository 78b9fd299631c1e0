//! Where a recorded schedule came from. A listing keeps none of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

/// Where a bundle's host code took its plan from. The numbers are those of `cubesmith_origin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::FromRepr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[repr(u32)]
#[non_exhaustive]
pub enum Origin {
    /// C has no elements, so there is no plan.
    Empty,
    /// A case of the catalog.
    Catalog,
    /// The run-time rules.
    Rules,
    /// The general kernel, as the rules want one that the bundle lacks.
    General,
    /// An interval of a range of M.
    Range,
}

/// The files of one translation unit, named as frames name them.
#[derive(Debug)]
pub(crate) struct UnitFiles {
    /// Whether it holds a kernel, which runs only if it is launched.
    pub is_kernel: bool,
    pub files: BTreeSet<String>,
}

/// What a recording knows beside its instructions.
#[derive(Debug, Default)]
pub struct Provenance {
    /// `None` unless a bundle's host code said.
    pub origin: Option<Origin>,
    /// The tiling data that it reports, which means nothing to the verifier.
    pub tiling: Vec<u64>,
    pub(crate) units: Arc<[UnitFiles]>,
}

impl Provenance {
    /// The files of the host code, and of the kernel that is launched from `launch_file`.
    pub(super) fn files_run(&self, launch_file: Option<&str>) -> impl Iterator<Item = &str> {
        let ran = move |unit: &&UnitFiles| {
            !unit.is_kernel || launch_file.is_some_and(|file| unit.files.contains(file))
        };
        self.units.iter().filter(ran).flat_map(|unit| &unit.files).map(String::as_str)
    }
}
