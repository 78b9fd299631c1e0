//! The device sources.

use std::collections::BTreeMap;

use crate::plan::Variant;

pub(super) fn files(_variants: &[Variant]) -> BTreeMap<String, String> {
    BTreeMap::new()
}
