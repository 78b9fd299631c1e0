//! What a caller asks of the verifier, and what it gets back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::L2State;
use crate::finding::{Code, Finding, Severity};
use crate::record::RecordError;
use crate::timing::{Attribution, Timing};

/// The values that fill the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Inputs {
    /// Values whose sums are exact in any order, compared for equality.
    #[default]
    Exact,
    /// Uniform values, compared under an error bound.
    Random,
}

/// How to judge a case. Start from `Options::default()` and assign fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The values that fill the inputs.
    pub inputs: Inputs,
    /// The seed of those values.
    pub seed: u64,
    /// Compute no tensor data. Every check but `mismatch` still runs.
    pub timing_only: bool,
    /// The most bytes of tensors to compute with. A larger case is `unsupported`.
    pub max_tensor_bytes: u64,
    /// A directory whose `NAME.bin` or `NAME.npy` files fill the inputs, in place of `inputs`. An
    /// `expected` there replaces the reference. Record with
    /// [`Controls::with_data`](crate::Controls::with_data) of the same directory.
    pub data: Option<PathBuf>,
    /// A directory to write this case's tensors into, as `NAME.bin` and `NAME.npy`.
    pub dump: Option<PathBuf>,
    /// Fail a case that has warnings.
    pub deny_warnings: bool,
    /// What L2 holds at the launch.
    pub l2: L2State,
    /// Keep a timeline in the verdict's timing.
    #[doc(hidden)]
    pub trace: bool,
    /// Say in the verdict where the time above the bound goes.
    #[doc(hidden)]
    pub attribute: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            inputs: Inputs::Exact,
            seed: 0,
            timing_only: false,
            max_tensor_bytes: 4 << 30,
            data: None,
            dump: None,
            deny_warnings: false,
            l2: L2State::Cold,
            trace: false,
            attribute: false,
        }
    }
}

/// The outcome of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// No check found an error.
    Pass,
    /// The kernel is faulty.
    Fail,
    /// The kernel could not be judged.
    Unsupported,
}

/// The judgement of one case. It serialises to the fields of a case in `verify`'s JSON.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The outcome.
    pub status: Status,
    /// Whether the output was computed and compared. An empty output skips nothing.
    pub numerics: bool,
    /// The instructions that all cores issued.
    pub instructions: u64,
    /// The modelled time, if the kernel runs to its end.
    #[serde(flatten)]
    pub timing: Option<Timing>,
    /// Where that time goes, if the options ask.
    #[serde(flatten)]
    #[doc(hidden)]
    pub attribution: Option<Attribution>,
    /// What the verdict leaves out, where a model stood in for the vendor's library or compiler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// Errors first, then warnings; of each, causes before what is secondary.
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// The verdict that `findings` lead to, for a case that was neither computed nor timed.
    #[doc(hidden)]
    pub fn from_findings(mut findings: Vec<Finding>, options: &Options) -> Self {
        findings.sort_by_key(|finding| (finding.severity, finding.secondary, finding.code));
        let fails = |finding: &Finding| {
            finding.code != Code::Unsupported
                && (finding.severity == Severity::Error || options.deny_warnings)
        };
        let status = if findings.iter().any(fails) {
            Status::Fail
        } else if findings.iter().any(|f| f.code == Code::Unsupported) {
            Status::Unsupported
        } else {
            Status::Pass
        };
        Self {
            status,
            numerics: false,
            instructions: 0,
            timing: None,
            attribution: None,
            scope: None,
            findings,
        }
    }

    /// The verdict on a case that could not be recorded. A crash or a refusal fails it; anything
    /// else leaves it unjudged.
    pub fn from_record_error(error: RecordError, options: &Options) -> Self {
        let (code, frames) = match &error {
            RecordError::Crash { frames, .. } => (Code::UndefinedBehaviour, &frames[..]),
            RecordError::Unsupported { frames, .. } | RecordError::Limit { frames, .. } => {
                (Code::Unsupported, &frames[..])
            }
            RecordError::Refused(_) => (Code::Launch, &[][..]),
            _ => (Code::Unsupported, &[][..]),
        };
        let mut finding = Finding::new(code, error.to_string());
        if !frames.is_empty() {
            finding = finding.with_label("recording stopped here".to_owned(), frames.to_vec());
        }
        Self::from_findings(vec![finding], options)
    }
}
