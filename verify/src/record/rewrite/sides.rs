//! The marks that say whether a function runs on the host, on a core or on both.
//!
//! Host and device share one build here, so the marks are dropped. One effect of theirs is kept:
//! the vendor's samples count on a function for cores alone winning over an equally good overload
//! for both sides. An `enable_if` breaks that tie, and nothing else.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Edit, Tokens, is_word};

const CORE_MARKER: &[u8] = b"__cubesmith_aicore__";
const HOST_MARKER: &[u8] = b"__cubesmith_host__";
const WINS_TIES: &[u8] = br#"__attribute__((enable_if(true, "")))"#;

struct Mark {
    tokens: Range<usize>,
    on_host: bool,
    on_core: bool,
}

impl Tokens<'_> {
    pub(super) fn side_edits(&self) -> Vec<Edit> {
        let marks = Vec::from_iter((0..self.spans.len()).filter_map(|index| self.mark(index)));
        let shared = marks.iter().filter(|mark| mark.on_host && mark.on_core);
        let shared = BTreeSet::from_iter(shared.filter_map(|mark| self.marked_name(mark)));
        let mut edits = Vec::new();
        for mark in &marks {
            let Range { start, end } = mark.tokens;
            let has_rival = self.marked_name(mark).is_some_and(|name| shared.contains(name));
            let wins = has_rival && !mark.on_host;
            edits.extend(wins.then(|| (self.spans[start].clone(), WINS_TIES.to_vec())));
            edits.extend(self.blank(start + usize::from(wins)..end));
        }
        edits
    }

    fn mark(&self, index: usize) -> Option<Mark> {
        let token = self.get(index);
        if token == b"aicore" {
            return self.bracketed_mark(index);
        }
        if token != CORE_MARKER && token != HOST_MARKER {
            return None;
        }
        let near = |marker| (index.saturating_sub(1)..index + 2).any(|at| self.get(at) == marker);
        let (on_host, on_core) = (near(HOST_MARKER), near(CORE_MARKER));
        Some(Mark { tokens: index..index + 1, on_host, on_core })
    }

    /// `[aicore]` or `[host, aicore]`. A word follows it, and never a subscript.
    fn bracketed_mark(&self, word: usize) -> Option<Mark> {
        let on_host = word >= 2 && self.get(word - 2) == b"host" && self.get(word - 1) == b",";
        let open = word.checked_sub(if on_host { 3 } else { 1 })?;
        let is_bracketed = self.get(open) == b"[" && self.get(word + 1) == b"]";
        let next = *self.get(word + 2).first()?;
        let mark = Mark { tokens: open..word + 2, on_host, on_core: true };
        (is_bracketed && (is_word(next) || next == b'~')).then_some(mark)
    }

    /// Of the function that `mark` belongs to, unless that is an operator or a destructor.
    fn marked_name(&self, mark: &Mark) -> Option<&[u8]> {
        let mut index = mark.tokens.end;
        loop {
            index = match self.get(index) {
                b"__attribute__" | b"decltype" => self.closing_parenthesis(index + 1)? + 1,
                b"" | b";" | b"{" | b"=" | b"~" | b"operator" => return None,
                b"(" => break,
                _ => index + 1,
            };
        }
        let is_specialised = self.get(index - 1) == b">";
        let after = if is_specialised { self.opening_bracket(index - 1)? } else { index };
        Some(self.get(after.checked_sub(1)?)).filter(|name| is_word(name[0]))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::rewritten_for;

    #[test]
    fn a_mark_is_dropped_and_a_subscript_kept() {
        assert_eq!(
            rewritten_for("[aicore] ~T() { x[aicore] = 1; } inline[host, aicore] int f();", true),
            "~T() { x[aicore] = 1; } inline int f();"
        );
    }

    #[test]
    fn only_the_rival_of_a_function_for_both_sides_wins_ties() {
        let text = "H C int f(long); C int f(char); C int T::f<int>(); C int g(); H int g(int);";
        let text = text.replace('H', "__cubesmith_host__").replace('C', "__cubesmith_aicore__");
        let wins = r#"__attribute__((enable_if(true, "")))"#;
        assert_eq!(
            rewritten_for(&text, true),
            format!(
                "int f(long); {wins} int f(char); {wins} int T::f<int>(); int g(); int g(int);"
            )
        );
    }
}
