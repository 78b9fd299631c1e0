//! Failures that are not the input's fault, and so have an exit status of their own.

/// The input is past a stated limit.
#[derive(Debug, thiserror::Error)]
#[error("more than {limit} {what}; raise the limit with {flag}")]
pub(crate) struct LimitExceeded {
    pub what: &'static str,
    pub limit: u64,
    pub flag: &'static str,
}
