//! The CANN custom-operator project. It shares the tiling and the kernels with the direct launch.

use std::collections::BTreeSet;

use askama::Template;
use cubesmith_verify::Dtype;

use crate::emit::contents::Contents;
use crate::emit::entry::{CoreKind, Entry};
use crate::emit::error::EmitError;
use crate::emit::files::{Files, copy};
use crate::emit::matmul;
use crate::plan::{Api, Variant};

#[derive(Template)]
#[template(path = "project/operator/op_host/definition.cpp", escape = "none")]
struct Definition {
    input_types: Vec<&'static str>,
    output_types: Vec<&'static str>,
}

#[derive(Template)]
#[template(path = "project/operator/op_kernel/cubesmith_batch_matmul.cpp", escape = "none")]
struct Kernel {
    api: Api,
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

/// What the kernel does for one tiling key.
struct Branch {
    key: u64,
    task_type: &'static str,
    entry: Entry,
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
        let tiling = if matmul::uses_library(variant) { "matmulTiling" } else { "tilingData" };
        Self { key: variant.key(), task_type, entry, tiling }
    }
}

fn graph_type(dtype: Dtype) -> &'static str {
    match dtype {
        Dtype::Fp16 => "ge::DT_FLOAT16",
        Dtype::Bf16 => "ge::DT_BF16",
        _ => "ge::DT_FLOAT",
    }
}

pub(super) fn emit(contents: &Contents, files: &mut Files) -> Result<(), EmitError> {
    let api = contents.target.api;
    let families = contents.forms.iter();
    let types: BTreeSet<_> = families
        .map(|problem| (graph_type(problem.dtype), graph_type(problem.out_dtype)))
        .collect();
    let (input_types, output_types) = types.into_iter().unzip();
    files.render(
        "templates/project/",
        "operator/op_host/definition.cpp",
        &Definition { input_types, output_types },
    )?;

    let branches: Vec<_> = contents.variants.iter().map(Branch::new).collect();
    let headers = branches.iter().map(|branch| branch.entry.header.clone()).collect();
    files.render(
        "templates/project/",
        "operator/op_kernel/cubesmith_batch_matmul.cpp",
        &Kernel { api, headers, branches },
    )?;

    files.render("templates/project/", "operator/op_host/CMakeLists.txt", &HostBuild { api })?;
    files.render("templates/project/", "operator/op_host/callbacks.cpp", &Callbacks { api })?;
    copy!(
        files,
        "templates/project/",
        "operator/CMakeLists.txt",
        "operator/op_host/callbacks.h",
        "operator/op_kernel/CMakeLists.txt"
    );
    Ok(())
}
