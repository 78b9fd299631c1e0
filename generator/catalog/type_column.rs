//! Columns such as `type`, `A` and `weight`, which hold types in some files and notes in others. Only a cell
//! tells which.

use std::sync::LazyLock;

use cubesmith_verify::{Dtype, Problem};
use regex::Regex;

use super::spelling::{A, B, C, fold};
use super::{foreign, value, word};

/// The tensors whose type such a column would give.
#[derive(Clone, Copy)]
pub(super) enum TypeColumn {
    Input,
    Weight,
    Output,
    All,
}

impl TypeColumn {
    pub fn named(name: &str) -> Option<Self> {
        static TYPE: LazyLock<Regex> =
            LazyLock::new(|| value::pattern("(data|d)?types?|precisions?"));

        let folded = fold(name);
        let is_about_types = TYPE.is_match(&folded) && foreign::is_in_vocabulary(&folded);
        match TYPE.replace(&folded, "").as_ref() {
            _ if !is_about_types
                && ![A, B, C].iter().any(|names| names.contains(&folded.as_str())) =>
            {
                None
            }
            operand if operand.is_empty() || A.contains(&operand) => Some(Self::Input),
            operand if B.contains(&operand) => Some(Self::Weight),
            operand if C.contains(&operand) => Some(Self::Output),
            _ => Some(Self::All),
        }
    }

    /// Every type that `text` names must be the row's own.
    pub fn check(self, problem: &Problem, text: &str) -> Result<(), String> {
        let tensors = match self {
            Self::Input => vec![problem.dtype],
            Self::Weight => vec![problem.b_type()],
            Self::Output => vec![problem.out_dtype],
            Self::All => vec![problem.dtype, problem.out_dtype],
        };
        let given = types(text).into_iter().collect::<Result<Vec<_>, _>>()?;
        let is_own = |it: &Dtype| tensors.iter().all(|own| [*own, own.stored()].contains(it));
        // CUTLASS's profiler gives a tensor as `f16:column`.
        let is_column_major =
            !given.is_empty() && text.rsplit_once(':').is_some_and(|it| is_other_layout(it.1));
        match given.iter().all(is_own) && !is_column_major {
            true => Ok(()),
            false => Err(format!(
                "`{text}` would change the result: give one type each in dtype, dtype_b and \
                 out_dtype, and the layouts in trans_a and trans_b"
            )),
        }
    }
}

fn is_other_layout(text: &str) -> bool {
    is_note(text) && !word::is_row_major(text)
}

/// Whether `text` says something, and nothing of types.
pub(super) fn is_note(text: &str) -> bool {
    !value::is_missing(text) && types(text).is_empty()
}

/// Each type that `text` names, or why cubesmith lacks it.
fn types(text: &str) -> Vec<Result<Dtype, String>> {
    static TYPE_LIKE: LazyLock<Regex> = LazyLock::new(|| {
        value::pattern(
            r"(?ix)^( (mx|nv|hi|q)? (u?int|b?float|fp|[bhnt]?f|[isu]|complex) (4|6|8|16|32|64|128) ([a-z]\w*)?
                    | u?e\dm\d\w* | w\d+a\d+\w* | a\d+w\d+ | double | half | float | bool )$",
        )
    });

    if let Ok(dtype) = word::dtype(text) {
        return vec![Ok(dtype)];
    }
    let plain = value::plain(text);
    let items = plain.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it));
    let in_item = |item: &str| match word::dtype(item) {
        Ok(dtype) => vec![Ok(dtype)],
        Err(_) => {
            item.split(['_', '.']).filter(|it| TYPE_LIKE.is_match(it)).map(word::dtype).collect()
        }
    };
    items.flat_map(in_item).collect()
}
