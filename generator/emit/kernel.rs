//! The device sources of the basic API: one entry file for each variant, and the layers they use.

use std::collections::BTreeMap;

use askama::Template;
use cubesmith_verify::Chip;

use super::entry::Entry;
use super::matmul;
use crate::plan::Variant;
use crate::plan::capacity::VECTOR_KERNEL_UB_BYTES;
use crate::rules::special::{VECTOR_MAX_COLS, VECTOR_MAX_ELEMENTS};
use crate::rules::split::REDUCE_MAX_ELEMENTS;

#[derive(Template)]
#[template(path = "kernel/variant.asc", escape = "none")]
struct VariantFile<'a> {
    variant: &'a Variant,
    entry: Entry,
}

#[derive(Template)]
#[template(path = "kernel/common.h", escape = "none")]
struct Common<'a> {
    chip: &'a Chip,
}

#[derive(Template)]
#[template(path = "kernel/block_vector.h", escape = "none")]
struct BlockVector;

#[derive(Template)]
#[template(path = "kernel/special.h", escape = "none")]
struct Special;

/// The headers that have no fields, by name.
macro_rules! fixed_headers {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../templates/kernel/", $name)))),*]
    };
}

const FIXED_HEADERS: &[(&str, &str)] = fixed_headers![
    "asw.h",
    "batch_groups.h",
    "block_batch.h",
    "block_cube.h",
    "block_reduce.h",
    "block_stream.h",
    "config.h",
    "iter_batch.h",
    "iter_batch_streamed.h",
    "l1_stages.h",
    "merge_batch.h",
    "operand_ring.h",
    "stream_k.h",
    "tile_cube.h",
    "tile_gm.h"
];

/// The text of one of the layers; `None` for a header that is printed elsewhere.
fn layer(name: &str, chip: &Chip) -> Option<String> {
    match name {
        "common.h" => Some(Common { chip }.to_string()),
        "block_vector.h" => Some(BlockVector.to_string()),
        "special.h" => Some(Special.to_string()),
        _ => FIXED_HEADERS.iter().find(|header| header.0 == name).map(|header| header.1.to_owned()),
    }
}

fn with_banner(folder: &str, template: &str, text: &str) -> String {
    let source = format!("templates/{folder}/{template}");
    let text = text.trim_end();
    format!("// Generated from {source}. To regenerate, run `cubesmith generate`.\n{text}\n")
}

/// Each variant's entry file and every layer that one of them includes, by path in the bundle.
pub(crate) fn files(variants: &[Variant], chip: &Chip) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut wanted = Vec::new();
    for variant in variants {
        let file = VariantFile { variant, entry: Entry::of(variant) };
        let text = match matmul::entry_file(variant) {
            Some(text) => with_banner("matmul", "variant.asc", &text),
            None => with_banner("kernel", "variant.asc", &file.to_string()),
        };
        files.insert(format!("kernel/{}.asc", variant.name()), text);
        wanted.push((variant.api, file.entry.header));
    }
    while let Some((api, name)) = wanted.pop() {
        let path = format!("kernel/{name}");
        if !files.contains_key(&path)
            && let Some((folder, text)) = matmul::layer(api, &name)
                .map(|text| ("matmul", text))
                .or_else(|| Some(("kernel", layer(&name, chip)?)))
        {
            let includes = text.lines().filter_map(|line| line.strip_prefix("#include "));
            wanted.extend(includes.map(|quoted| (api, quoted.trim_matches('"').to_owned())));
            files.insert(path, with_banner(folder, &name, &text));
        }
    }
    files
}
