//! Checks on the data sets in `../shared/data`, or in `$CUBESMITH_SHARED_DATA`. They are not part of
//! `cargo test`; run them with `cargo test --test shared_data`.

mod catalogs;
mod forms;
mod profiles;
mod timings;
mod vendor_plans;
// Each test binary uses its own part of the helpers.
#[allow(dead_code)]
#[path = "../e2e/support.rs"]
mod support;

use std::path::PathBuf;

/// A file of the data sets, which must exist.
fn data(name: &str) -> PathBuf {
    let folder = std::env::var_os("CUBESMITH_SHARED_DATA");
    let path =
        folder.map_or_else(|| support::repository("../shared/data"), PathBuf::from).join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
