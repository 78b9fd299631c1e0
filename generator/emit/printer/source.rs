//! What the printer reads, and how it refuses.

/// A file of rules.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source {
    pub path: &'static str,
    pub text: &'static str,
}

/// Where the printed functions run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Host,
    Device,
}

/// A construct that the printer does not translate.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{path}:{line}: {reason}")]
pub(crate) struct Refusal {
    path: &'static str,
    line: usize,
    reason: String,
}

impl Refusal {
    pub(super) fn new(source: &Source, error: &syn::Error) -> Self {
        Self { path: source.path, line: error.span().start().line, reason: error.to_string() }
    }
}

pub(super) fn outside_subset(tokens: &impl quote::ToTokens, what: &str) -> syn::Error {
    syn::Error::new_spanned(tokens, format!("{what} is outside the rules' subset"))
}
