//! What a recording tells of a bundle: how the case was launched, and which edits it ran.

use std::path::Path;

use anyhow::Result;
use cubesmith_verify::schedule::{Origin, Schedule};

use super::Job;
use crate::bundle::{Bundle, BundlePath, edited_files};
use crate::emit::tiling_field;
use crate::text::describe::PlanFields;

/// The fields of a plan that its tiling holds as they are, by their paths there.
const SHOWN: [&str; 8] = [
    "base_m",
    "base_n",
    "base_k",
    "l1_stages",
    "stagger",
    "split.grid_m",
    "split.grid_n",
    "split.grid_k",
];

/// One recorded case.
pub(crate) struct Launched {
    pub blocks: u32,
    pub origin: Option<Origin>,
    /// The [`chosen_plan`], for a case whose plan the manifest does not hold.
    pub plan: PlanFields,
    edits_run: Vec<BundlePath>,
}

/// The plan that a bundle's host code chose, under the names of `plan`'s JSON. A bundle of another
/// release tells only its kernel, blocks and workspace. It reads debug information.
pub(crate) fn chosen_plan(schedule: &Schedule) -> PlanFields {
    let mut plan = PlanFields::new();
    let Some(origin) = schedule.provenance.origin else { return plan };
    plan.insert("origin".into(), origin.to_string().into());
    let Some(kernel) = schedule.launch_file().and_then(|file| Path::new(file).file_stem()) else {
        return plan;
    };
    plan.insert("kernel".into(), kernel.to_string_lossy().into());
    plan.insert("blocks".into(), schedule.launch.blocks.into());
    plan.insert("workspace_bytes".into(), schedule.launch.workspace_bytes.into());
    plan.extend(SHOWN.iter().filter_map(|path| {
        let value = tiling_field(&schedule.provenance.tiling, path)?;
        Some((path.rsplit('.').next()?.to_owned(), value.into()))
    }));
    plan
}

/// The files of a bundle that are not as generated. Any other subject has none.
#[derive(Default)]
pub(crate) struct Edits {
    files: Vec<BundlePath>,
    in_manifest: bool,
}

impl Edits {
    pub fn of(bundle: &Bundle) -> Result<Self> {
        let mut files = edited_files(bundle)?;
        let in_manifest = files.extract_if(.., |path| *path == BundlePath::manifest()).count() > 0;
        Ok(Self { files, in_manifest })
    }

    pub fn launched(&self, job: &Job, schedule: &Schedule) -> Launched {
        let was_run = |path: &&BundlePath| schedule.files_run().any(|file| file == path.as_str());
        Launched {
            blocks: schedule.launch.blocks,
            origin: schedule.provenance.origin,
            plan: if job.plan.is_empty() { chosen_plan(schedule) } else { PlanFields::new() },
            edits_run: self.files.iter().filter(was_run).cloned().collect(),
        }
    }

    /// Whether the manifest's plan may not be what ran, for a case that was recorded or not.
    pub fn outdate_plan(&self, case: Option<&Launched>) -> bool {
        self.in_manifest || !case.map_or(&self.files, |case| &case.edits_run).is_empty()
    }

    /// The edited files that none of the recorded `cases` ran. Without any, no verdict is a pass that
    /// these could spoil, and none is named.
    pub fn unjudged<'a>(&self, cases: impl IntoIterator<Item = &'a Launched>) -> Vec<BundlePath> {
        let mut cases = cases.into_iter().peekable();
        let mut files = cases.peek().map(|_| self.files.clone()).unwrap_or_default();
        cases.for_each(|case| files.retain(|path| !case.edits_run.contains(path)));
        files
    }
}

/// The sentence that names what [`Edits::unjudged`] returns, unless that is nothing.
pub(crate) fn not_judged(files: &[BundlePath]) -> Option<String> {
    let names: Vec<_> = files.iter().map(BundlePath::as_str).collect();
    (!names.is_empty())
        .then(|| format!("Edited, and not judged by any case: {}.", names.join(", ")))
}
