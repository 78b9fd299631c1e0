//! The device sources of the basic API: one entry file for each variant, and the layers they use.

use std::collections::{BTreeMap, HashSet};

use askama::Template;
use cubesmith_verify::Chip;
use include_dir::{Dir, include_dir};

use super::contents::{Case, Contents};
use super::entry::Entry;
use super::error::EmitError;
use super::{literal, matmul};
use crate::plan::Variant;

/// The column in which `templates/kernel/variant.asc` opens a constant tiling.
const CONSTANT_INDENT: usize = 8;
/// Of the hash in a constant's name.
const NAME_DIGITS: usize = 12;

#[derive(Template)]
#[template(path = "kernel/variant.asc", escape = "none")]
struct VariantFile<'a> {
    variant: &'a Variant,
    entry: Entry,
    /// The type of the packed tiling.
    packed: &'static str,
    constants: Vec<Constant>,
}

/// A tiling that has a kernel of its own.
struct Constant {
    /// Of the struct that holds it.
    name: String,
    /// The first case that has it, as a string literal.
    case: String,
    tiling: String,
}

/// The tilings of those of `cases` that run on `variant`, each once.
fn constants(variant: &Variant, cases: &[Case]) -> serde_json::Result<Vec<Constant>> {
    let mut seen = HashSet::new();
    let mut constants = Vec::new();
    for case in cases.iter().filter(|case| case.plan.variant().as_ref() == Some(variant)) {
        let tiling = literal::initialiser(&case.plan.tiling(), CONSTANT_INDENT)?;
        if seen.insert(tiling.clone()) {
            // Named by its content, so that a new case renames no other.
            let hash = blake3::hash(tiling.as_bytes()).to_hex();
            let name = format!("{}_{}", variant.camel_name(), &hash[..NAME_DIGITS]);
            constants.push(Constant { name, case: literal::string(case.name), tiling });
        }
    }
    Ok(constants)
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
pub(super) fn files(contents: &Contents) -> Result<BTreeMap<String, String>, EmitError> {
    let chip = &contents.target.chip;
    let specialised = if contents.specialises { contents.cases } else { &[] };
    let mut files = BTreeMap::new();
    let mut wanted = Vec::new();
    for variant in &contents.variants {
        let (entry, constants) = (Entry::of(variant), constants(variant, specialised)?);
        let packed =
            if variant.family.reads_groups { "PackedGroupedTiling" } else { "PackedTiling" };
        let file = VariantFile { variant, entry, packed, constants };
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
    Ok(files)
}
