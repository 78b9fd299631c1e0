//! Columns such as `type`, `A` and `weight`, which hold types in some files and notes in others. Only a cell
//! tells which.

use std::sync::LazyLock;

use cubesmith_verify::{Dtype, Problem};
use regex::Regex;

use super::spelling::{A, B, C, fold};
use super::{foreign, value, word};

#[derive(Clone, Copy)]
pub(super) struct TypeColumn {
    tensors: Tensors,
    /// Under a plain word such as `weight`, a type inside a file's name or a sentence says nothing.
    takes_prose: bool,
}

/// Those whose type such a column would give.
#[derive(Clone, Copy)]
enum Tensors {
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
        let is_operand = [A, B, C].iter().any(|names| names.contains(&folded.as_str()));
        let tensors = match TYPE.replace(&folded, "").as_ref() {
            _ if !is_about_types && !is_operand => return None,
            operand if operand.is_empty() || A.contains(&operand) => Tensors::Input,
            operand if B.contains(&operand) => Tensors::Weight,
            operand if C.contains(&operand) => Tensors::Output,
            _ => Tensors::All,
        };
        Some(Self {
            tensors,
            takes_prose: is_operand && !["a", "c", "d"].contains(&folded.as_str()),
        })
    }

    /// Whether `text` says something, and nothing of types.
    pub fn holds_a_note(self, text: &str) -> bool {
        let is_one_type = || word::dtype(text).is_ok() || text.chars().all(char::is_alphanumeric);
        is_note(text) || self.takes_prose && !value::is_missing(text) && !is_one_type()
    }

    /// Every type that `text` names must be the row's own.
    pub fn check(self, problem: &Problem, text: &str) -> Result<(), String> {
        if self.holds_a_note(text) {
            return Ok(());
        }
        let tensors = match self.tensors {
            Tensors::Input => vec![problem.dtype],
            Tensors::Weight => vec![problem.b_type()],
            Tensors::Output => vec![problem.out_dtype],
            Tensors::All => vec![problem.dtype, problem.out_dtype],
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

fn is_note(text: &str) -> bool {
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
