//! Collects faults, so that one that recurs in a loop and on every core is reported once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::finding::{Code, Finding, Location, Severity};
use crate::schedule::{Frame, SiteId, Sites};

/// What makes two occurrences the same fault: the rule that they break, and where.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    code: Code,
    severity: Severity,
    rule: &'static str,
    sites: [Option<SiteId>; 2],
}

impl Fault {
    pub fn new(code: Code, severity: Severity, rule: &'static str) -> Self {
        Self { code, severity, rule, sites: [None; 2] }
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
    pub fn into_findings(self, sites: &Sites) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        let mut index = FxHashMap::<_, usize>::default();
        for (fault, account, count) in self.faults {
            let mut stacks = fault.sites.map(|site| site.map(|site| identity(sites, site)));
            stacks.sort();
            match index.entry((fault.code, fault.severity, fault.rule, stacks)) {
                Entry::Occupied(known) => findings[*known.get()].count += count,
                Entry::Vacant(new) => {
                    new.insert(findings.len());
                    let finding = Finding {
                        severity: fault.severity,
                        count,
                        help: account.help.map(str::to_owned),
                        ..Finding::new(fault.code, account.message)
                    };
                    findings.push(
                        account.sides.into_iter().fold(finding, |finding, (site, text)| {
                            finding.with_label(text, locations(sites, site))
                        }),
                    );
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
