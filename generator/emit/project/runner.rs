//! The program that checks and times a bundle on a device.

use std::collections::{BTreeSet, HashMap};
use std::iter;

use askama::Template;

use crate::catalog::{problem_cells, routing};
use crate::emit::contents::{Case, Contents};
use crate::emit::error::EmitError;
use crate::emit::files::{Files, copy};
use crate::emit::literal;
use crate::plan::{Pins, Target};
use crate::text::table::Table;

/// The columns of a file of measurements, before and after `time_us`.
const BEFORE_TIME: &str = "name,batch_a,batch_b,m,n,k,dtype,out_dtype,trans_a,trans_b,bias,chip,\
    cores,base_m,base_n,base_k,k_l1_a,k_l1_b,l1_stages,unit_flag,db_l0c,swizzle,l2,clock";
const AFTER_TIME: &str = "mac_us,mte1_us,mte2_us,fixpipe_us,scalar_us,source,remark,policy,api";

#[derive(Template)]
#[template(path = "project/runner/rows.cpp", escape = "none")]
struct Rows {
    rows: Vec<Row>,
}

/// CSV text in C++ string literals.
struct Row {
    before: String,
    after: String,
    group_sizes: Option<Vec<u64>>,
}

/// What is known of a case's row before it runs, by column.
fn cells(case: &Case, target: &Target) -> HashMap<&'static str, String> {
    let fixed = [
        ("name", case.name.to_owned()),
        ("chip", target.chip.name.clone()),
        ("policy", target.policy.to_string()),
        ("api", target.api.to_string()),
        // The runner times launches back to back on the device's clock.
        ("l2", "warm".to_owned()),
        ("clock", "task".to_owned()),
        ("source", "cubesmith_run".to_owned()),
    ];
    fixed.into_iter().chain(case_cells(case)).chain(case.plan.pins().entries()).collect()
}

fn case_cells(case: &Case) -> impl Iterator<Item = (&'static str, String)> {
    let routing = case.group_rows.map(|rows| ("group_rows", routing::text(rows)));
    problem_cells(case.problem).chain(routing)
}

pub(super) fn emit(contents: &Contents, files: &mut Files) -> Result<(), EmitError> {
    // The remaining pins follow, so that `calibrate` simulates the very plan that ran.
    let before: Vec<_> = BEFORE_TIME.split(',').collect();
    let more_pins = Pins::KEYS.iter().copied().filter(|key| !before.contains(key));
    let set = contents.cases.iter().flat_map(case_cells).map(|cell| cell.0);
    let more_cells = BTreeSet::from_iter(set.filter(|column| !before.contains(column)));
    let after: Vec<_> = AFTER_TIME.split(',').chain(more_pins).chain(more_cells).collect();
    let row = |cell: &dyn Fn(&'static str) -> String| {
        let [before, after] = [&before, &after].map(|columns| {
            let line = Table::new(columns.iter().map(|column| cell(column))).to_csv();
            literal::string(line.trim_end_matches('\n'))
        });
        Row { before, after, group_sizes: None }
    };
    let cases = contents.cases.iter().map(|case| {
        let cells = cells(case, contents.target);
        let text = row(&|column| cells.get(column).cloned().unwrap_or_default());
        Row { group_sizes: case.group_rows.map(<[u64]>::to_vec), ..text }
    });
    let rows = iter::once(row(&str::to_owned)).chain(cases).collect();

    files.render("templates/project/", "runner/rows.cpp", &Rows { rows })?;
    copy!(
        files,
        "templates/project/",
        "runner/check.h",
        "runner/device.h",
        "runner/image.h",
        "runner/inputs.h",
        "runner/main.cpp",
        "runner/numbers.h",
        "runner/operand.h",
        "runner/reference.h",
        "runner/rows.h",
        "runner/stopwatch.h",
        "runner/timings.h",
        "runner/trial.h"
    );
    Ok(())
}
