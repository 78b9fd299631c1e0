//! Problems, plans and times in a few characters each, for the cells of a table.

use cubesmith_verify::{Batch, Problem};
use serde_json::{Map, Value};

/// A plan as its JSON fields. Bundles of other releases have other fields, so none is required.
pub(crate) type PlanFields = Map<String, Value>;

pub(crate) fn fields(plan: &impl serde::Serialize) -> PlanFields {
    let fields = serde_json::to_value(plan).and_then(serde_json::from_value);
    fields.expect("a plan serialises as a map")
}

/// M as a catalog spells it: `64`, or `1..64` from `m_from` up.
pub(crate) fn sizes_of_m(top: &Problem, m_from: Option<u64>) -> String {
    m_from.map_or_else(|| top.m.to_string(), |from| format!("{from}..{}", top.m))
}

/// Such as `[32] 128x1024x64 bf16 tb bias`: the batch, then M, N and K.
pub(crate) fn problem(problem: &Problem, m_from: Option<u64>) -> String {
    let m = sizes_of_m(problem, m_from);
    let Problem { n, k, batch_a, batch_b, dtype, out_dtype, .. } = *problem;
    let batch = match batch_a == batch_b {
        true if batch_a == Batch::default() => String::new(),
        true => format!("[{batch_a}] "),
        false => format!("[{batch_a},{batch_b}] "),
    };
    let output = if out_dtype == dtype.stored() { String::new() } else { format!(">{out_dtype}") };
    let marks: String = marks(problem).map(|mark| format!(" {mark}")).collect();
    format!("{batch}{m}x{n}x{k} {dtype}{output}{marks}")
}

/// All that sets a problem apart besides its sizes and the types of A and C: `tb`, `nz`, `lda=512`.
pub(crate) fn marks(problem: &Problem) -> impl Iterator<Item = String> {
    let switches = [(problem.trans_a, "ta"), (problem.trans_b, "tb"), (problem.bias, "bias")];
    let extensions = problem.extensions().into_iter().map(|(field, given)| {
        let text = value(Some(&given));
        match field.as_str() {
            _ if given.is_boolean() => field,
            "format_b" | "group_list" | "epilogue" => text,
            "scale_a" => format!("sa={text}"),
            "scale_b" => format!("sb={text}"),
            _ => format!("{field}={text}"),
        }
    });
    switches.into_iter().filter(|mark| mark.0).map(|mark| mark.1.to_owned()).chain(extensions)
}

/// A field's value without JSON's quotes; empty if it is absent.
pub(crate) fn field(plan: &PlanFields, key: &str) -> String {
    value(plan.get(key))
}

pub(crate) fn value(value: Option<&Value>) -> String {
    match value {
        Some(Value::String(text)) => text.clone(),
        None | Some(Value::Null) => String::new(),
        Some(value) => value.to_string(),
    }
}

/// The base block, and the number of K slices if K is split: `256x256x64`, `16x256x64 /4`.
pub(crate) fn tiling(plan: &PlanFields) -> String {
    let number = |key| plan.get(key).and_then(Value::as_u64).unwrap_or(0);
    let block = format!("{}x{}x{}", number("base_m"), number("base_n"), number("base_k"));
    match (number("base_m"), number("grid_k")) {
        (0, _) => String::new(),
        (_, 0 | 1) => block,
        (_, slices) => format!("{block} /{slices}"),
    }
}

pub(crate) fn microseconds(us: f64) -> String {
    format!("{us:.2}")
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// How close a time is to its bound; empty if nothing is launched.
pub(crate) fn share_of_bound(bound_us: f64, time_us: f64) -> String {
    if time_us > 0.0 { percent(bound_us / time_us) } else { String::new() }
}
