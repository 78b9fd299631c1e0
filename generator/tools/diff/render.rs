//! A diff for a terminal, a pull request or a spreadsheet.

use super::model::{CaseDiff, Change, Diff, FieldDiff, FileDiff};
use crate::text::describe::{self, microseconds};
use crate::text::table::{self, Table};
use crate::text::{counted, printable};

const CASE_COLUMNS: [&str; 5] = ["case", "change", "old us", "new us", "time"];
/// A cause is listed if it changes by this share of the time.
const SHARE_TO_LIST: f64 = 0.01;

/// The patch comes last, and `git apply` skips what stands before it.
pub(crate) fn text(diff: &Diff) -> String {
    let mut parts = vec![printable(&headline(diff)).into_owned() + "\n"];
    if changed_cases(diff).next().is_some() {
        let mut table = Table::new(CASE_COLUMNS);
        changed_cases(diff).for_each(|case| table.push(case_cells(case)));
        parts.push(table.to_text());
    }
    for case in changed_cases(diff) {
        let lines: String = details(case).map(|line| format!("  {}\n", printable(&line))).collect();
        parts.extend(
            (!lines.is_empty()).then(|| format!("Case {}:\n{lines}", printable(&case.name))),
        );
    }
    parts.extend(file_table(diff).map(|table| table.to_text()));
    parts.extend(diff.patch.clone().filter(|patch| !patch.is_empty()));
    parts.join("\n")
}

pub(crate) fn markdown(diff: &Diff) -> String {
    let mut parts = vec!["### Kernel changes\n".into(), table::markdown(&headline(diff)) + "\n"];
    if changed_cases(diff).next().is_some() {
        let mut table = Table::new(CASE_COLUMNS.into_iter().chain(["what changed"]));
        for case in changed_cases(diff) {
            table.push(
                case_cells(case).into_iter().chain([Vec::from_iter(details(case)).join("; ")]),
            );
        }
        parts.push(table.to_markdown());
    }
    parts.extend(file_table(diff).map(|table| table.to_markdown()));
    if let Some(patch) = diff.patch.as_ref().filter(|patch| !patch.is_empty()) {
        let longest_run = patch.split(|it| it != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        parts.push(format!(
            "<details><summary>Patch</summary>\n\n{fence}diff\n{patch}{fence}\n\n</details>\n"
        ));
    }
    parts.join("\n")
}

pub(crate) fn csv(diff: &Diff) -> String {
    let mut table = Table::new(["name", "change", "old_us", "new_us", "details"]);
    for case in &diff.cases {
        let [old, new] =
            [case.old_us, case.new_us].map(|us| us.map(|us| us.to_string()).unwrap_or_default());
        table.push([
            case.name.clone(),
            case.change.to_string(),
            old,
            new,
            Vec::from_iter(details(case)).join("; "),
        ]);
    }
    table.to_csv()
}

fn changed_cases(diff: &Diff) -> impl Iterator<Item = &CaseDiff> {
    diff.cases.iter().filter(|case| case.change != Change::Same || !case.notes.is_empty())
}

fn headline(diff: &Diff) -> String {
    if diff.is_empty() {
        return format!("No differences in {}.", counted(diff.cases.len(), "case"));
    }
    let tallies = [Change::Changed, Change::Added, Change::Removed, Change::Same]
        .map(|change| (diff.cases.iter().filter(|case| case.change == change).count(), change));
    let tallies: Vec<_> =
        tallies.iter().filter(|it| it.0 > 0).map(|it| format!("{} {}", it.0, it.1)).collect();
    let mut headline = format!("Cases: {}.", tallies.join(", "));
    if diff.cases.iter().all(|case| case.schedule == Some(Change::Same)) {
        headline += " No schedule changed.";
    }
    if !diff.settings.is_empty() {
        headline += &format!(" Settings: {}.", field_list(&diff.settings));
    }
    headline + &format!(" Times are modelled on {}.", diff.chip)
}

fn case_cells(case: &CaseDiff) -> [String; 5] {
    let [old, new] = [case.old_us, case.new_us].map(|us| us.map(microseconds).unwrap_or_default());
    let slowdown = case.slowdown().map(|share| format!("{:+.1}%", 100.0 * share));
    [case.name.clone(), case.change.to_string(), old, new, slowdown.unwrap_or_default()]
}

fn details(case: &CaseDiff) -> impl Iterator<Item = String> {
    let fields = (!case.fields.is_empty()).then(|| field_list(&case.fields));
    fields.into_iter().chain(cause_list(case)).chain(case.notes.iter().cloned())
}

fn cause_list(case: &CaseDiff) -> Option<String> {
    let least_us = SHARE_TO_LIST * case.old_us?.max(case.new_us?);
    let moved = case.causes.iter().filter(|cause| cause.change_us() >= least_us);
    let moved = Vec::from_iter(moved.map(|it| {
        format!("{} {} -> {} us", it.kind, microseconds(it.old_us), microseconds(it.new_us))
    }));
    (!moved.is_empty()).then(|| format!("causes: {}", moved.join(", ")))
}

fn field_list(fields: &[FieldDiff]) -> String {
    let field = |FieldDiff { field, old, new }: &FieldDiff| {
        let [old, new] = [old, new].map(|value| match value.is_null() {
            true => "none".to_owned(),
            false => describe::value(Some(value)),
        });
        format!("{field} {old} -> {new}")
    };
    fields.iter().map(field).collect::<Vec<_>>().join(", ")
}

fn file_table(diff: &Diff) -> Option<Table> {
    let mut table = Table::new(["file", "change"]);
    let changed: Vec<_> = diff.files.iter().filter(|file| file.change != Change::Same).collect();
    for FileDiff { path, change, comments_only } in &changed {
        table.push([
            path.clone(),
            if *comments_only { "comments only".into() } else { change.to_string() },
        ]);
    }
    (!changed.is_empty()).then_some(table)
}
