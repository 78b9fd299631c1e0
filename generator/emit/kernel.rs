//! The device sources of the basic API: one entry file for each variant, and the layers they use.

use std::collections::BTreeMap;

use askama::Template;
use cubesmith_verify::Chip;
use include_dir::{Dir, include_dir};

use super::entry::Entry;
use super::matmul;
use crate::plan::Variant;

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

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/kernel");

/// The text of one of the layers; `None` for a header that is printed elsewhere.
fn layer(name: &str, chip: &Chip) -> Option<String> {
    match name {
        "common.h" => Some(Common { chip }.to_string()),
        _ => TEMPLATES.get_file(name)?.contents_utf8().map(str::to_owned),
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
