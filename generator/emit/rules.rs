//! The headers that are printed from `generator/rules/`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use askama::Template;

use super::abi::{self, Layout};
use super::error::EmitError;
use super::files::Files;
use super::printer::{Item, ItemKind, Refusal, Rules, Side, Source};

macro_rules! source {
    ($file:literal) => {
        Source {
            path: concat!("generator/rules/", $file),
            text: include_str!(concat!("../rules/", $file)),
        }
    };
}

const TILING: Source = source!("tiling.rs");
const ARITH: Source = source!("arith.rs");
const ORDER: Source = source!("order.rs");
const SHAPE: Source = source!("shape.rs");
const VECTOR: Source = source!("vector.rs");
const GROUP_WALK: Source = source!("group_walk.rs");
const LIBRARY: Source = source!("matmul_api.rs");
const SOURCES: &[Source] = &[
    TILING,
    ARITH,
    ORDER,
    SHAPE,
    source!("family.rs"),
    VECTOR,
    GROUP_WALK,
    source!("fit.rs"),
    source!("grouped.rs"),
    source!("search.rs"),
    source!("search_cost.rs"),
    source!("layout.rs"),
    source!("choice.rs"),
    source!("memory.rs"),
    source!("special.rs"),
    source!("split.rs"),
    source!("analysis.rs"),
    source!("analysis_asw.rs"),
    source!("analysis_block.rs"),
    source!("analysis_iter.rs"),
    source!("analysis_merge.rs"),
    source!("analysis_stream.rs"),
    source!("analysis_terms.rs"),
    LIBRARY,
];

/// What `templates/host/tiling.cpp` calls.
const HOST_ROOTS: &[&str] = &[
    "fitted",
    "routed",
    "has_launch",
    "fits_chip",
    "searched_choice",
    "stored_layout",
    "tiling_key",
    "workspace_bytes",
    "analysis_choice",
    "general_choice",
];

struct Printed {
    tiling_data: String,
    device: String,
    host: String,
    library: String,
    layouts: Vec<Layout>,
}

/// The same for every bundle, and `bench` and `--tune` emit many.
static PRINTED: LazyLock<Result<Printed, Refusal>> = LazyLock::new(|| {
    let rules = Rules::parse(SOURCES)?;
    let is_in = |item: &Item, source: Source| item.source.path == source.path;
    let is_constant = |item: &Item| matches!(item.kind, ItemKind::Constant(_));
    let on_device = |item: &Item| {
        [ARITH, ORDER, GROUP_WALK].into_iter().any(|source| is_in(item, source))
            || is_constant(item) && (is_in(item, SHAPE) || is_in(item, VECTOR))
    };
    let on_host = |item: &Item| HOST_ROOTS.contains(&item.name.as_str());
    let shared = rules.print(|item| is_in(item, TILING), &BTreeSet::new(), Side::Host)?;
    let mut host = rules.print(on_host, &shared.names, Side::Host)?;
    host.names.extend(shared.names.iter().cloned());
    Ok(Printed {
        device: rules.print(on_device, &shared.names, Side::Device)?.text,
        library: rules.print(|item| is_in(item, LIBRARY), &host.names, Side::Host)?.text,
        host: host.text,
        tiling_data: shared.text,
        layouts: abi::layouts(&rules, "Tiling"),
    })
});

fn printed() -> Result<&'static Printed, Refusal> {
    PRINTED.as_ref().map_err(Refusal::clone)
}

/// The layouts of `Tiling` and its parts.
pub(super) fn tiling_layouts() -> Result<&'static [Layout], Refusal> {
    Ok(&printed()?.layouts)
}

/// The number at `path`, such as `split.grid_k`, in tiling data of this release's layout.
pub(crate) fn tiling_field(words: &[u64], path: &str) -> Option<u64> {
    let layouts = tiling_layouts().ok()?;
    let mut layout = layouts.last().filter(|tiling| tiling.bytes == size_of_val(words));
    let mut offset = 0;
    for name in path.split('.') {
        let field = layout?.fields.iter().find(|field| field.name == name)?;
        offset += field.offset;
        layout = layouts.iter().find(|inner| inner.name == field.rust_type);
    }
    words.get(offset / size_of::<u64>()).copied()
}

#[derive(Template)]
#[template(path = "host/rules.h", escape = "none")]
struct Header<'a> {
    summary: &'a str,
    includes: &'a [&'a str],
    namespace: &'a str,
    definitions: &'a str,
}

pub(super) fn emit(files: &mut Files) -> Result<(), EmitError> {
    let printed = printed()?;
    let tiling_data = Header {
        summary: "What the host tells a kernel, unless it can be packed. Every field is 64 bits wide: no padding.",
        includes: &[],
        namespace: "cubesmith",
        definitions: &printed.tiling_data,
    };
    let device = Header {
        summary: "Which block comes when, and on which core. The planner runs the same rules.",
        includes: &["kernel_operator.h", "tiling_data.h"],
        namespace: "cubesmith",
        definitions: &printed.device,
    };
    let host = Header {
        summary: "The tiling of a problem that the catalog does not list, as `--policy analysis` plans it.",
        includes: &["../kernel/tiling_data.h"],
        namespace: "cubesmith::host",
        definitions: &printed.host,
    };
    files.add("kernel/tiling_data.h", TILING.path, &tiling_data.render()?);
    files.add("kernel/rules.h", "generator/rules/", &device.render()?);
    files.add("host/rules.h", "generator/rules/", &host.render()?);
    Ok(())
}

/// The further header of a bundle for the Matmul API.
pub(super) fn emit_library(files: &mut Files) -> Result<(), EmitError> {
    let header = Header {
        summary: "The numbers of a TCubeTiling, and the nearest plan that the Matmul library can run.",
        includes: &["rules.h"],
        namespace: "cubesmith::host",
        definitions: &printed()?.library,
    };
    files.add("host/library_rules.h", LIBRARY.path, &header.render()?);
    Ok(())
}
