//! Verdicts as a table, JSON or CSV, and the exit status that they add up to.

use std::collections::HashMap;
use std::io::{self, IsTerminal};

use anyhow::Result;
use cubesmith_verify::timing::Timing;
use cubesmith_verify::{Finding, Problem, Status, Verdict, bound_us};
use serde::Serialize;

use crate::cli::args::Format;
use crate::cli::{Exit, output};
use crate::run::{Judge, Judged};
use crate::text::describe::{self, microseconds, percent};
use crate::text::table::Table;
use crate::text::{self, counted};

#[derive(Serialize)]
struct CaseResult<'a> {
    name: &'a str,
    #[serde(flatten)]
    verdict: &'a Verdict,
    bound_us: f64,
    cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<&'a serde_json::Value>,
    #[serde(flatten)]
    problem: &'a Problem,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    measured_us: Option<f64>,
}

#[derive(Serialize)]
struct Results<'a> {
    cases: Vec<CaseResult<'a>>,
}

pub(super) fn exit(judged: &[Judged]) -> Exit {
    let any = |status| judged.iter().any(|case| case.verdict.status == status);
    if any(Status::Fail) {
        Exit::Found
    } else if any(Status::Unsupported) {
        Exit::CouldNotJudge
    } else {
        Exit::Success
    }
}

pub(super) fn print(judged: &[Judged], judge: &Judge, format: Format) -> Result<()> {
    let cases = judged.iter().map(|Judged { job, verdict, cached }| CaseResult {
        name: &job.name,
        verdict,
        bound_us: bound_us(&job.problem, &judge.chip, judge.options.l2),
        cached: *cached,
        branch: job.plan.get("branch"),
        problem: &job.problem,
        count: job.count,
        measured_us: job.measured_us,
    });
    let cases: Vec<_> = cases.collect();
    match format {
        Format::Json => output::json(&Results { cases }),
        Format::Csv => output::print(&csv(&cases)),
        Format::Table => output::print(
            &[diagnostics(judged), table(judged, &cases), summary(judged, judge)].concat(),
        ),
    }
}

/// Cases share kernels, so a fault at one line is shown once, with the cases that have it.
fn diagnostics(judged: &[Judged]) -> String {
    let mut groups: Vec<(&Finding, Vec<&str>)> = Vec::new();
    let mut positions = HashMap::new();
    for Judged { job, verdict, .. } in judged {
        for finding in &verdict.findings {
            let sites: Vec<_> = finding.labels.iter().map(|label| &label.stack).collect();
            let key = (finding.code, sites, finding.line.is_none().then_some(&finding.message));
            let position = *positions.entry(key).or_insert(groups.len());
            match groups.get_mut(position) {
                Some((_, names)) if names.last() != Some(&job.name.as_str()) => {
                    names.push(&job.name)
                }
                _ => groups.push((finding, vec![&job.name])),
            }
        }
    }
    let colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let render = |(finding, names): &(&Finding, Vec<&str>)| {
        let others = match names.len() - 1 {
            0 => String::new(),
            more => format!(", and likewise in {}", counted(more, "other case")),
        };
        format!(
            "In case {}{others}:\n{}\n\n",
            text::printable(names[0]),
            finding.render(colour).trim_end()
        )
    };
    groups.iter().map(render).collect()
}

fn table(judged: &[Judged], cases: &[CaseResult]) -> String {
    let mut table = Table::new([
        "case",
        "branch",
        "tiling",
        "verdict",
        "measured us",
        "modelled us",
        "of bound",
        "limit",
        "GM traffic",
        "L2 hits",
        "A reads",
        "B reads",
    ]);
    for (Judged { job, verdict, .. }, case) in judged.iter().zip(cases) {
        let timing = verdict.timing.as_ref();
        let launched = |cell: &dyn Fn(&Timing) -> String| {
            timing.filter(|timing| timing.time_us > 0.0).map(cell).unwrap_or_default()
        };
        table.push([
            job.name.clone(),
            describe::field(&job.plan, "branch"),
            describe::tiling(&job.plan),
            verdict.status.to_string(),
            job.measured_us.map(microseconds).unwrap_or_default(),
            timing.map(|it| microseconds(it.time_us)).unwrap_or_default(),
            launched(&|it| describe::share_of_bound(case.bound_us, it.time_us)),
            launched(&|it| it.limiting_pipe.to_string()),
            launched(&|it| text::bytes(it.gm_read_bytes + it.gm_write_bytes)),
            launched(&|it| percent(it.l2_hit_rate)),
            launched(&|it| format!("{:.2}", it.gm_reads_of_a)),
            launched(&|it| format!("{:.2}", it.gm_reads_of_b)),
        ]);
    }
    if judged.is_empty() { String::new() } else { table.without_empty_columns().to_text() + "\n" }
}

fn summary(judged: &[Judged], judge: &Judge) -> String {
    let count = |test: &dyn Fn(&Judged) -> bool| judged.iter().filter(|case| test(case)).count();
    let tallies = [
        (count(&|case| case.verdict.status == Status::Pass), "passed"),
        (count(&|case| case.verdict.status == Status::Fail), "failed"),
        (count(&|case| case.verdict.status == Status::Unsupported), "could not be judged"),
        (count(&|case| case.cached), "unchanged since an earlier pass"),
    ];
    let tallies =
        tallies.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(", {count} {what}"));
    let mut summary = counted(judged.len(), "case") + &tallies.collect::<String>();
    if judge.options.timing_only {
        summary += "; numerics were skipped";
    }
    let times =
        judged.iter().map(|it| Some(it.job.count as f64 * it.verdict.timing.as_ref()?.time_us));
    if let Some(total) = times.sum::<Option<f64>>().filter(|_| judged.len() > 1) {
        let chip = text::printable(&judge.chip.name);
        summary += &format!(".\nModelled on {chip}, weighted by count: {} us", microseconds(total));
    }
    let scope = judged.iter().find_map(|case| case.verdict.scope.as_deref());
    summary
        + ".\n"
        + &scope.map(|scope| format!("{}\n", text::printable(scope))).unwrap_or_default()
}

fn csv(cases: &[CaseResult]) -> String {
    const COLUMNS: [(&str, &str); 17] = [
        ("name", "/name"),
        ("branch", "/branch"),
        ("status", "/status"),
        ("numerics", "/numerics"),
        ("time_us", "/time_us"),
        ("bound_us", "/bound_us"),
        ("mac_us", "/busy_us/mmad"),
        ("mte1_us", "/busy_us/mte1"),
        ("mte2_us", "/busy_us/mte2"),
        ("fixpipe_us", "/busy_us/fixpipe"),
        ("vec_us", "/busy_us/vector"),
        ("limiting_pipe", "/limiting_pipe"),
        ("gm_read_bytes", "/gm_read_bytes"),
        ("gm_write_bytes", "/gm_write_bytes"),
        ("l2_hit_rate", "/l2_hit_rate"),
        ("gm_reads_of_a", "/gm_reads_of_a"),
        ("gm_reads_of_b", "/gm_reads_of_b"),
    ];
    let mut table = Table::new(COLUMNS.iter().map(|column| column.0).chain(["findings"]));
    for case in cases {
        let fields = serde_json::json!(case);
        let cells = COLUMNS.iter().map(|(_, pointer)| describe::value(fields.pointer(pointer)));
        let codes: Vec<_> = case.verdict.findings.iter().map(|it| it.code.to_string()).collect();
        table.push(cells.chain([codes.join(" ")]));
    }
    table.to_csv()
}
