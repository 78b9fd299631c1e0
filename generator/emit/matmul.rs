//! What `--api matmul` puts in place of the basic API's cube kernels, and adds to the host code.

use askama::Template;

use super::contents::Contents;
use super::entry::Entry;
use super::error::EmitError;
use super::files::Files;
use super::table;
use crate::plan::shape::shape_of;
use crate::plan::{Api, Variant};
use crate::rules::matmul_api::sums_in_rounds;

macro_rules! headers {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../templates/matmul/", $name)))),*]
    };
}

/// Each hides the basic API's header of the same name. The rest are shared.
const LAYERS: &[(&str, &str)] = headers![
    "asw.h",
    "block_matmul.h",
    "iter_batch.h",
    "iter_batch_streamed.h",
    "library.h",
    "stream_k.h"
];

#[derive(Template)]
#[template(path = "matmul/variant.asc", escape = "none")]
struct VariantFile<'a> {
    variant: &'a Variant,
    entry: Entry,
}

#[derive(Template)]
#[template(path = "matmul/cube_tiling.cpp", escape = "none")]
struct CubeTiling {
    variants: Vec<Variant>,
}

/// The entry file of a variant that runs on the library.
pub(super) fn entry_file(variant: &Variant) -> Option<String> {
    variant.uses_library().then(|| VariantFile { variant, entry: Entry::of(variant) }.to_string())
}

/// The library's version of a kernel header, if `api` has one.
pub(super) fn layer(api: Api, name: &str) -> Option<String> {
    let found = LAYERS.iter().find(|layer| api == Api::Matmul && layer.0 == name);
    found.map(|layer| layer.1.to_owned())
}

fn family_constant(variant: &Variant) -> String {
    variant.family_name().to_uppercase()
}

fn in_rounds(variant: &Variant) -> bool {
    sums_in_rounds(&shape_of(&variant.form), &variant.family)
}

/// The host code that fills the library's tiling, and the struct that carries it.
pub(super) fn emit(contents: &Contents, files: &mut Files) -> Result<(), EmitError> {
    if contents.target.api != Api::Matmul {
        return Ok(());
    }
    let variants = contents.variants.iter().copied().filter(Variant::uses_library).collect();
    let sources = [
        ("host", "cube_tiling.cpp", &*CubeTiling { variants }.render()?),
        ("host", "cube_tiling.h", include_str!("../../templates/matmul/cube_tiling.h")),
        ("kernel", "matmul_tiling.h", include_str!("../../templates/matmul/matmul_tiling.h")),
    ];
    for (folder, name, text) in sources {
        files.add(&format!("{folder}/{name}"), &format!("templates/matmul/{name}"), text);
    }
    super::rules::emit_library(files)
}
