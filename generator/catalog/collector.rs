//! Gathers the cases of every input, with their faults, and names those that have no name.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use super::case::{Case, default_name, size_in_name};
use super::heading::{self, Heading};
use super::issue::{BadCatalog, Issue, Place};
use super::limit::LimitExceeded;
use super::row::Row;
use super::share::Share;
use super::{range, value};
use crate::plan::Pins;
use crate::text::condensed;

/// The cases in the order given, and what the user should know about how they were read.
#[derive(Debug)]
pub(crate) struct Catalog {
    pub cases: Vec<Case>,
    pub warnings: Vec<String>,
    /// Set if the file was a profile.
    pub profile: Option<Share>,
}

/// The cases, faults and warnings of every input so far. A case's name is empty until `finish` if
/// the input gave none.
pub(super) struct Collector {
    extra_columns: &'static [&'static str],
    max_rows: usize,
    shared_pins: Vec<(&'static str, String)>,
    cases: Vec<Case>,
    issues: Vec<Issue>,
    warnings: Vec<String>,
    names: HashMap<String, Place>,
    /// The unknown names and the warnings that have had their one mention.
    column_warnings: HashSet<String>,
    rows: usize,
    pub skips_lacking_forms: bool,
    pub profile: Option<Share>,
}

impl Collector {
    pub fn new(
        pins: &[String],
        extra_columns: &'static [&'static str],
        max_rows: usize,
    ) -> Result<Self> {
        Ok(Self {
            extra_columns,
            max_rows,
            shared_pins: pins.iter().map(|pin| shared_pin(pin)).collect::<Result<_>>()?,
            cases: Vec::new(),
            issues: Vec::new(),
            warnings: Vec::new(),
            names: HashMap::new(),
            column_warnings: HashSet::new(),
            rows: 0,
            skips_lacking_forms: false,
            profile: None,
        })
    }

    pub fn is_untouched(&self) -> bool {
        self.rows == 0 && self.issues.is_empty()
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Notes a row that cannot be read at all.
    pub fn reject(&mut self, issue: Issue) -> Result<()> {
        self.issues.push(issue);
        self.count_row()
    }

    /// What a file's column means. An unknown one is warned about once.
    pub fn heading(&mut self, name: &str, place: &Place) -> Heading {
        Heading::of(name, self.extra_columns).unwrap_or_else(|| {
            self.warn_of_unknown(name, place);
            Heading::Ignored
        })
    }

    fn warn_of_unknown(&mut self, name: &str, place: &Place) {
        if self.column_warnings.insert(name.to_owned()) {
            let hint = heading::hint(name, self.extra_columns).unwrap_or_default();
            self.warn(format!("{place}: ignoring unknown column `{name}`{hint}"));
        }
    }

    pub fn warn_once(&mut self, place: &Place, warning: String) {
        if self.column_warnings.insert(warning.clone()) {
            self.warn(format!("{place}: {warning}"));
        }
    }

    pub fn add_row(&mut self, row: &Row) -> Result<()> {
        if let Some(cause) = self.skips_lacking_forms.then(|| row.lacking_form()).flatten() {
            self.warn(format!("{}: leaving out this row: {cause}", row.place));
            return self.count_row();
        }
        for cell in row.cells.iter().filter(|cell| cell.heading.is_belied_by(cell.text)) {
            self.warn_of_unknown(cell.label, &row.place);
        }
        if row.has_stray_bias_dtype() {
            let warning = "ignoring bias_dtype, as there is no bias; write bias=1 for one";
            self.warn_once(&row.place, warning.to_owned());
        }
        if let Some((stride, pitch)) = row.stride_meant_as_pitch() {
            let warning =
                format!("ignoring {stride}, as there is no batch; the pitch of rows is {pitch}");
            self.warn_once(&row.place, warning);
        }
        let (case, mut issues) = row.case();
        self.issues.append(&mut issues);
        if let Some(first) = self.names.get(&case.name) {
            let cause = format!("`{}` is already used at {first}", case.name);
            self.issues.push(row.issue("name", cause));
        } else if !case.name.is_empty() {
            self.names.insert(case.name.clone(), row.place.clone());
        }
        self.add_case(case)
    }

    /// The pins that every case gets.
    pub fn shared_pins(&self) -> Result<Pins> {
        let mut pins = Pins::default();
        self.shared_pins.iter().try_for_each(|(key, text)| pins.set(key, text))?;
        Ok(pins)
    }

    pub fn add_case(&mut self, mut case: Case) -> Result<()> {
        for (key, text) in &self.shared_pins {
            if let Err(cause) = case.pins.set(key, text) {
                self.issues.push(case.place.issue(Some(key), cause));
            }
        }
        self.cases.push(case);
        self.count_row()
    }

    fn count_row(&mut self) -> Result<()> {
        self.rows += 1;
        if self.rows > self.max_rows {
            let limit = self.max_rows as u64;
            bail!(LimitExceeded { what: "catalog rows", limit, flag: "--max-rows" });
        }
        Ok(())
    }

    /// Makes one range of the sizes of each weight so far.
    pub fn join_sizes(&mut self) {
        self.cases = range::joined(std::mem::take(&mut self.cases));
        self.warnings.extend(range::kept_apart_by_pins(&self.cases));
    }

    /// The sizes of a range `qkv` are judged as `qkv@m=1` and so on.
    fn refuse_names_of_sizes(&mut self) {
        let ranges = self.cases.iter().filter(|case| case.m_from.is_some());
        let ranges = HashSet::<&str>::from_iter(ranges.map(|case| &*case.name));
        for Case { name, place, .. } in &self.cases {
            if let Some((range, _)) =
                size_in_name(name).filter(|it| !it.0.is_empty() && ranges.contains(it.0))
            {
                let cause = format!("`{name}` is the name of a size of the range `{range}`");
                self.issues.push(place.issue(Some("name"), cause));
            }
        }
    }

    pub fn finish(mut self) -> Result<Catalog> {
        self.refuse_names_of_sizes();
        if !self.issues.is_empty() {
            bail!(BadCatalog { issues: self.issues, warnings: self.warnings });
        }
        let mut uses: HashMap<String, usize> = HashMap::new();
        for case in self.cases.iter_mut().filter(|case| case.name.is_empty()) {
            let stem = default_name(&case.problem, case.m_from);
            let used = uses.entry(stem.clone()).or_default();
            while case.name.is_empty() || self.names.contains_key(&case.name) {
                *used += 1;
                case.name = if *used == 1 { stem.clone() } else { format!("{stem}_{used}") };
            }
        }
        self.warnings.extend(range::shadowed(&self.cases));
        Ok(Catalog { cases: self.cases, warnings: condensed(self.warnings), profile: self.profile })
    }
}

fn shared_pin(argument: &str) -> Result<(&'static str, String)> {
    let Some((name, text)) = argument.split_once('=') else {
        bail!("--pin {argument}: write a pin as KEY=VALUE, such as grid_k=1");
    };
    let Some(Heading::Pin(key)) = Heading::of(name, &[]) else {
        bail!("--pin {argument}: `{name}` is not a pin; the pins are {}", Pins::KEYS.join(", "));
    };
    let text = value::pin(text.trim());
    if let Err(cause) = Pins::default().set(key, &text) {
        bail!("--pin {argument}: {cause}");
    }
    Ok((key, text))
}
