//! What a recording tells of a bundle: how the case was launched, and which edits it ran.

use anyhow::Result;
use cubesmith_verify::schedule::{Origin, Schedule};

use crate::bundle::{Bundle, BundlePath, edited_files};

/// One recorded case.
pub(crate) struct Launched {
    pub blocks: u32,
    pub origin: Option<Origin>,
    edits_run: Vec<BundlePath>,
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

    pub fn launched(&self, schedule: &Schedule) -> Launched {
        let was_run = |path: &&BundlePath| schedule.files_run().any(|file| file == path.as_str());
        Launched {
            blocks: schedule.launch.blocks,
            origin: schedule.provenance.origin,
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
