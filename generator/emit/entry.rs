//! A variant's entry point: its cores, its configuration and the function that it calls.

use cubesmith_verify::problem::{Layout, Role, Tensor};
use cubesmith_verify::{Dtype, Scale};
use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};

use crate::plan::Variant;
use crate::plan::shape::{kernel_steps, widens_b};
use crate::rules::vector::{relays, uses_vector_cores};

/// The tensors in the order in which `Tensors` takes them.
const ALWAYS_PASSED: [Role; 4] = [Role::A, Role::B, Role::Bias, Role::C];
const FURTHER_ROLES: [Role; 4] = [Role::ScaleA, Role::ScaleB, Role::ScaleC, Role::GroupList];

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
    /// The kernel's parameters in GM, as `Buffers` names them.
    pub parameters: Vec<String>,
    /// The arguments of `Tensors` after the bypass, each after a comma.
    pub further_tensors: String,
}

impl Entry {
    pub fn of(variant: &Variant) -> Self {
        let family = &variant.family;
        let has = |role: &Role| variant.form.tensor(*role).is_some();
        let name = |role: &Role| role.to_string().to_lower_camel_case();
        let used = FURTHER_ROLES.iter().rposition(has).map_or(0, |last| last + 1);
        let further = FURTHER_ROLES[..used]
            .iter()
            .map(|role| if has(role) { name(role) } else { "nullptr".into() });
        let roles = ALWAYS_PASSED.iter().chain(FURTHER_ROLES.iter().filter(|role| has(role)));
        Self {
            parameters: roles.map(name).chain(["workspace".into()]).collect(),
            further_tensors: further.map(|argument| format!(", {argument}")).collect(),
            header: format!("{}.h", variant.family_name()),
            function: format!("Run{}", variant.family_name().to_upper_camel_case()),
            config: config(variant),
            cores: match (family.on_cube, uses_vector_cores(&variant.shape(), family)) {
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
    let input = |tensor: Tensor, k_inner: bool, scale: Scale, scales: Option<Tensor>| {
        let format = match tensor.layout {
            Layout::Nd { .. } => "ND",
            Layout::Nz { .. } => "NZ",
        };
        if tensor.role == Role::B && widens_b(form) {
            return format!("WidenedInput<Format::{format}>");
        }
        let kind = scale.to_string().to_uppercase();
        let scales = scales.map(|scales| format!(", Scale::{kind}, {}", name(scales.dtype)));
        format!(
            "Input<{}, /*kInner=*/{k_inner}, Format::{format}{}>",
            name(tensor.dtype),
            scales.unwrap_or_default()
        )
    };
    let steps = kernel_steps(form).map(|step| format!("STEP_{step:?}").to_shouty_snake_case());
    let route = if relays(&variant.shape(), &variant.family) { "RELAY" } else { "THROUGH_UB" };
    let steps = steps.chain(variant.through_ub.then(|| format!("STEP_{route}")));
    let steps = steps.reduce(|all, step| format!("{all} | {step}")).unwrap_or("NO_STEPS".into());
    let axis = form.group_axis.to_string().to_uppercase();
    let grouping = form.groups.map(|_| format!(", Grouping::{axis}")).unwrap_or_default();
    let parts = [
        input(form.a(), !form.trans_a, form.scale_a, form.tensor(Role::ScaleA)),
        input(form.b(), form.trans_b, form.scale_b, form.tensor(Role::ScaleB)),
        format!("Epilogue<{}, /*Bias=*/{}, {steps}>", name(form.out_dtype), name(form.bias_type())),
        format!(
            "/*hf32=*/{}, /*unitFlag=*/{}{grouping}",
            form.dtype == Dtype::Hf32,
            variant.unit_flag
        ),
    ];
    format!("KernelConfig<\n        {}>", parts.join(",\n        "))
}
