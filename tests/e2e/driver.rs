//! Makes test kernels into one bundle, which compiles in a fraction of the time that each would take alone.

use cubesmith_verify::Problem;
use serde_json::{Value, json};

use crate::support::Scratch;

pub struct Case {
    pub problem: Problem,
    /// C++ statements, which may name the tensors as `--launch` does.
    pub launch: String,
    pub workspace_bytes: u64,
}

/// `settings` are as in `m=64,trans_b=true`, and a later one wins.
pub fn problem<'a>(settings: impl IntoIterator<Item = &'a str>) -> Problem {
    let mut fields = json!(Problem::new(0, 0, 0));
    for setting in settings.into_iter().flat_map(|it| it.split(',')) {
        let (key, value) = setting.split_once('=').unwrap();
        fields[key] = value.parse().unwrap_or_else(|_| Value::from(value));
    }
    serde_json::from_value::<Problem>(fields).unwrap().canonical()
}

/// The bundle is `driver.asc`, with its header in `real/include`. Each case is named by its index.
pub fn write_bundle(scratch: &Scratch, kernels: &str, cases: &[Case]) {
    let (mut table, mut launches, mut listed) = (String::new(), String::new(), Vec::new());
    for (index, Case { problem, launch, workspace_bytes }) in cases.iter().enumerate() {
        let words = Vec::from_iter(problem.api_words().iter().map(u64::to_string)).join(", ");
        table += &format!("{{{{{words}}}, {workspace_bytes}}},\n");
        launches += &format!("case {index}: {launch}; break;\n");
        listed.push(json!({"name": index.to_string(), "problem": problem}));
    }
    let driver = include_str!("../kernels/driver.h").replace("KERNELS", kernels);
    scratch.write("driver.asc", driver.replace("TABLE", &table).replace("LAUNCHES", &launches));
    scratch.run("generate --shape m=0,n=0,k=0 --out real").exits(0);
    let entry = json!({"header": "real/include/cubesmith.h", "sources": ["driver.asc"], "include_dirs": ["real/include"]});
    let manifest =
        json!({"format": 1, "chip": "950pr", "entry": entry, "cases": listed, "files": {}});
    scratch.write("manifest.json", manifest.to_string());
}
