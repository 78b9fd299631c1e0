//! The host code's table of element types, printed from the verifier's.

use std::fmt::Display;

use askama::Template;
use cubesmith_verify::problem::{ApiValue, Combination, QUANTISED};
use cubesmith_verify::{Dtype, Scale};
use strum::VariantArray;

#[derive(Template)]
#[template(path = "host/types.h", escape = "none")]
pub(super) struct Types {
    types: Vec<Row>,
    /// The name of each set of one, and its member.
    members: Vec<(String, ApiValue)>,
    combinations: Vec<String>,
}

struct Row {
    name: &'static str,
    bits: u64,
    stored: ApiValue,
    accumulator: ApiValue,
}

impl Types {
    pub fn new() -> Self {
        let row = |dtype: &Dtype| Row {
            name: dtype.facts().name,
            bits: dtype.bits(),
            stored: ApiValue::of_type(Some(dtype.stored())),
            accumulator: ApiValue::of_type(dtype.facts().cube.map(|cube| cube.1)),
        };
        let types = Dtype::VARIANTS.iter().map(|&it| (set(&[it]), ApiValue::of_type(Some(it))));
        let scale = |&it: &Scale| (set(&[it]), ApiValue::constant("scale", it, it as u64));
        Self {
            types: Dtype::VARIANTS.iter().map(row).collect(),
            members: types.chain(Scale::VARIANTS.iter().map(scale)).collect(),
            combinations: QUANTISED.iter().map(combination).collect(),
        }
    }
}

/// The enumerators of `cubesmith_type`, with their numbers.
pub(super) fn constants() -> Vec<(String, u64)> {
    let values = Dtype::VARIANTS.iter().map(|&dtype| ApiValue::of_type(Some(dtype)));
    values.map(|value| (value.to_string(), value.words()[0])).collect()
}

fn set(members: &[impl Display]) -> String {
    let names = Vec::from_iter(members.iter().map(|member| member.to_string().to_uppercase()));
    if names.is_empty() { "0".to_owned() } else { names.join(" | ") }
}

fn combination(row: &Combination) -> String {
    let Combination { a, b, scale_a, scale_b, scale_dtype, output, bias } = *row;
    [set(a), set(b), set(scale_a), set(scale_b), set(scale_dtype), set(output), set(bias)]
        .join(", ")
}
