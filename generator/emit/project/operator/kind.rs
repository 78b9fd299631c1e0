//! The operators that a project may hold, and which forms each takes.
//!
//! CANN derives a C function from an operator's inputs and attributes, so a released operator can
//! gain none. That, and the outputs, are why there are several.

use cubesmith_verify::problem::{Layout, Role, Tensor};
use cubesmith_verify::{Epilogue, Problem};
use heck::ToSnakeCase;

/// An attribute's name, and the call that gives its type and default.
type Attribute = (&'static str, &'static str);

pub(super) struct Kind {
    pub name: &'static str,
    pub summary: &'static str,
    /// Required ones first.
    pub inputs: &'static [Role],
    pub outputs: &'static [Role],
    pub attributes: &'static [Attribute],
    pub takes: fn(&Problem) -> bool,
}

const TRANS_A: Attribute = ("trans_a", "Bool(false)");
const TRANS_B: Attribute = ("trans_b", "Bool(false)");
const FP32_OUTPUT: Attribute = ("fp32_output", "Bool(false)");
const HF32: Attribute = ("hf32", "Bool(false)");
const OUT_DTYPE: Attribute = ("out_dtype", "Int(-1)");
const EPILOGUE: Attribute = ("epilogue", "String(\"none\")");
const LIST_TYPE: Attribute = ("group_list_type", "Int(0)");
const PERM_A: Attribute = ("perm_a", "ListInt({})");
const PERM_B: Attribute = ("perm_b", "ListInt({})");
const PERM_C: Attribute = ("perm_c", "ListInt({})");
const INVARIANT: Attribute = ("batch_invariant", "Bool(false)");

/// A case needs the first that takes it.
pub(super) const KINDS: &[Kind] = {
    use Role::*;
    &[
        Kind {
            name: "CubesmithBatchMatmul",
            summary: "A product of floats, with b in ND or NZ.",
            inputs: &[A, B, Bias],
            outputs: &[C],
            attributes: &[TRANS_A, TRANS_B, FP32_OUTPUT, HF32],
            takes: |problem| {
                let is_known = |field: &String| ["format_b", "bias_dtype"].contains(&&**field);
                !problem.is_quantised() && problem.extensions().keys().all(is_known)
            },
        },
        Kind {
            name: "CubesmithMatmulEx",
            summary: "A product that may have permuted axes, scales, groups and an epilogue.",
            inputs: &[A, B, Bias, ScaleA, ScaleB, GroupList],
            outputs: &[C],
            attributes: &[
                TRANS_A, TRANS_B, HF32, OUT_DTYPE, EPILOGUE, LIST_TYPE, PERM_A, PERM_B, PERM_C,
                INVARIANT,
            ],
            takes: |problem| !problem.accumulate && problem.epilogue != Epilogue::SwigluQuant,
        },
        Kind {
            name: "CubesmithMatmulAdd",
            summary: "Adds a product to c, in place.",
            inputs: &[A, B, C, Bias, ScaleA, ScaleB, GroupList],
            outputs: &[C],
            attributes: &[TRANS_A, TRANS_B, HF32, LIST_TYPE, PERM_A, PERM_B, PERM_C, INVARIANT],
            takes: |problem| problem.accumulate,
        },
        Kind {
            name: "CubesmithMatmulSwigluQuant",
            summary: "SwiGLU of a quantised product, quantised again.",
            inputs: &[A, B, Bias, ScaleA, ScaleB, GroupList],
            outputs: &[C, ScaleC],
            attributes: &[
                TRANS_A, TRANS_B, OUT_DTYPE, LIST_TYPE, PERM_A, PERM_B, PERM_C, INVARIANT,
            ],
            takes: |problem| problem.epilogue == Epilogue::SwigluQuant,
        },
    ]
};

impl Kind {
    /// CANN looks for a kernel of this name.
    pub fn kernel_name(&self) -> String {
        self.name.to_snake_case()
    }

    pub fn attribute_names(&self) -> impl Iterator<Item = &'static str> {
        self.attributes.iter().map(|attribute| attribute.0)
    }
}

/// The columns that lay a tensor out as no contiguous tensor with permuted axes lies, if any do.
pub(super) fn inexpressible_layout(problem: &Problem) -> Option<&'static str> {
    let matrices = [
        (problem.a(), "lda and stride_a"),
        (problem.b(), "ldb and stride_b"),
        (problem.c(), "ldc and stride_c"),
    ];
    matrices.into_iter().find(|matrix| !is_permuted_dense(&matrix.0)).map(|matrix| matrix.1)
}

fn is_permuted_dense(tensor: &Tensor) -> bool {
    let Layout::Nd { pitch } = tensor.layout else { return true };
    let mut axes = Vec::from_iter(tensor.axes().chain([(tensor.rows, pitch)]));
    axes.retain(|&(count, _)| count > 1);
    axes.sort_unstable_by_key(|&(_, stride)| stride);
    let follows =
        |inside, &(count, stride): &(u64, u64)| (stride == inside).then(|| count * stride);
    tensor.elements() == 0 || axes.iter().try_fold(tensor.columns, follows).is_some()
}
