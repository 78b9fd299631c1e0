//! The differences between two bundles or kernels, as data. This is `diff`'s JSON.

use cubesmith_verify::timing::CauseKind;
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Change {
    Same,
    Added,
    Removed,
    Changed,
}

#[derive(Serialize)]
pub(crate) struct Diff {
    /// The chip that both sides were simulated on.
    pub chip: String,
    /// The options that the bundles were generated with, where they differ.
    pub settings: Vec<FieldDiff>,
    /// In the new bundle's order, then the removed ones.
    pub cases: Vec<CaseDiff>,
    pub files: Vec<FileDiff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct CaseDiff {
    pub name: String,
    pub change: Change,
    pub old_us: Option<f64>,
    pub new_us: Option<f64>,
    pub fields: Vec<FieldDiff>,
    /// Whether the instructions are the same; `None` unless both sides were recorded.
    pub schedule: Option<Change>,
    /// Whether the new kernel's values were compared with the reference.
    pub numerics: bool,
    /// What matters about a changed schedule, and why a side has no time.
    pub notes: Vec<String>,
    /// Where a side is a source file: the time above the bound, the largest change first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<CauseDiff>,
}

#[derive(Serialize)]
pub(crate) struct CauseDiff {
    pub kind: CauseKind,
    pub old_us: f64,
    pub new_us: f64,
}

impl CauseDiff {
    pub fn change_us(&self) -> f64 {
        (self.new_us - self.old_us).abs()
    }
}

#[derive(Serialize)]
pub(crate) struct FieldDiff {
    pub field: String,
    pub old: Value,
    pub new: Value,
}

#[derive(Serialize)]
pub(crate) struct FileDiff {
    pub path: String,
    pub change: Change,
    /// A changed source whose code is the same.
    pub comments_only: bool,
}

impl CaseDiff {
    /// The new time over the old, less 1.
    pub fn slowdown(&self) -> Option<f64> {
        let (old, new) = self.old_us.zip(self.new_us)?;
        Some(if old == new { 0.0 } else { new / old - 1.0 })
    }

    /// An old kernel without a time is no obstacle: the new one may be its repair.
    pub fn lacks_a_new_time(&self) -> bool {
        self.new_us.is_none() && self.change != Change::Removed
    }
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        let changes =
            self.cases.iter().map(|it| it.change).chain(self.files.iter().map(|it| it.change));
        changes.into_iter().all(|change| change == Change::Same)
    }
}
