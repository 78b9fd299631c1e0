//! How matmul libraries name things. A column's name is mostly an operand and a property of it, in
//! either order: `transA`, `weight_dtype`, `x2Format`.

use unicode_normalization::UnicodeNormalization;

/// The operands' names in BLAS, cuBLASLt, CUTLASS, PyTorch, torch_npu, ONNX and aclnn.
pub(super) const A: &[&str] =
    &["a", "x", "x1", "lhs", "left", "mat1", "mata", "self", "input", "input1", "in"];
pub(super) const B: &[&str] =
    &["b", "w", "x2", "rhs", "right", "mat2", "matb", "other", "input2", "weight", "weights"];
pub(super) const C: &[&str] = &["c", "d", "y", "out", "output", "result", "matc"];

/// A name without its letter case, spaces and punctuation: `Trans A`, `transA` and `trans_a` agree.
pub(super) fn fold(name: &str) -> String {
    name.nfkc().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A column's name folded, with a mark of transposition spelled out: `B^T` is `transb`.
pub(super) fn fold_heading(name: &str) -> String {
    let marks = ["^T", "^t", ".T", "ᵀ"];
    let operand = marks.iter().find_map(|mark| name.trim().strip_suffix(mark));
    operand.map_or_else(|| fold(name), |operand| format!("trans{}", fold(operand)))
}

/// Each of `first` joined with each of `second`, in both orders.
pub(super) fn pairs(first: &[&str], second: &[&str]) -> Vec<String> {
    let joined =
        |one| second.iter().flat_map(move |two| [format!("{one}{two}"), format!("{two}{one}")]);
    first.iter().flat_map(joined).collect()
}
