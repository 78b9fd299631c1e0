//! A Rust crate over the bundle's C API.

use std::fmt::Display;

use askama::Template;
use cubesmith_verify::problem::{ApiValue, Role};
use cubesmith_verify::{Dtype, Epilogue, Format, GroupAxis, GroupList, Scale};
use heck::ToUpperCamelCase;
use strum::VariantArray;

use crate::emit::abi::{Layout, Status};
use crate::emit::error::EmitError;
use crate::emit::files::{Files, copy};
use crate::emit::rules;

#[derive(Template)]
#[template(path = "project/bindings/rust/src/error.rs", escape = "none")]
struct Errors {
    statuses: &'static [Status],
}

#[derive(Template)]
#[template(path = "project/bindings/rust/src/kernel_tiling.rs", escape = "none")]
struct KernelTiling<'a> {
    layouts: &'a [Layout],
}

#[derive(Template)]
#[template(path = "project/bindings/rust/src/words.rs", escape = "none")]
struct Words {
    words: Vec<Word>,
}

/// One of the C API's enums.
struct Word {
    name: &'static str,
    c_name: &'static str,
    variants: Vec<(String, u64)>,
}

impl Word {
    fn of<T: VariantArray + Display + Copy>(
        name: &'static str,
        c_name: &'static str,
        number: fn(T) -> u64,
    ) -> Self {
        let variant = |&it: &T| (it.to_string().to_upper_camel_case(), number(it));
        Self { name, c_name, variants: T::VARIANTS.iter().map(variant).collect() }
    }
}

fn words() -> Vec<Word> {
    let mut types = Word::of("Type", "type", |it: Dtype| ApiValue::of_type(Some(it)).words()[0]);
    types.variants.insert(0, ("Default".to_owned(), 0));
    vec![
        types,
        Word::of("Format", "format", |it: Format| it as u64),
        Word::of("Scale", "scale", |it: Scale| it as u64),
        Word::of("GroupAxis", "group_axis", |it: GroupAxis| it as u64),
        Word::of("GroupList", "group_list", |it: GroupList| it as u64),
        Word::of("Epilogue", "epilogue", |it: Epilogue| it as u64),
        Word::of("Role", "tensor", |it: Role| it as u64),
    ]
}

pub(super) fn emit(files: &mut Files) -> Result<(), EmitError> {
    // Cargo would leave a folder that holds a `Cargo.toml` out of cubesmith's own package.
    let manifest = include_str!("../../../templates/project/bindings/rust/Cargo.toml.in");
    files.add(
        "bindings/rust/Cargo.toml",
        "templates/project/bindings/rust/Cargo.toml.in",
        manifest,
    );
    let (folder, layouts) = ("templates/project/", rules::tiling_layouts()?);
    files.render(folder, "bindings/rust/src/error.rs", &Errors { statuses: Status::VARIANTS })?;
    files.render(folder, "bindings/rust/src/kernel_tiling.rs", &KernelTiling { layouts })?;
    files.render(folder, "bindings/rust/src/words.rs", &Words { words: words() })?;
    copy!(
        files,
        "templates/project/",
        "bindings/rust/build.rs",
        "bindings/rust/src/case.rs",
        "bindings/rust/src/ffi.rs",
        "bindings/rust/src/lib.rs",
        "bindings/rust/src/plan.rs",
        "bindings/rust/src/problem.rs",
        "bindings/rust/src/problem_ex.rs",
        "bindings/rust/src/tiling.rs"
    );
    Ok(())
}
