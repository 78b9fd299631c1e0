//! The host code: the C API, the table of tuned plans, run-time tiling and dispatch.

use askama::Template;
use cubesmith_verify::problem::{ApiValue, Role};
use strum::VariantArray;

use super::abi::{Layout, Status};
use super::contents::Contents;
use super::entry::{CoreKind, Entry};
use super::error::EmitError;
use super::files::{Files, copy};
use super::table::{self, Row};
use super::types::{self, Types};
use super::{literal, rules};
use crate::plan::figures::{figures_of, rates_of};
use crate::plan::request::resources_of;
use crate::plan::{Api, Variant};

pub(super) const HEADER: &str = "include/cubesmith.h";

/// The column in which `templates/host/catalog.cpp` opens the chip's constants.
const CONSTANT_INDENT: usize = 4;

struct Kernel {
    key: u64,
    key_name: String,
    launcher: String,
    /// An enumerator of `Cores`.
    cores: &'static str,
}

impl Kernel {
    fn new(variant: &Variant) -> Self {
        Self {
            key: variant.key(),
            key_name: table::key_name(variant),
            launcher: format!("Launch{}", variant.camel_name()),
            cores: match Entry::of(variant).cores {
                CoreKind::Cube => "CUBE",
                CoreKind::Vector => "VECTOR",
                CoreKind::Mixed => "MIXED",
            },
        }
    }
}

#[derive(Template)]
#[template(path = "host/cubesmith.h", escape = "none")]
struct Header {
    types: Vec<(String, u64)>,
    tensors: Vec<(ApiValue, u64)>,
    statuses: &'static [Status],
}

#[derive(Template)]
#[template(path = "host/status.h", escape = "none")]
struct StatusText {
    statuses: &'static [Status],
}

#[derive(Template)]
#[template(path = "host/tiling_layout.h", escape = "none")]
struct TilingLayout<'a> {
    layouts: &'a [Layout],
}

#[derive(Template)]
#[template(path = "host/packing.h", escape = "none")]
struct Packing<'a> {
    layouts: &'a [Layout],
}

#[derive(Template)]
#[template(path = "host/tiling_keys.h", escape = "none")]
struct TilingKeys<'a> {
    kernels: &'a [Kernel],
}

#[derive(Template)]
#[template(path = "host/launchers.cpp", escape = "none")]
struct Launchers<'a> {
    kernels: &'a [Kernel],
}

#[derive(Template)]
#[template(path = "host/catalog.cpp", escape = "none")]
struct Catalog<'a> {
    resources: String,
    figures: String,
    limits: String,
    searches: bool,
    rates: String,
    max_workspace_bytes: u64,
    forms: Vec<String>,
    kernels: &'a [Kernel],
    rows: Vec<Row>,
}

#[derive(Template)]
#[template(path = "host/rules_bridge.h", escape = "none")]
struct RulesBridge {
    api: Api,
}

/// The run-time rules split K only if the bundle has a kernel for that, and then give a core at most
/// one slice, of at most one L0C.
fn max_workspace_bytes(contents: &Contents) -> u64 {
    let resources = resources_of(&contents.target.chip, contents.limits.cores);
    let splits_k = contents.variants.iter().any(|variant| variant.family.splits_k);
    let undeclared = if splits_k { resources.cores * resources.l0c } else { 0 };
    contents.cases.iter().map(|case| case.plan.max_workspace_bytes()).fold(undeclared, u64::max)
}

pub(super) fn emit(contents: &Contents, files: &mut Files) -> Result<(), EmitError> {
    let chip = &contents.target.chip;
    let kernels: &[Kernel] = &Vec::from_iter(contents.variants.iter().map(Kernel::new));
    let catalog = Catalog {
        resources: literal::initialiser(
            &resources_of(chip, contents.limits.cores),
            CONSTANT_INDENT,
        )?,
        figures: literal::initialiser(&figures_of(chip), CONSTANT_INDENT)?,
        limits: literal::initialiser(&contents.limits, CONSTANT_INDENT)?,
        searches: contents.target.searches_at_run_time(),
        rates: literal::initialiser(&rates_of(chip), CONSTANT_INDENT)?,
        max_workspace_bytes: max_workspace_bytes(contents),
        forms: contents.forms.iter().map(table::form).collect::<Result<_, _>>()?,
        kernels,
        rows: contents.cases.iter().map(Row::new).collect::<Result<_, _>>()?,
    };
    let statuses = Status::VARIANTS;
    let layouts = rules::tiling_layouts()?;

    let tensor = |&role: &Role| (ApiValue::constant("tensor", role, role as u64), role as u64);
    let tensors = Role::VARIANTS.iter().map(tensor).collect();
    let header = Header { types: types::constants(), tensors, statuses };

    files.add(HEADER, "templates/host/cubesmith.h", &header.render()?);
    files.render("templates/", "host/status.h", &StatusText { statuses })?;
    files.render("templates/", "host/catalog.cpp", &catalog)?;
    files.render("templates/", "host/launchers.cpp", &Launchers { kernels })?;
    files.render("templates/", "host/tiling_keys.h", &TilingKeys { kernels })?;
    files.render("templates/", "host/tiling_layout.h", &TilingLayout { layouts })?;
    if contents.variants.iter().any(|variant| !variant.uses_library()) {
        files.render("templates/", "host/packing.h", &Packing { layouts })?;
    }
    files.render("templates/", "host/rules_bridge.h", &RulesBridge { api: contents.target.api })?;
    files.render("templates/", "host/types.h", &Types::new())?;
    copy!(
        files,
        "templates/",
        "host/addresses.h",
        "host/api.cpp",
        "host/catalog.h",
        "host/declared.h",
        "host/launch.cpp",
        "host/launch.h",
        "host/launchers.h",
        "host/limits.h",
        "host/lookup.cpp",
        "host/overlap.h",
        "host/plan.h",
        "host/problem.h",
        "host/steps.h",
        "host/tensors.h",
        "host/tiling.cpp",
        "host/tiling.h",
        "host/validate.cpp",
        "host/validate.h",
        "host/versions.h"
    );
    Ok(())
}
