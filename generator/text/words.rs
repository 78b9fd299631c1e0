//! Small helpers for the words that users read.

use std::borrow::Cow;

/// `text` on one line, with anything that a terminal would act on spelled out.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let spell =
        |it: char| if it.is_control() { it.escape_default().collect() } else { it.to_string() };
    text.chars().map(spell).collect::<String>().into()
}

/// `1 case`, `2 cases`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that `name` most resembles.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let scored = candidates.map(|it| (strsim::jaro_winkler(name, it), it));
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}

/// A size in the largest binary unit that it fills.
pub(crate) fn bytes(count: u64) -> String {
    indicatif::BinaryBytes(count).to_string()
}

/// Two sizes, in whole bytes if rounding would make them read the same.
pub(crate) fn bytes_apart(sizes: [u64; 2]) -> [String; 2] {
    let rounded = sizes.map(bytes);
    if rounded[0] == rounded[1] { sizes.map(|size| format!("{size} bytes")) } else { rounded }
}
