//! Where in the input something is, and what is wrong there.

use std::fmt;
use std::sync::Arc;

use crate::text::{condensed, counted, printable};

/// A line of a file, or a command-line argument.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Place {
    pub source: Arc<str>,
    pub line: Option<usize>,
}

impl Place {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), line: None }
    }

    pub fn at(&self, line: usize) -> Self {
        Self { source: Arc::clone(&self.source), line: Some(line) }
    }

    pub fn issue(&self, column: Option<&str>, cause: impl fmt::Display) -> Issue {
        Issue { place: self.clone(), column: column.map(str::to_owned), cause: cause.to_string() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// One fault in a catalog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Issue {
    pub place: Place,
    pub column: Option<String>,
    pub cause: String,
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = self.column.as_ref().map(|name| format!("column `{name}`: "));
        let line = format!("{}: {}{}", self.place, column.unwrap_or_default(), self.cause);
        f.write_str(&printable(&line))
    }
}

/// Every fault that one run found, with the warnings that may explain them.
#[derive(Debug, thiserror::Error)]
pub(crate) struct BadCatalog {
    pub issues: Vec<Issue>,
    pub warnings: Vec<String>,
}

impl fmt::Display for BadCatalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = &self.issues[..] {
            write!(f, "{only}")?;
        } else {
            write!(f, "the catalog has {}:", counted(self.issues.len(), "fault"))?;
            let issues = condensed(self.issues.iter().map(Issue::to_string).collect());
            issues.iter().try_for_each(|issue| write!(f, "\n{issue}"))?;
        }
        condensed(self.warnings.clone())
            .iter()
            .try_for_each(|warning| write!(f, "\nwarning: {}", printable(warning)))
    }
}
