//! The program that checks and times a bundle on a device.

use std::collections::HashMap;
use std::iter;

use askama::Template;

use crate::catalog::problem_cells;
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
    fixed.into_iter().chain(problem_cells(case.problem)).chain(case.plan.pins().entries()).collect()
}

pub(super) fn emit(contents: &Contents, files: &mut Files) -> Result<(), EmitError> {
    // The remaining pins follow, so that `calibrate` simulates the very plan that ran.
    let before: Vec<_> = BEFORE_TIME.split(',').collect();
    let more_pins = Pins::KEYS.iter().copied().filter(|key| !before.contains(key));
    let after: Vec<_> = AFTER_TIME.split(',').chain(more_pins).collect();
    let row = |cell: &dyn Fn(&'static str) -> String| {
        let [before, after] = [&before, &after].map(|columns| {
            let line = Table::new(columns.iter().map(|column| cell(column))).to_csv();
            literal::string(line.trim_end_matches('\n'))
        });
        Row { before, after }
    };
    let cases = contents.cases.iter().map(|case| {
        let cells = cells(case, contents.target);
        row(&|column| cells.get(column).cloned().unwrap_or_default())
    });
    let rows = iter::once(row(&str::to_owned)).chain(cases).collect();

    files.render("templates/project/", "runner/rows.cpp", &Rows { rows })?;
    copy!(
        files,
        "templates/project/",
        "runner/device.h",
        "runner/main.cpp",
        "runner/reference.h",
        "runner/rows.h"
    );
    Ok(())
}
