//! Findings for a person: the causes, on one screen, and a count of the rest.

use std::collections::{BTreeMap, HashMap, HashSet};

use cubesmith_verify::{Finding, Severity};

use crate::cli::output;
use crate::run::Judged;
use crate::text::{counted, printable};

/// Findings are shown whole while they fit in this. The rest of 60 lines is for the table.
const WHOLE_LINES: usize = 36;
/// After that, this many of the causes get a line each.
const BRIEF_LINES: usize = 6;

/// Cases share kernels, so a fault at one line is shown once, with the cases that have it.
struct Group<'a> {
    finding: &'a Finding,
    cases: Vec<&'a str>,
    /// Whether it is the first finding of some case.
    leads: bool,
    /// Whether it needs no other finding to be mended first, in some case.
    is_cause: bool,
}

pub(in crate::cli) fn text(judged: &[Judged], shows_all: bool) -> String {
    let colour = output::has_colour();
    let mut groups = groups(judged);
    groups.sort_by_key(|group| (group.finding.severity, !group.is_cause, !group.leads));
    if shows_all {
        return groups.iter().map(|group| group.whole(colour)).collect();
    }
    let (causes, secondary): (Vec<_>, Vec<_>) = groups.iter().partition(|group| group.is_cause);
    let (mut text, mut shown) = (String::new(), 0);
    for whole in causes.iter().map(|group| group.whole(colour)) {
        if shown > 0 && text.lines().count() + whole.lines().count() > WHOLE_LINES {
            break;
        }
        (text, shown) = (text + &whole, shown + 1);
    }
    // A compiler's errors can fill the screen alone.
    let cut_lines = text.lines().count().saturating_sub(WHOLE_LINES);
    if cut_lines > 0 {
        let reset = if colour { "\x1b[0m" } else { "" };
        text = text.split_inclusive('\n').take(WHOLE_LINES).collect::<String>() + reset;
    }
    let (brief, others) = causes[shown..].split_at(BRIEF_LINES.min(causes.len() - shown));
    text.extend(brief.iter().map(|group| group.brief()));
    let left_out = [
        (cut_lines > 0).then(|| counted(cut_lines, "more line")),
        tally(others, "other finding", ""),
        tally(&secondary, "finding", " that may follow from the above or repeat it"),
    ];
    let left_out: Vec<String> = left_out.into_iter().flatten().collect();
    if !left_out.is_empty() {
        text += &format!("Left out: {}. --all-findings shows all.\n", left_out.join("; "));
    }
    if !brief.is_empty() || !left_out.is_empty() {
        text.push('\n');
    }
    text
}

fn groups(judged: &[Judged]) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut positions = HashMap::new();
    for Judged { job, verdict, .. } in judged {
        for (rank, finding) in verdict.findings.iter().enumerate() {
            let sites: Vec<_> = finding.labels.iter().map(|label| &label.stack).collect();
            let unplaced = finding.line.is_none().then_some(&finding.message);
            let key = (finding.code, finding.severity, sites, unplaced);
            let position = *positions.entry(key).or_insert(groups.len());
            let is_cause = !finding.secondary && finding.severity == verdict.findings[0].severity;
            let own = Group { finding, cases: vec![&job.name], leads: rank == 0, is_cause };
            match groups.get_mut(position) {
                Some(group) if group.cases.last() != own.cases.last() => group.absorb(own),
                _ => groups.push(own),
            }
        }
    }
    // Each kernel reaches a shared line through its own callers, and one account of it is enough.
    let mut blamed = HashSet::new();
    for Group { finding, is_cause, .. } in groups.iter_mut().filter(|group| group.is_cause) {
        let lines: Vec<_> =
            finding.labels.iter().filter_map(|it| it.stack.first().cloned()).collect();
        *is_cause = lines.is_empty() || blamed.insert((finding.code, finding.severity, lines));
    }
    groups
}

/// Such as `3 findings (2 race, 1 deadlock)`.
fn tally(groups: &[&Group], noun: &str, rest: &str) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for Group { finding, .. } in groups {
        *counts.entry((finding.severity, finding.code)).or_default() += 1;
    }
    let kinds = counts.iter().map(|(&(severity, code), &count)| match severity {
        Severity::Error => format!("{count} {code}"),
        _ => counted(count, &format!("{code} warning")),
    });
    let kinds = kinds.collect::<Vec<_>>().join(", ");
    (!groups.is_empty()).then(|| format!("{}{rest} ({kinds})", counted(groups.len(), noun)))
}

impl Group<'_> {
    fn absorb(&mut self, other: Self) {
        if other.is_cause && !self.is_cause {
            self.finding = other.finding;
            self.cases.splice(..0, other.cases);
        } else {
            self.cases.extend(other.cases);
        }
        self.leads |= other.leads;
        self.is_cause |= other.is_cause;
    }

    fn heading(&self) -> String {
        let others = match self.cases.len() - 1 {
            0 => String::new(),
            more => format!(", and likewise in {}", counted(more, "other case")),
        };
        format!("In case {}{others}:", printable(self.cases[0]))
    }

    fn whole(&self, colour: bool) -> String {
        format!("{}\n{}\n\n", self.heading(), self.finding.render(colour).trim_end())
    }

    fn brief(&self) -> String {
        let rendered = self.finding.render(false);
        let title = rendered.lines().next().unwrap_or_default();
        let place = self.finding.file.as_ref().zip(self.finding.line);
        let place = place.map(|(file, line)| format!(", at {}:{line}", printable(file)));
        format!("{} {title}{}\n", self.heading(), place.unwrap_or_default())
    }
}
