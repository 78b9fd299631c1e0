//! Which findings are causes, and which may only follow from them.

use std::collections::HashSet;

use crate::finding::{Code, Finding, Label, Severity};

/// What a fault breaks. An error in one stage can bring about findings in every later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    /// One instruction, or one call of a library.
    Operands,
    /// The pairing of sets with waits.
    Flags,
    UnitFlags,
    /// The order of two accesses.
    Order,
    /// The pace of a flag that is rightly paired, which other flags must hold back.
    FlagPace,
    Modes,
    Values,
}

impl Stage {
    pub fn of(code: Code) -> Self {
        match code {
            Code::BadOperand
            | Code::OutOfBounds
            | Code::Misaligned
            | Code::MatmulApi
            | Code::UndefinedBehaviour
            | Code::Launch
            | Code::Unsupported => Self::Operands,
            Code::Deadlock => Self::Flags,
            Code::UnitFlag => Self::UnitFlags,
            Code::Race => Self::Order,
            Code::Mode => Self::Modes,
            Code::Uninitialised | Code::Mismatch => Self::Values,
        }
    }
}

/// Marks as secondary the errors after the earliest stage, and whatever blames a line that is blamed
/// for the same already. A consequence loses its advice, which would mend the wrong thing.
pub(super) fn rank(staged: Vec<(Stage, Finding)>) -> Vec<Finding> {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let earliest = staged.iter().filter(|it| is_error(&it.1)).map(|it| it.0).min();
    let mut blamed = HashSet::new();
    let rank = |(stage, mut finding): (Stage, Finding)| {
        let follows = is_error(&finding) && Some(stage) > earliest;
        let line = |label: &Label| label.stack.first().cloned();
        let lines: Option<Vec<_>> = finding.labels.iter().map(line).collect();
        let repeats = lines
            .filter(|lines| !lines.is_empty())
            .is_some_and(|lines| !blamed.insert((stage, finding.code, finding.severity, lines)));
        finding.secondary = follows || repeats;
        finding.help.take_if(|_| follows);
        finding
    };
    staged.into_iter().map(rank).collect()
}
