//! Many messages on one screen.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

/// Up to this many messages are all shown, and of more, this many kinds.
const MOST_LINES: usize = 20;

/// `messages` as they are if they are few; else the first of each kind, with a count. Messages are
/// of a kind if they differ only in numbers and in what they quote, other than a column's name.
pub(crate) fn condensed(messages: Vec<String>) -> Vec<String> {
    static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(column `[^`]*`:)|`[^`]*`|\d+").expect("the pattern is valid")
    });
    if messages.len() <= MOST_LINES {
        return messages;
    }
    let mut kinds: Vec<(&str, usize)> = Vec::new();
    let mut positions = HashMap::new();
    for message in &messages {
        let position =
            *positions.entry(PARTICULARS.replace_all(message, "$1")).or_insert(kinds.len());
        match kinds.get_mut(position) {
            Some((_, more)) => *more += 1,
            None => kinds.push((message, 0)),
        }
    }
    let unshown: usize = kinds.iter().skip(MOST_LINES).map(|(_, more)| 1 + more).sum();
    let shown = kinds.into_iter().take(MOST_LINES).map(|(first, more)| match more {
        0 => first.to_owned(),
        _ => format!("{first} (and {more} more like it)"),
    });
    shown.chain((unshown > 0).then(|| format!("and {unshown} more of other kinds"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_past_a_screenful_are_only_counted() {
        let lines = condensed((1..=50).map(|length| "x".repeat(length)).collect());
        assert_eq!((lines.len(), lines[20].as_str()), (21, "and 30 more of other kinds"));
    }
}
