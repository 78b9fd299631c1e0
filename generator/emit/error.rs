//! Why a bundle cannot be emitted.

use super::printer::Refusal;

/// A fault in cubesmith's own rules or templates; no input causes one.
#[derive(Debug, thiserror::Error)]
pub(crate) enum EmitError {
    #[error("cannot print the rules as C++: {0}")]
    Rules(#[from] Refusal),
    #[error("cannot render a template: {0}")]
    Template(#[from] askama::Error),
    #[error("cannot print a value as C++: {0}")]
    Value(#[from] serde_json::Error),
    #[error("cannot print the Rust bindings: {0}")]
    Bindings(#[from] syn::Error),
}
