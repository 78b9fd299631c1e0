//! One schedule from a build for each kind of core.
//!
//! The device compiler builds a kernel once for cube cores and once for vector cores, and the two
//! cannot share a link. Here the cube's build serves both unless the text can tell them apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::RecordError;
use super::run::{self, Request};
use super::stream::Recording;
use super::symbols::Executable;
use crate::schedule::{CoreKind, Provenance, Raised, Schedule, SiteId};

const BUILTINS_SCOPE: &str = "Recorded at the compiler's built-ins: every event id counts as handed out by a \
                              TPipe, and arrays on chip lie where cubesmith put them.";

/// What the device compiler defines for one kind of core.
pub(super) fn macros(kind: CoreKind) -> [&'static str; 2] {
    match kind {
        CoreKind::Cube => ["__DAV_CUBE__", "__DAV_C310_CUBE__"],
        CoreKind::Vector => ["__DAV_VEC__", "__DAV_C310_VEC__"],
    }
}

pub(super) fn can_be_told_apart(sources: &BTreeMap<String, String>) -> bool {
    let names = [CoreKind::Cube, CoreKind::Vector].map(macros);
    sources.values().any(|text| names.as_flattened().iter().any(|name| text.contains(name)))
}

/// `build_vector` is called only if the launch has, or may have, cores that `cube` does not serve.
pub(super) fn record(
    cube: &Arc<Executable>,
    build_vector: impl FnOnce() -> Result<Arc<Executable>, RecordError>,
    request: Request,
) -> Result<Schedule, RecordError> {
    let mut whole = run::record(cube, request, None)?;
    let has_vectors = whole.launch.core_ids().any(|core| core.kind == CoreKind::Vector);
    let mut stacks = Vec::new();
    if cube.only.is_some() && (has_vectors || whole.inferred_from.is_some()) {
        let vector = build_vector()?;
        let mut rest = run::record(&vector, request, whole.inferred_from)?;
        if rest.launch != whole.launch {
            whole = run::record(cube, request, rest.inferred_from)?;
        }
        if rest.launch != whole.launch {
            let what = "the builds for cube cores and for vector cores make different launches";
            return Err(RecordError::Refused(what.into()));
        }
        stacks.push((vector, std::mem::take(&mut rest.stacks)));
        whole.append(rest, whole.stacks.len());
    }
    let Recording { launch, ops, cores, mut raised, origin, tiling, stacks: first, .. } = whole;
    if !cores.iter().map(|core| core.id).eq(launch.core_ids()) {
        let message = "the program did not run each core of its launch".into();
        return Err(RecordError::Crash { message, frames: Vec::new() });
    }
    stacks.insert(0, (Arc::clone(cube), first));
    raised.extend(cube.libraries.is_some().then(|| Raised {
        code: Raised::SCOPE.into(),
        warning: true,
        message: BUILTINS_SCOPE.into(),
        site: SiteId(u32::MAX),
        core: None,
        count: 1,
    }));
    Ok(Schedule {
        problem: *request.problem,
        controls: request.controls.clone(),
        launch,
        ops,
        cores,
        raised,
        sites: Executable::sites(stacks),
        provenance: Provenance { origin, tiling, units: Arc::clone(&cube.units) },
    })
}
