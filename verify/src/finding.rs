//! What a check reports, and its JSON form.

use serde::{Deserialize, Serialize};

use crate::schedule::Frame;

/// The kind of a finding. Its spelling in JSON and in diagnostics is stable.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// A value that its field or instruction does not allow, or a path that the chip lacks.
    BadOperand,
    /// An access past the end of a buffer, or a write to an input.
    OutOfBounds,
    /// An address off the alignment that its instruction needs.
    Misaligned,
    /// A wait that never ends, or a flag used against its rules.
    Deadlock,
    /// A breach of the UnitFlag protocol on L0C.
    UnitFlag,
    /// Two accesses to the same bytes, one of them a write, that nothing orders.
    Race,
    /// Stale bytes that reach the output.
    Uninitialised,
    /// An output that differs from the reference, or that no instruction writes.
    Mismatch,
    /// A sticky mode that is wrong for an instruction, or left on for the next kernel.
    Mode,
    /// A breach of the rules of the high-level Matmul API.
    MatmulApi,
    /// Undefined behaviour or a crash in the kernel's or the host's own code.
    UndefinedBehaviour,
    /// Host code that refuses a problem or launches wrongly.
    Launch,
    /// A construct that is not modelled, or a limit that was reached. Nothing is known to be wrong.
    Unsupported,
}

/// Whether a finding fails its case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The kernel can hang or corrupt data.
    Error,
    /// The vendor's documentation states a rule that the vendor's shipped code ignores.
    Warning,
}

/// A line of source text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The path, relative to the bundle where the file belongs to one.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// Whether this is in a library that the stack's first line calls, and so is none of its callers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_called: bool,
    /// The text of the line, if the file could be read.
    #[serde(skip)]
    pub(crate) excerpt: Option<String>,
}

impl Location {
    /// The place of `frame`, whose file holds `source`.
    pub(crate) fn of(frame: &Frame, source: Option<&str>) -> Self {
        let index = (frame.line as usize).checked_sub(1);
        let excerpt = source.zip(index).and_then(|(source, index)| source.lines().nth(index));
        let Frame { file, line, is_called } = frame.clone();
        Self { file, line, is_called, excerpt: excerpt.map(str::to_owned) }
    }
}

/// One side of a finding: a call and what it does there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Label {
    /// The part that this call plays.
    pub message: String,
    /// The call, then its callers from the innermost outwards.
    pub stack: Vec<Location>,
}

/// One fault, however many times and on however many cores it occurs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of fault.
    pub code: Code,
    /// Whether it fails the case.
    pub severity: Severity,
    /// The file to blame, if one line is.
    pub file: Option<String>,
    /// The line to blame.
    pub line: Option<u32>,
    /// What is wrong, at its first occurrence.
    pub message: String,
    /// How many times it occurs.
    pub count: u64,
    /// The calls involved; the one to blame comes first.
    pub labels: Vec<Label>,
    /// How to repair it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Whether it may only follow from another finding, or repeats one through other callers.
    #[serde(default)]
    pub secondary: bool,
}

impl Finding {
    /// An error that no source line is to blame for.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: Severity::Error,
            file: None,
            line: None,
            message: message.into(),
            count: 1,
            labels: Vec::new(),
            help: None,
            secondary: false,
        }
    }

    /// Adds a side. The first side with a source line is the one to blame.
    pub(crate) fn with_label(mut self, message: String, stack: Vec<Location>) -> Self {
        if let (None, Some(call)) = (&self.file, stack.first()) {
            self.file = Some(call.file.clone());
            self.line = Some(call.line);
        }
        self.labels.push(Label { message, stack });
        self
    }
}
