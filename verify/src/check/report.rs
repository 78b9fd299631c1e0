//! Collects faults, so that one that recurs in a loop and on every core is reported once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::cause::Stage;
use crate::finding::{Code, Finding, Label, Location, Severity};
use crate::schedule::{Frame, SiteId, Sites};

/// What makes two occurrences the same fault: the rule that they break, and where.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    code: Code,
    severity: Severity,
    rule: &'static str,
    sites: [Option<SiteId>; 2],
    stage: Stage,
    is_pooled: bool,
}

impl Fault {
    pub fn new(code: Code, severity: Severity, rule: &'static str) -> Self {
        Self { code, severity, rule, sites: [None; 2], stage: Stage::of(code), is_pooled: false }
    }

    pub fn error(code: Code, rule: &'static str) -> Self {
        Self::new(code, Severity::Error, rule)
    }

    pub fn warning(code: Code, rule: &'static str) -> Self {
        Self::new(code, Severity::Warning, rule)
    }

    pub fn at(self, site: SiteId) -> Self {
        Self { sites: [Some(site), None], ..self }
    }

    /// Two sites, in either order.
    pub fn between(self, one: SiteId, other: SiteId) -> Self {
        Self { sites: [Some(one.min(other)), Some(one.max(other))], ..self }
    }

    /// For a fault that breaks something else than most of its code do.
    pub fn in_stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    /// Makes one finding of all breaches of this rule, with a side for each line. One wrong size breaks
    /// it in every instruction that uses the size.
    pub fn pooled(self) -> Self {
        Self { is_pooled: true, ..self }
    }

    pub fn is_error(self) -> bool {
        self.severity == Severity::Error
    }
}

/// The words for a fault's first occurrence.
pub(crate) struct Account {
    message: String,
    sides: Vec<(SiteId, String)>,
    help: Option<&'static str>,
}

impl Account {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), sides: Vec::new(), help: None }
    }

    /// Adds a call that takes part. The first is the one to blame.
    pub fn side(mut self, site: SiteId, text: impl Into<String>) -> Self {
        self.sides.push((site, text.into()));
        self
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    fn into_finding(self, fault: Fault, count: u64, sites: &Sites) -> Finding {
        let finding = Finding {
            severity: fault.severity,
            count,
            help: self.help.map(str::to_owned),
            ..Finding::new(fault.code, self.message)
        };
        let with_side =
            |finding: Finding, (site, text)| finding.with_label(text, locations(sites, site));
        self.sides.into_iter().fold(finding, with_side)
    }

    /// Becomes a side of `finding`, unless that has one at the same line.
    fn join(self, finding: &mut Finding, sites: &Sites) {
        let stack = self.sides.first().map_or_else(Vec::new, |side| locations(sites, side.0));
        if finding.labels.iter().all(|label| label.stack.first() != stack.first()) {
            finding.labels.push(Label { message: self.message, stack });
        }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    index: FxHashMap<Fault, usize>,
    faults: Vec<(Fault, Account, u64)>,
}

impl Report {
    pub fn add(&mut self, fault: Fault, account: impl FnOnce() -> Account) {
        self.add_times(fault, 1, account);
    }

    pub fn add_times(&mut self, fault: Fault, times: u64, account: impl FnOnce() -> Account) {
        match self.index.entry(fault) {
            Entry::Occupied(known) => self.faults[*known.get()].2 += times,
            Entry::Vacant(new) => {
                new.insert(self.faults.len());
                self.faults.push((fault, account(), times));
            }
        }
    }

    pub fn has_error(&self, codes: &[Code]) -> bool {
        self.faults.iter().any(|(fault, ..)| codes.contains(&fault.code) && fault.is_error())
    }

    /// Resolves the sites, and merges faults whose sites turn out to be the same source lines.
    pub fn into_findings(self, sites: &Sites) -> Vec<(Stage, Finding)> {
        let mut findings: Vec<(Stage, Finding)> = Vec::new();
        let mut index = FxHashMap::<_, usize>::default();
        for (fault, account, count) in self.faults {
            let identify = |site: SiteId| (!fault.is_pooled).then(|| identity(sites, site));
            let mut stacks = fault.sites.map(|site| site.and_then(identify));
            stacks.sort();
            match index.entry((fault.code, fault.severity, fault.rule, stacks)) {
                Entry::Occupied(known) => {
                    let finding = &mut findings[*known.get()].1;
                    finding.count += count;
                    if fault.is_pooled {
                        account.join(finding, sites);
                    }
                }
                Entry::Vacant(new) => {
                    new.insert(findings.len());
                    findings.push((fault.stage, account.into_finding(fault, count, sites)));
                }
            }
        }
        findings
    }
}

/// A site is its source lines, or, where those are unknown, only itself.
fn identity(sites: &Sites, site: SiteId) -> Result<&[Frame], SiteId> {
    Some(sites.frames(site)).filter(|frames| !frames.is_empty()).ok_or(site)
}

pub(crate) fn locations(sites: &Sites, site: SiteId) -> Vec<Location> {
    let located = |frame: &Frame| Location::of(frame, sites.source(&frame.file));
    sites.frames(site).iter().map(located).collect()
}
