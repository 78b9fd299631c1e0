//! Why a chip could not be loaded.

/// A chip that is unknown, unreadable or nonsensical. The text names the file, line and key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ChipError {
    message: String,
}

impl ChipError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }

    /// Prefixes the place, as `file` or `file:line`.
    pub(super) fn at(self, place: &str) -> Self {
        Self::new(format!("{place}: {}", self.message))
    }
}
