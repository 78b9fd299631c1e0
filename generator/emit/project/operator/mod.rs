//! The CANN custom-operator project. It shares the tiling and the kernels with the direct launch.

mod kind;

use std::collections::BTreeSet;
use std::fmt::Display;

use askama::Template;
use cubesmith_verify::problem::{ApiValue, Layout, Role};
use cubesmith_verify::{Dtype, Problem};
use strum::VariantArray;

use crate::emit::contents::Contents;
use crate::emit::entry::{CoreKind, Entry};
use crate::emit::error::EmitError;
use crate::emit::files::{Files, copy};
use crate::plan::{Api, Variant};
use kind::{KINDS, Kind};

#[derive(Template)]
#[template(path = "project/operator/op_host/definition.cpp", escape = "none")]
struct Definition<'a> {
    operators: &'a [Operator],
}

#[derive(Template)]
#[template(path = "project/operator/op_kernel/CMakeLists.txt", escape = "none")]
struct KernelBuild<'a> {
    operators: &'a [Operator],
}

#[derive(Template)]
#[template(path = "project/operator/op_kernel/kernel.cpp", escape = "none")]
struct Kernel<'a> {
    api: Api,
    kind: &'a Kind,
    parameters: Vec<String>,
    /// The tensors that a kernel may name, and that this operator lacks.
    absent: Vec<Role>,
    /// The parameters that no kernel names.
    unused: Vec<String>,
    headers: BTreeSet<String>,
    branches: Vec<Branch>,
}

#[derive(Template)]
#[template(path = "project/operator/op_host/CMakeLists.txt", escape = "none")]
struct HostBuild {
    api: Api,
}

#[derive(Template)]
#[template(path = "project/operator/op_host/callbacks.cpp", escape = "none")]
struct Callbacks {
    api: Api,
}

#[derive(Template)]
#[template(path = "project/operator/op_host/dtypes.h", escape = "none")]
struct Dtypes {
    types: Vec<(&'static str, ApiValue)>,
}

struct Operator {
    kind: &'static Kind,
    tensors: Vec<Declared>,
}

/// An input or an output, with its type and format in each combination.
struct Declared {
    direction: &'static str,
    role: Role,
    presence: &'static str,
    is_copied: bool,
    types: Vec<String>,
    formats: Vec<&'static str>,
}

impl Operator {
    fn new(kind: &'static Kind, forms: &[Problem]) -> Self {
        let inputs = kind.inputs.iter().map(|&role| ("Input", role));
        let roles = Vec::from_iter(inputs.chain(kind.outputs.iter().map(|&role| ("Output", role))));
        let combination = |form| Vec::from_iter(roles.iter().map(|it| type_and_format(form, it.1)));
        let taken = forms.iter().filter(|form| (kind.takes)(form));
        let combinations = BTreeSet::from_iter(taken.map(combination));
        let declared = |(at, &(direction, role)): (usize, &(&'static str, Role))| Declared {
            direction,
            role,
            presence: match role {
                Role::A | Role::B | Role::C | Role::ScaleC => "REQUIRED",
                Role::Bias | Role::ScaleA | Role::ScaleB | Role::GroupList => "OPTIONAL",
            },
            is_copied: !role.is_output(),
            types: combinations.iter().map(|it| format!("ge::{}", it[at].0)).collect(),
            formats: combinations.iter().map(|it| it[at].1).collect(),
        };
        Self { kind, tensors: roles.iter().enumerate().map(declared).collect() }
    }
}

/// CANN wants a type for an absent input too.
fn type_and_format(form: &Problem, role: Role) -> (&'static str, &'static str) {
    let tensor = form.tensor(role);
    let absent = match role {
        Role::Bias => form.bias_type(),
        Role::GroupList => Dtype::Int64,
        _ => Dtype::Fp32,
    };
    let dtype = tensor.map_or(absent, |tensor| tensor.dtype).facts();
    let format = match tensor.map(|tensor| tensor.layout) {
        Some(Layout::Nz { c0 }) if c0 == dtype.c0() => "ge::FORMAT_FRACTAL_NZ",
        // Weights that are widened to 8 bits.
        Some(Layout::Nz { .. }) => "ge::FORMAT_FRACTAL_NZ_C0_32",
        Some(Layout::Nd { .. }) | None => "ge::FORMAT_ND",
    };
    (dtype.graph, format)
}

fn enumerators(scope: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    let named =
        items.into_iter().map(|item| format!("{scope}::{}", item.to_string().to_uppercase()));
    Vec::from_iter(named).join(", ")
}

/// What the kernel does for one tiling key.
struct Branch {
    key: u64,
    task_type: &'static str,
    entry: Entry,
    /// Whether it has tensors beyond A, B, C and the bias.
    has_more_tensors: bool,
    /// The variable that the entry takes its tiling from.
    tiling: &'static str,
}

impl Branch {
    fn new(variant: &Variant) -> Self {
        let entry = Entry::of(variant);
        let task_type = match entry.cores {
            CoreKind::Cube => "KERNEL_TYPE_AIC_ONLY",
            CoreKind::Vector => "KERNEL_TYPE_AIV_ONLY",
            CoreKind::Mixed => "KERNEL_TYPE_MIX_AIC_1_2",
        };
        let tiling = if variant.uses_library() { "matmulTiling" } else { "tilingData" };
        let has_more_tensors = variant.form.tensors().any(|tensor| tensor.role > Role::C);
        Self { key: variant.key(), task_type, entry, has_more_tensors, tiling }
    }
}

fn kernel<'a>(kind: &'a Kind, contents: &Contents) -> Kernel<'a> {
    let api = contents.target.api;
    // Forms that differ may share a kernel, so the operator's own are sought from both ends.
    let forms = contents.forms.iter().filter(|form| (kind.takes)(form));
    let of_forms = forms.flat_map(|form| {
        let is_for_it = |it: &&Variant| {
            Variant::new(form, it.family, it.unit_flag, api).routed(it.through_ub) == **it
        };
        contents.variants.iter().filter(is_for_it)
    });
    let own = contents.variants.iter().filter(|variant| (kind.takes)(&variant.form));
    let variants = BTreeSet::from_iter(own.chain(of_forms));
    let branches = Vec::from_iter(variants.into_iter().map(Branch::new));

    // CANN gives an output that is also an input a second parameter, at the same address.
    let output = |role: &Role| match kind.inputs.contains(role) {
        true => format!("{role}_ref"),
        false => role.to_string(),
    };
    let inputs = kind.inputs.iter().map(Role::to_string);
    let is_absent = |role: &Role| !kind.inputs.contains(role) && !kind.outputs.contains(role);
    let names_more = branches.iter().any(|branch| branch.has_more_tensors);
    let parameters = Vec::from_iter(inputs.chain(kind.outputs.iter().map(output)));
    let is_named = |name: &str| name.parse().is_ok_and(|role: Role| names_more || role <= Role::C);
    Kernel {
        api,
        kind,
        unused: parameters.iter().filter(|name| !is_named(name)).cloned().collect(),
        parameters,
        absent: Role::VARIANTS.iter().copied().filter(|it| names_more && is_absent(it)).collect(),
        headers: branches.iter().map(|branch| branch.entry.header.clone()).collect(),
        branches,
    }
}

/// The operators that the cases need: for each case, and for its form without strides.
fn needed(contents: &Contents) -> Result<Vec<&'static Kind>, EmitError> {
    let mut places = BTreeSet::new();
    for case in contents.cases {
        if let Some(columns) = kind::inexpressible_layout(case.problem) {
            return Err(EmitError::NoOperator { case: case.name.to_owned(), columns });
        }
        let first = |problem: Problem| KINDS.iter().position(|kind| (kind.takes)(&problem));
        places.extend([*case.problem, case.problem.form()].into_iter().filter_map(first));
    }
    Ok(places.into_iter().map(|place| &KINDS[place]).collect())
}

/// Returns the operators' names.
pub(super) fn emit(contents: &Contents, files: &mut Files) -> Result<Vec<&'static str>, EmitError> {
    let (api, folder) = (contents.target.api, "templates/project/");
    let kinds = needed(contents)?;
    for kind in &kinds {
        let path = format!("operator/op_kernel/{}.cpp", kind.kernel_name());
        let origin = "templates/project/operator/op_kernel/kernel.cpp";
        files.add(&path, origin, &kernel(kind, contents).render()?);
    }
    let operators = &Vec::from_iter(kinds.iter().map(|kind| Operator::new(kind, &contents.forms)));
    let stored = Dtype::VARIANTS.iter().filter(|dtype| dtype.stored() == **dtype);
    let types = stored.map(|&it| (it.facts().graph, ApiValue::of_type(Some(it)))).collect();

    files.render(folder, "operator/op_kernel/CMakeLists.txt", &KernelBuild { operators })?;
    files.render(folder, "operator/op_host/CMakeLists.txt", &HostBuild { api })?;
    files.render(folder, "operator/op_host/callbacks.cpp", &Callbacks { api })?;
    files.render(folder, "operator/op_host/definition.cpp", &Definition { operators })?;
    files.render(folder, "operator/op_host/dtypes.h", &Dtypes { types })?;
    copy!(
        files,
        "templates/project/",
        "operator/CMakeLists.txt",
        "operator/op_host/callbacks.h",
        "operator/op_host/node.h",
        "operator/op_host/signature.h"
    );
    Ok(kinds.iter().map(|kind| kind.name).collect())
}
