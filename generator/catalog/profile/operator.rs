//! The vendor's matmul operators, with their inputs in the order of their definitions.

use cubesmith_verify::Epilogue;

use super::geometry::{self, Geometry};
use crate::catalog::spelling::fold;
use crate::catalog::word::NO_WEIGHT_ONLY;

/// What an input other than A and B is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Input {
    Bias,
    ScaleA,
    ScaleB,
    GroupList,
    /// Something that no form here has.
    Other(&'static str),
}

pub(super) struct Operator {
    types: &'static [&'static str],
    pub geometry: Geometry,
    pub inputs: &'static [Input],
    /// How many of `inputs` come between A and B.
    pub before_b: usize,
    pub epilogue: Epilogue,
}

const OFFSET: Input = Input::Other("an offset");
const ASSISTANCE: Input = Input::Other("int4 weights' assistance matrix");
const OUTPUT_SCALE: Input = Input::Other("a scale of the output");

const OPERATORS: &[Operator] = {
    use Input::{Bias, GroupList, Other, ScaleA, ScaleB};
    const fn plain(
        types: &'static [&'static str],
        geometry: Geometry,
        inputs: &'static [Input],
    ) -> Operator {
        Operator { types, geometry, inputs, before_b: 0, epilogue: Epilogue::None }
    }
    &[
        // A graph may fuse Fixpipe's scale into these, before or after the bias.
        plain(
            &["MatMul", "MatMulV2", "MatMulV3", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"],
            geometry::batched,
            &[Bias, OFFSET, ScaleB, Bias],
        ),
        plain(&["TransposeBatchMatMul"], geometry::batch_inside, &[Other("a bias"), OUTPUT_SCALE]),
        plain(&["QuantBatchMatmulV3"], geometry::batched, &[ScaleB, OFFSET, Bias, ScaleA]),
        plain(
            &["QuantBatchMatmulV4"],
            geometry::batched,
            &[Bias, ScaleA, ScaleB, OUTPUT_SCALE, OFFSET, OFFSET, OFFSET, Other("a look-up table")],
        ),
        // The second scale of B is that of weights which are widened first.
        plain(
            &["GroupedMatmul"],
            geometry::grouped,
            &[Bias, ScaleB, OFFSET, ScaleB, OFFSET, GroupList, ScaleA],
        ),
        Operator {
            types: &["GroupedMatmulSwigluQuant"],
            geometry: geometry::grouped,
            inputs: &[ScaleB, ScaleA, ASSISTANCE, GroupList],
            before_b: 0,
            epilogue: Epilogue::SwigluQuant,
        },
        Operator {
            types: &["GroupedMatmulSwigluQuantV2"],
            geometry: geometry::grouped,
            inputs: &[ScaleA, GroupList, ScaleB, ASSISTANCE, Bias, Other("a smoothing scale")],
            before_b: 2,
            epilogue: Epilogue::SwigluQuant,
        },
    ]
};

/// Parts of the types of operators that multiply matrices, and of those that communicate too.
const MULTIPLIES: [&str; 4] = ["matmul", "gemm", "gmm", "ffn"];
const COMMUNICATES: [&str; 5] = ["allreduce", "allgather", "reducescatter", "alltoall", "dispatch"];

fn has_any(op_type: &str, parts: &[&str]) -> bool {
    let folded = fold(op_type);
    parts.iter().any(|part| folded.contains(part))
}

pub(super) fn is_matmul(op_type: &str) -> bool {
    has_any(op_type, &MULTIPLIES)
}

pub(super) fn communicates(op_type: &str) -> bool {
    has_any(op_type, &COMMUNICATES)
}

impl Operator {
    /// The operator of a type that [`is_matmul`], or why its rows are skipped.
    pub fn of(op_type: &str) -> Result<&'static Self, String> {
        let folded = fold(op_type);
        let is_called = |it: &&Self| it.types.iter().any(|it| it.eq_ignore_ascii_case(&folded));
        OPERATORS.iter().find(is_called).ok_or_else(|| match op_type {
            _ if communicates(op_type) => format!("{op_type} is fused with communication"),
            _ if has_any(op_type, &["weightquant"]) => NO_WEIGHT_ONLY.into(),
            _ => format!("{op_type} is a kind of matmul that cubesmith does not read"),
        })
    }
}
