//! What the name of a column, or of a key, means.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::column::{COLUMNS, RESULT_COLUMNS};
use super::foreign::Foreign;
use super::spelling::{fold, fold_heading, pairs};
use super::type_column::TypeColumn;
use crate::plan::Pins;

const MEASURED: &str = "measured_us";
const NOTES: &[&str] = &[
    "source",
    "sources",
    "remark",
    "remarks",
    "note",
    "notes",
    "comment",
    "comments",
    "description",
    "备注",
    "说明",
    "来源",
];
/// How alike a name and its hint must be, from 0 to 1, by the edits between them.
const LEAST_LIKENESS: f64 = 0.75;

#[derive(Clone, Copy)]
pub(super) enum Heading {
    /// The column at this place in [`COLUMNS`].
    Column(usize),
    Pin(&'static str),
    MeasuredTime,
    /// One that the caller reads itself.
    Extra(&'static str),
    Foreign(&'static Foreign),
    Types(TypeColumn),
    /// Results and notes.
    Ignored,
}

/// Every heading under the name that the docs give it.
fn documented() -> impl Iterator<Item = (&'static str, Heading)> {
    let columns = COLUMNS.iter().enumerate().map(|(at, column)| (column.name, Heading::Column(at)));
    let pins = Pins::KEYS.iter().map(|&key| (key, Heading::Pin(key)));
    columns.chain(pins).chain([(MEASURED, Heading::MeasuredTime)])
}

static BY_FOLDED_NAME: LazyLock<HashMap<String, Heading>> = LazyLock::new(|| {
    let ignored = [NOTES, &RESULT_COLUMNS].concat().into_iter().map(|it| (it, Heading::Ignored));
    let own = documented().chain(ignored).map(|(name, heading)| (fold(name), heading));
    let aliases = COLUMNS.iter().enumerate().flat_map(|(at, column)| {
        let plain = column.aliases.iter().map(|&alias| alias.to_owned());
        let names = plain.chain(pairs(column.compounds.0, column.compounds.1));
        names.map(move |name| (name, Heading::Column(at)))
    });
    // Of two equal names the map keeps the later, and the earlier must win.
    Vec::from_iter(own.chain(aliases)).into_iter().rev().collect()
});

impl Heading {
    /// `None` if the name is unknown.
    pub fn of(name: &str, extra: &[&'static str]) -> Option<Self> {
        if fold(name).is_empty() {
            return name.trim().is_empty().then_some(Self::Ignored);
        }
        Self::known(name, extra)
            .or_else(|| Foreign::named(name).map(Self::Foreign))
            .or_else(|| TypeColumn::named(name).map(Self::Types))
    }

    /// The same without other libraries' arguments, which are slow to look for.
    pub fn known(name: &str, extra: &[&'static str]) -> Option<Self> {
        let folded = fold_heading(name);
        let extra = extra.iter().find(|known| fold(known) == folded);
        extra.map(|name| Self::Extra(name)).or_else(|| BY_FOLDED_NAME.get(&folded).copied())
    }

    /// Whether `text` shows that the column is not what its name suggests, and so is unknown.
    pub fn is_belied_by(self, text: &str) -> bool {
        matches!(self, Self::Types(column) if column.holds_a_note(text))
    }

    /// Whether it is the column that the docs call `name`.
    pub fn is(self, name: &str) -> bool {
        matches!(self, Self::Column(at) if COLUMNS[at].name == name)
    }
}

/// The end of a message about an unknown name, if a known one is close.
pub(super) fn hint(name: &str, extra: &[&'static str]) -> Option<String> {
    let folded = fold(name);
    let known = documented().map(|(name, _)| name).chain(extra.iter().copied());
    let scored = known.map(|it| (strsim::normalized_damerau_levenshtein(&folded, &fold(it)), it));
    let (likeness, nearest) = scored.min_by(|a, b| b.0.total_cmp(&a.0))?;
    (likeness >= LEAST_LIKENESS).then(|| format!("; the nearest known one is `{nearest}`"))
}
