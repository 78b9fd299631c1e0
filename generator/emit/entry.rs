//! A variant's entry point: its cores, its configuration and the function that it calls.

use cubesmith_verify::Dtype;
use cubesmith_verify::problem::{Layout, Tensor};
use heck::{ToShoutySnakeCase, ToUpperCamelCase};

use crate::plan::Variant;

/// The cores that a kernel runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CoreKind {
    Cube,
    Vector,
    /// A cube core with its two vector cores.
    Mixed,
}

/// How to call a variant's body: `function(Tensors<config>(a, b, bias, c, workspace,
/// tiling.bypass), tiling)`, from `header`, after `InitSocState` and before a full barrier.
pub(crate) struct Entry {
    pub header: String,
    pub function: String,
    pub config: String,
    pub cores: CoreKind,
}

impl Entry {
    pub fn of(variant: &Variant) -> Self {
        let family = &variant.family;
        Self {
            header: format!("{}.h", variant.family_name()),
            function: format!("Run{}", variant.family_name().to_upper_camel_case()),
            config: config(variant),
            cores: match (family.on_cube, family.splits_k) {
                (false, _) => CoreKind::Vector,
                (true, true) => CoreKind::Mixed,
                (true, false) => CoreKind::Cube,
            },
        }
    }

    pub fn qualifiers(&self) -> &'static str {
        match self.cores {
            CoreKind::Cube => "__global__ __cube__",
            CoreKind::Vector => "__global__ __vector__",
            // All cores meet at a barrier, so they must be scheduled together.
            CoreKind::Mixed => "__schedmode__(1) __global__ __mix__(1, 2)",
        }
    }
}

/// The variant's `KernelConfig`, a part to a line.
fn config(variant: &Variant) -> String {
    let form = &variant.form;
    let name = |dtype: Dtype| dtype.facts().ascendc;
    let input = |tensor: Tensor, k_inner: bool| {
        let format = match tensor.layout {
            Layout::Nd { .. } => "ND",
            Layout::Nz { .. } => "NZ",
        };
        format!("Input<{}, /*kInner=*/{k_inner}, Format::{format}>", name(tensor.dtype))
    };
    let steps = form.steps().map(|step| format!("STEP_{step:?}").to_shouty_snake_case());
    let steps = steps.reduce(|all, step| format!("{all} | {step}")).unwrap_or("NO_STEPS".into());
    let parts = [
        input(form.a(), !form.trans_a),
        input(form.b(), form.trans_b),
        format!("Epilogue<{}, /*Bias=*/{}, {steps}>", name(form.out_dtype), name(form.bias_type())),
        format!("/*hf32=*/{}, /*unitFlag=*/{}", form.dtype == Dtype::Hf32, variant.unit_flag),
    ];
    format!("KernelConfig<\n        {}>", parts.join(",\n        "))
}
