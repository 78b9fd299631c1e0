//! Exit statuses.

use cubesmith_verify::record::RecordError;

use crate::catalog::LimitExceeded;

/// How a command ended. The numbers are the exit statuses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Success = 0,
    /// A finding or a difference.
    Found = 1,
    BadInput = 2,
    CouldNotJudge = 3,
}

impl Exit {
    pub fn of(error: &anyhow::Error) -> Self {
        let unrecorded =
            error.downcast_ref().is_some_and(|it| !matches!(it, RecordError::Input(_)));
        if unrecorded || error.is::<LimitExceeded>() { Self::CouldNotJudge } else { Self::BadInput }
    }
}
