//! An explanation as a page of text.

use std::fmt::{self, Display, Formatter};

use super::conditions::{Shown, Unit};
use super::handover::Handover;
use super::ranking::Candidate;
use super::reasons::{Explanation, Reasons};
use crate::catalog::planned::Planned;
use crate::plan::Plan;
use crate::plan::outcome::Interval;
use crate::plan::target::{Api, Policy};
use crate::rules::choice::Choice;
use crate::text::describe::{self, microseconds};
use crate::text::table::Table;
use crate::text::{bytes, printable};

/// Lists of addresses and of differing pins stop here; the JSON has all of them.
const LISTED: usize = 4;

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Planned { case, plan } = self.planned;
        let problem = describe::problem(&case.problem, case.m_from);
        writeln!(f, "{}: {problem}", printable(&case.name))?;
        if !plan.intervals.is_empty() {
            section(f, "Intervals, each with the plan of its largest M", &intervals(plan))?;
            writeln!(
                f,
                "\nAt m={}; give another size to --shape to see its reasons",
                case.problem.m
            )?;
        }
        let (Some(reasons), Some(choice)) = (&self.reasons, &plan.choice) else {
            return writeln!(f, "special: the output is empty, so nothing is launched");
        };
        let (estimate, bound) = (microseconds(plan.estimate_us()), microseconds(plan.bound_us()));
        writeln!(f, "{}, {}", plan.branch(), tiling(choice))?;
        writeln!(f, "estimated at {estimate} us, against a bound of {bound} us")?;
        if self.api == Api::Matmul {
            writeln!(f, "chosen among the plans that the Matmul library can express")?;
        }
        if !case.pins.is_empty() {
            writeln!(f, "pinned: {}", case.pins)?;
        }
        match (plan.note(), self.policy, reasons.vendor_strategy) {
            (Some(note), ..) => writeln!(f, "{note}"),
            (_, Policy::Best, _) => writeln!(f, "the best policy takes the lowest estimate"),
            (_, Policy::Analysis, _) => {
                writeln!(f, "the analysis policy takes the first branch whose conditions hold")
            }
            (_, Policy::Vendor, name) => {
                let name = name.map(|name| format!(": {name}")).unwrap_or_default();
                writeln!(
                    f,
                    "the vendor policy takes its first strategy whose conditions hold{name}"
                )
            }
        }?;

        let intensity = &reasons.intensity;
        let summary = format!(
            "{:.1} FLOP an input element, against a balance point of {:.1}: {}-bound\n\
             (the analysis puts the balance point at {:.1})",
            intensity.flop_per_element,
            intensity.balance_point,
            intensity.bound_by,
            intensity.analysis_balance_point,
        );
        section(f, "Arithmetic intensity", &summary)?;
        section(f, "The price of one more cut", &prices(reasons))?;
        section(f, "What a search of each branch finds", &branches(reasons, choice, &estimate))?;
        section(f, "The analysis's conditions, in its order", &conditions(reasons))?;
        section(f, "Runners-up", &runners_up(reasons))?;
        section(f, "Other policies", &other_policies(reasons))?;
        section(f, "Pipes of the slowest core", &pipes(reasons, plan.estimate.limiting_pipe()))?;
        section(f, "Buffer map", &buffers(reasons))?;
        let handover = reasons.l0c_handover.as_ref().map(handover).unwrap_or_default();
        section(f, "UnitFlag or the L0C double buffer", &handover)
    }
}

/// An empty body gets no heading.
fn section(f: &mut Formatter<'_>, heading: &str, body: &str) -> fmt::Result {
    if !body.is_empty() {
        writeln!(f, "\n{heading}")?;
    }
    body.lines().try_for_each(|line| writeln!(f, "  {line}"))
}

/// Rows under a header, without the columns that are empty; nothing if there are no rows.
fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return String::new();
    }
    let mut table = Table::new(header);
    rows.for_each(|row| table.push(row));
    table.without_empty_columns().to_text()
}

fn first_few(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    let more = items.len().saturating_sub(LISTED);
    let shown: Vec<_> = items.take(LISTED).map(|item| item.to_string()).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

fn mark(is_chosen: bool) -> String {
    if is_chosen { "chosen" } else { "" }.to_owned()
}

fn yes_or_no(answer: bool) -> String {
    if answer { "yes" } else { "no" }.to_owned()
}

fn tiling(choice: &Choice) -> String {
    let tiling = &choice.tiling;
    if !choice.family.on_cube {
        return format!("{}x{} on {} vector cores", tiling.base_m, tiling.base_n, tiling.cores);
    }
    let mut text = format!("{}x{}x{}", tiling.base_m, tiling.base_n, tiling.base_k);
    if tiling.batch_l1 > 1 {
        text += &format!(", {} batches a stage", tiling.batch_l1);
    }
    if tiling.split.grid_k > 1 {
        text += &format!(", K in {} slices", tiling.split.grid_k);
    }
    text + &format!(" on {} core{}", tiling.cores, if tiling.cores == 1 { "" } else { "s" })
}

fn intervals(plan: &Plan) -> String {
    let rows = plan.intervals.iter().map(|Interval { m_from, m_to, keeps_height, plan }| {
        [
            format!("{m_from}..{m_to}"),
            plan.branch().to_string(),
            plan.choice.as_ref().map(tiling).unwrap_or_default(),
            if *keeps_height { "fewer blocks" } else { "lower blocks" }.to_owned(),
            microseconds(plan.estimate_us()),
            microseconds(plan.bound_us()),
        ]
    });
    table(["m", "branch", "tiling", "a smaller M gets", "estimate us", "bound us"], rows)
}

fn prices(reasons: &Reasons) -> String {
    let rows = reasons.split_prices.iter().map(|price| {
        let (parts, us) = (price.parts.to_string(), microseconds(price.us_per_cut));
        [price.axis.into(), parts, bytes(price.bytes_per_cut), us, price.cause.into()]
    });
    table(["axis", "parts now", "adds", "us at L2", "because"], rows)
}

fn branches(reasons: &Reasons, chosen: &Choice, chosen_us: &str) -> String {
    let rows = reasons.branches.iter().map(|outcome| {
        let best = outcome.best.as_ref();
        let time = best.map(|it| microseconds(it.estimate_us)).unwrap_or_default();
        let rejected = || format!("rejected: {}", outcome.rejection.as_deref().unwrap_or_default());
        let detail = best.map_or_else(rejected, |it| tiling(&it.choice));
        let mut mark = mark(outcome.chosen);
        if outcome.chosen && best.is_none_or(|it| it.choice != *chosen) {
            mark += &format!(", but at {chosen_us}");
        }
        [outcome.branch.to_string(), mark, time, detail]
    });
    table(["branch", "", "us", "tiling"], rows)
}

fn conditions(reasons: &Reasons) -> String {
    let row = |group: String, it: &Shown| {
        let amount = |value: f64| match it.unit {
            Unit::Bytes => bytes(value as u64),
            Unit::Count | Unit::Ratio => value.to_string(),
        };
        let limit = format!("{} {}", it.relation, amount(it.limit));
        [group, it.name.clone(), amount(it.value), limit, yes_or_no(it.met)]
    };
    let groups = reasons.branches.iter().map(|it| (it.branch.to_string(), &it.conditions));
    let groups = groups.chain([("asw's use of L2".to_owned(), &reasons.l2_conditions)]);
    let rows = groups.flat_map(|(mut name, conditions)| {
        conditions.iter().map(move |condition| row(std::mem::take(&mut name), condition))
    });
    table(["branch", "condition", "is", "needs", "met"], rows)
}

fn candidate_cells(candidate: &Candidate) -> [String; 4] {
    let limit = candidate.limiting_pipe.unwrap_or_default().to_owned();
    let time = microseconds(candidate.estimate_us);
    [candidate.branch.to_string(), time, limit, tiling(&candidate.choice)]
}

fn runners_up(reasons: &Reasons) -> String {
    let rows = reasons.runners_up.iter().map(|candidate| {
        let [branch, time, limit, tiling] = candidate_cells(candidate);
        [branch, time, limit, tiling, first_few(candidate.differences.iter())]
    });
    table(["branch", "us", "limit", "tiling", "differs in"], rows)
}

fn other_policies(reasons: &Reasons) -> String {
    let rows = reasons.other_policies.iter().map(|rival| {
        let [branch, time, limit, tiling] = candidate_cells(&rival.plan);
        [rival.policy.to_string(), branch, time, limit, tiling]
    });
    table(["policy", "branch", "us", "limit", "tiling"], rows)
}

fn pipes(reasons: &Reasons, limiting: Option<&str>) -> String {
    let busy = &reasons.pipes_us;
    let pipes = [
        ("mac", "Mmad", busy.mmad),
        ("mte1", "L1 to L0", busy.mte1),
        ("mte2", "loads from GM", busy.mte2),
        ("fixpipe", "L0C to GM", busy.fixpipe),
        ("vec", "vector cores", busy.vector),
    ];
    let rows = pipes.into_iter().filter(|pipe| pipe.2 > 0.0).map(|(name, work, us)| {
        let limits = if limiting == Some(name) { "limiting" } else { "" };
        [name.into(), work.into(), microseconds(us), limits.into()]
    });
    let mut text = table(["pipe", "work", "busy us", ""], rows);
    if let Some(reduce) = &reasons.reduce {
        text += &format!(
            "The reduce, with its workspace in {}: {:.2} us to write the partial sums, {:.2} to \
             read them,\n{:.2} to add them and {:.2} to write C.",
            if reduce.workspace_in_l2 { "L2" } else { "GM" },
            reduce.write_partials_us,
            reduce.read_partials_us,
            reduce.sum_us,
            reduce.write_output_us,
        );
    }
    text
}

fn buffers(reasons: &Reasons) -> String {
    let rows = reasons.buffers.iter().map(|buffer| {
        let used = (buffer.count * buffer.bytes_each) as f64;
        let share = buffer.capacity.map(|capacity| describe::percent(used / capacity as f64));
        [
            buffer.memory.into(),
            buffer.holds.into(),
            buffer.count.to_string(),
            bytes(buffer.bytes_each),
            share.unwrap_or_default(),
            first_few(buffer.addresses.iter().map(|address| format!("{address:#x}"))),
        ]
    });
    table(["memory", "holds", "buffers", "each", "of memory", "at"], rows)
}

fn handover(handover: &Handover) -> String {
    let rows = handover.options.iter().map(|option| {
        let time = |us: Option<f64>| us.map(microseconds).unwrap_or_default();
        [
            yes_or_no(option.unit_flag),
            option.db_l0c.to_string(),
            time(option.stall_us),
            time(option.estimate_us),
            option.rejection.clone().unwrap_or_else(|| mark(option.chosen)),
        ]
    });
    let options = table(["UnitFlag", "L0C buffers", "cube waits us", "total us", ""], rows);
    options + &handover.reason.replace(". ", ".\n")
}
