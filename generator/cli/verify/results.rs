//! Verdicts as a table, JSON or CSV, and the exit status that they add up to.

use anyhow::Result;
use cubesmith_verify::schedule::Origin;
use cubesmith_verify::timing::Timing;
use cubesmith_verify::{Status, Verdict};
use serde::Serialize;

use super::diagnostics;
use crate::bundle::BundlePath;
use crate::catalog::savings::Profile;
use crate::cli::args::Format;
use crate::cli::{Exit, output};
use crate::run::{Judge, Judged, not_judged};
use crate::text::describe::{self, PlanFields, microseconds, percent};
use crate::text::table::Table;
use crate::text::{self, counted};
use crate::tools::slowness::Slowness;

#[derive(Serialize)]
struct CaseResult<'a> {
    name: &'a str,
    #[serde(flatten)]
    verdict: &'a Verdict,
    bound_us: f64,
    cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<&'a serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'a PlanFields>,
    #[serde(flatten)]
    problem: serde_json::Map<String, serde_json::Value>,
    group_rows: &'a Option<Vec<u64>>,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    measured_us: Option<f64>,
}

#[derive(Serialize)]
struct Results<'a> {
    cases: Vec<CaseResult<'a>>,
    unjudged_files: &'a [BundlePath],
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a Profile>,
}

/// What the table comes with, beyond one screen.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub all_findings: bool,
    pub causes: bool,
}

pub(in crate::cli) fn exit(judged: &[Judged]) -> Exit {
    let any = |status| judged.iter().any(|case| case.verdict.status == status);
    if any(Status::Fail) {
        Exit::Found
    } else if any(Status::Unsupported) {
        Exit::CouldNotJudge
    } else {
        Exit::Success
    }
}

pub(super) fn print(
    judged: &[Judged],
    judge: &Judge,
    unjudged_files: &[BundlePath],
    profile: Option<&Profile>,
    format: Format,
    detail: Detail,
) -> Result<()> {
    let cases = judged.iter().map(|Judged { job, verdict, cached, launched }| CaseResult {
        name: &job.name,
        verdict,
        bound_us: job.work().bound_us(&judge.chip, judge.options.l2),
        cached: *cached,
        branch: job.plan.get("branch"),
        origin: launched.as_ref().and_then(|it| it.origin),
        blocks: launched.as_ref().map(|it| it.blocks),
        plan: launched.as_ref().map(|it| &it.plan).filter(|plan| !plan.is_empty()),
        problem: job.problem.spelled_out(),
        group_rows: &job.group_rows,
        count: job.count,
        measured_us: job.measured_us,
    });
    let cases: Vec<_> = cases.collect();
    let unjudged = not_judged(unjudged_files);
    if format != Format::Table {
        unjudged.iter().for_each(|sentence| output::warn(sentence));
    }
    match format {
        Format::Json => output::json(&Results { cases, unjudged_files, profile }),
        Format::Csv => output::print(&csv(&cases)),
        Format::Table => output::print(
            &[
                diagnostics::text(judged, detail.all_findings),
                if detail.causes { causes(judged, judge) } else { String::new() },
                table(judged, &cases, judge),
                summary(judged, judge),
                if detail.causes { String::new() } else { largest_loss(judged, judge) },
                unjudged.map(|sentence| sentence + "\n").unwrap_or_default(),
            ]
            .concat(),
        ),
    }
}

fn slowness<'a>(case: &'a Judged, judge: &Judge) -> Slowness<'a> {
    Slowness::new(&case.job, &case.verdict, &judge.chip, judge.options.l2, None)
}

fn causes(judged: &[Judged], judge: &Judge) -> String {
    let pages = judged.iter().filter_map(|case| slowness(case, judge).page(output::has_colour()));
    pages.map(|page| page + "\n").collect()
}

/// One sentence on the passing case that has most to gain.
fn largest_loss(judged: &[Judged], judge: &Judge) -> String {
    let passed = judged.iter().filter(|case| case.verdict.status == Status::Pass);
    let losses = passed.filter_map(|case| slowness(case, judge).largest_loss());
    let largest = losses.max_by(|one, other| one.0.total_cmp(&other.0));
    largest
        .map(|(_, loss)| format!("{loss}. --causes or `explain` says more.\n"))
        .unwrap_or_default()
}

fn table(judged: &[Judged], cases: &[CaseResult], judge: &Judge) -> String {
    let mut table = Table::new([
        "case",
        "branch",
        "kernel",
        "tiling",
        "origin",
        "blocks",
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
    for (Judged { job, verdict, launched, .. }, case) in judged.iter().zip(cases) {
        let is_as_planned = !judge.edits.outdate_plan(launched.as_ref());
        // A listed case has its branch and tiling in their place.
        let origin = case.origin.filter(|_| job.plan.is_empty() || !is_as_planned);
        let timing = verdict.timing.as_ref();
        let launched = |cell: &dyn Fn(&Timing) -> String| {
            timing.filter(|timing| timing.time_us > 0.0).map(cell).unwrap_or_default()
        };
        table.push([
            job.name.clone(),
            describe::field(&job.plan, "branch"),
            case.plan.map(|plan| describe::field(plan, "kernel")).unwrap_or_default(),
            case.plan
                .or(is_as_planned.then_some(&job.plan))
                .map(describe::tiling)
                .unwrap_or_default(),
            origin.map(|origin| origin.to_string()).unwrap_or_default(),
            origin.and(case.blocks).map(|blocks| blocks.to_string()).unwrap_or_default(),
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
    const LATER_COLUMNS: [&str; 2] = ["origin", "blocks"];
    let names = COLUMNS.iter().map(|column| column.0);
    let mut table = Table::new(names.chain(["findings"]).chain(LATER_COLUMNS));
    for case in cases {
        let fields = serde_json::json!(case);
        let cells = COLUMNS.iter().map(|(_, pointer)| describe::value(fields.pointer(pointer)));
        let codes: Vec<_> = case.verdict.findings.iter().map(|it| it.code.to_string()).collect();
        let later = LATER_COLUMNS.map(|name| describe::value(fields.get(name)));
        table.push(cells.chain([codes.join(" ")]).chain(later));
    }
    table.to_csv()
}
