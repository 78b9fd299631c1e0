//! Why a bundle cannot be emitted.

use super::printer::Refusal;

/// The first three are faults in cubesmith's own rules or templates, which no input causes.
#[derive(Debug, thiserror::Error)]
pub(crate) enum EmitError {
    #[error("cannot print the rules as C++: {0}")]
    Rules(#[from] Refusal),
    #[error("cannot render a template: {0}")]
    Template(#[from] askama::Error),
    #[error("cannot print a value as C++: {0}")]
    Value(#[from] serde_json::Error),
    #[error(
        "case `{case}`: a CANN operator takes whole tensors, at most with their axes permuted, and \
         these {columns} leave gaps or overlap; drop them, or use --project direct"
    )]
    NoOperator { case: String, columns: &'static str },
    #[error("the bundle's own {path} would hide the header that --prefix names; choose another")]
    PrefixHidden { path: String },
    #[error(
        "CANN names an operator in camel case, so each word of --prefix must start with a letter"
    )]
    PrefixOfOperator,
    #[error(
        "--specialise needs --api basic: the Matmul API's kernels take their tiling at run time"
    )]
    SpecialisedLibrary,
}
