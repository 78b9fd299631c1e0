//! `manifest.json`. It is read leniently, so that any release can open any other's bundle: unknown
//! fields are ignored, and plans and option names stay plain JSON. Only a problem is read strictly,
//! since a field there changes what a kernel must compute.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use cubesmith_verify::{Chip, L2State, Problem};
use serde::{Deserialize, Deserializer, Serialize};

use super::path::BundlePath;
use crate::catalog::planned::Planned;
use crate::catalog::routing;
use crate::catalog::savings::Profile;
use crate::emit::{Entry, Options, Prefix};
use crate::plan::Target;
use crate::text::describe::PlanFields;

/// Every problem is a dense, unquantised product, so no release misreads the manifest.
const DENSE_FORMAT: u64 = 1;
/// It has a prefix, or some case a field or a range, that a reader of format 1 would drop in silence.
const LATEST_FORMAT: u64 = 2;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u64,
    #[serde(default)]
    pub tool_version: String,
    /// The hash of this file with this field empty, by which an edit is noticed.
    #[serde(default)]
    hash: String,
    pub chip: String,
    /// The whole chip, unless `chip` names a built-in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    chip_file: Option<serde_json::Value>,
    #[serde(default)]
    pub policy: String,
    #[serde(flatten)]
    pub switches: Switches,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub specialised: bool,
    #[serde(default)]
    pub api: String,
    #[serde(default)]
    pub project: String,
    #[serde(default, skip_serializing_if = "Prefix::is_default")]
    pub prefix: Prefix,
    #[serde(default)]
    pub l2: L2State,
    /// Set where the catalog was a profile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    pub entry: Entry,
    pub cases: Vec<ManifestCase>,
    pub files: BTreeMap<BundlePath, String>,
}

/// The flags that made a catalog into these cases and plans.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Switches {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tuned: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ranges: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub gradients: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ManifestCase {
    pub name: String,
    #[serde(default = "one")]
    pub count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_us: Option<f64>,
    #[serde(deserialize_with = "stored_problem")]
    pub problem: Problem,
    /// The lowest M of a range, whose top is in `problem`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub m_from: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group_rows: Option<Vec<u64>>,
    /// The pins that the catalog gave, as opposed to the planner's choices.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pins: BTreeMap<String, String>,
    #[serde(default)]
    pub plan: PlanFields,
}

fn stored_problem<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Problem, D::Error> {
    Problem::from_stored(&Deserialize::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

fn one() -> u64 {
    1
}

pub(super) fn hash(bytes: &[u8]) -> String {
    format!("blake3:{}", blake3::hash(bytes))
}

/// A built-in chip, never a file: a manifest must not lead a command out of its bundle.
fn built_in_chip(name: &str) -> Option<Chip> {
    Chip::built_in_names().contains(&name).then(|| Chip::load(name).ok())?
}

impl Manifest {
    pub(super) fn new(
        cases: &[Planned],
        target: &Target,
        options: &Options,
        switches: Switches,
        entry: Entry,
        files: &BTreeMap<BundlePath, String>,
    ) -> Self {
        let chip = &target.chip;
        let is_built_in = built_in_chip(&chip.name).as_ref() == Some(chip);
        let case = |planned: &Planned| ManifestCase {
            name: planned.case.name.clone(),
            count: planned.case.count,
            measured_us: planned.case.measured_us,
            problem: planned.case.problem,
            m_from: planned.case.m_from,
            group_rows: planned.case.group_rows.clone(),
            pins: planned.case.pins.entries().map(|(key, text)| (key.to_owned(), text)).collect(),
            plan: planned.plan_fields(),
        };
        let is_dense = cases.iter().all(|Planned { case, .. }| {
            case.m_from.is_none() && case.problem.extensions().is_empty()
        });
        Self {
            format: if is_dense && options.prefix.is_default() {
                DENSE_FORMAT
            } else {
                LATEST_FORMAT
            },
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            hash: String::new(),
            chip: chip.name.clone(),
            chip_file: (!is_built_in).then(|| serde_json::json!(chip)),
            policy: target.policy.to_string(),
            switches,
            specialised: options.specialises,
            api: target.api.to_string(),
            project: serde_json::json!(options.project).as_str().unwrap_or_default().to_owned(),
            prefix: options.prefix.clone(),
            profile: None,
            l2: target.l2,
            entry,
            cases: cases.iter().map(case).collect(),
            files: files.iter().map(|(path, text)| (path.clone(), hash(text.as_bytes()))).collect(),
        }
    }

    pub(super) fn to_text(&self) -> String {
        let text = serde_json::to_string_pretty(self).expect("a manifest is plain data") + "\n";
        let sealed = format!(r#""hash": "{}""#, hash(text.as_bytes()));
        text.replacen(r#""hash": """#, &sealed, 1)
    }

    /// Whether `bytes`, from which this was parsed, are as a release wrote them.
    pub(super) fn is_unedited(&self, bytes: &[u8]) -> bool {
        let unsealed = String::from_utf8_lossy(bytes).replacen(&self.hash, "", 1);
        hash(unsealed.as_bytes()) == self.hash
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let Version { format } = serde_json::from_str(&text)?;
        if !(DENSE_FORMAT..=LATEST_FORMAT).contains(&format) {
            bail!(
                "it has format {format}, and this release reads up to {LATEST_FORMAT}; upgrade cubesmith"
            );
        }
        let manifest: Self = serde_json::from_str(&text)?;
        let mut names = HashSet::new();
        for ManifestCase { name, problem, m_from, group_rows, .. } in &manifest.cases {
            ensure!(*m_from <= Some(problem.m), "case {name:?}: m_from is above m");
            if let Some(Err(cause)) = group_rows.as_ref().map(|rows| routing::check(problem, rows))
            {
                bail!("case {name:?}: {cause}");
            }
            ensure!(names.insert(name), "two cases are named {name:?}");
        }
        Ok(manifest)
    }

    /// What it was generated by and for.
    pub fn settings(&self) -> PlanFields {
        let Self { tool_version, chip, policy, api, project, l2, .. } = self;
        let settings = [
            ("tool_version", tool_version),
            ("chip", chip),
            ("policy", policy),
            ("tuned", &self.switches.tuned.to_string()),
            ("ranges", &self.switches.ranges.to_string()),
            ("gradients", &self.switches.gradients.to_string()),
            ("specialised", &self.specialised.to_string()),
            ("api", api),
            ("project", project),
            ("prefix", &self.prefix.to_string()),
            ("l2", &l2.to_string()),
        ];
        settings.into_iter().map(|(key, text)| (key.to_owned(), text.as_str().into())).collect()
    }

    /// The constants of its chip, if that is named as `other`'s is. A name does not tell two files apart.
    pub fn namesake_constants(&self, other: &Self) -> PlanFields {
        let chip = self.load_chip().ok().filter(|_| self.chip == other.chip);
        let file = serde_json::json!(chip);
        let tables = file.as_object().into_iter().flat_map(|file| file.values());
        tables
            .filter_map(serde_json::Value::as_object)
            .flatten()
            .map(|(key, it)| (key.clone(), it.clone()))
            .collect()
    }

    pub(super) fn has_own_chip(&self) -> bool {
        self.chip_file.is_some()
    }

    /// The chip that the bundle was planned for. A built-in one is this release's model of it.
    pub fn load_chip(&self) -> Result<Chip> {
        match &self.chip_file {
            Some(file) => Chip::deserialize(file).context("the manifest's chip_file is not valid"),
            None => built_in_chip(&self.chip).with_context(|| {
                format!(
                    "the bundle's chip {:?} is not built into this release; pass --chip",
                    self.chip
                )
            }),
        }
    }
}
