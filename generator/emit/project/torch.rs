//! The PyTorch binding, and the Python package around it.

use askama::Template;
use cubesmith_verify::Dtype;
use cubesmith_verify::problem::ApiValue;
use strum::VariantArray;

use crate::emit::error::EmitError;
use crate::emit::files::{Files, copy};

#[derive(Template)]
#[template(path = "project/bindings/torch/dtypes.h", escape = "none")]
struct Dtypes {
    types: Vec<(&'static str, ApiValue)>,
}

pub(super) fn emit(files: &mut Files) -> Result<(), EmitError> {
    let stored = Dtype::VARIANTS.iter().filter(|dtype| dtype.stored() == **dtype);
    let types = stored.filter_map(|&it| Some((it.facts().torch?, ApiValue::of_type(Some(it)))));
    let dtypes = Dtypes { types: types.collect() };
    files.render("templates/project/", "bindings/torch/dtypes.h", &dtypes)?;
    copy!(
        files,
        "templates/project/",
        "bindings/torch/CMakeLists.txt",
        "bindings/torch/arguments.h",
        "bindings/torch/binding.cpp",
        "bindings/torch/call.h",
        "bindings/torch/cpu.h",
        "bindings/torch/npu.h",
        "bindings/torch/operand.h",
        "pyproject.toml",
        "bindings/python/cubesmith/__init__.py",
        "bindings/python/cubesmith/__main__.py",
        "bindings/python/cubesmith/_autograd.py",
        "bindings/python/cubesmith/_cases.py",
        "bindings/python/cubesmith/_fakes.py",
        "bindings/python/cubesmith/_library.py",
        "bindings/python/cubesmith/_types.py",
        "bindings/python/cubesmith/_vendor.py",
        "bindings/python/cubesmith/catalog.py",
        "bindings/python/cubesmith/functional.py",
        "bindings/python/cubesmith/layers.py",
        "bindings/python/cubesmith/py.typed",
        "bindings/python/cubesmith/timing.py"
    );
    Ok(())
}
