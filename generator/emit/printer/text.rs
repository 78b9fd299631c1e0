//! Indentation, line breaks and comments.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use syn::spanned::Spanned;

use super::names;
use super::source::Source;
use super::symbols::Rules;

/// The line length of the vendor's own code.
const WIDTH: usize = 120;
const INDENT: &str = "    ";

/// A Rust name in backticks, perhaps as a documentation link.
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[`([^`]+)`\]|`([^`]+)`").expect("the pattern is valid"));
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[a-z][a-z0-9_]*\b").expect("the pattern is valid"));

pub(super) struct Lines<'a> {
    rules: &'a Rules,
    source: Vec<&'static str>,
    lines: Vec<String>,
    depth: usize,
}

impl<'a> Lines<'a> {
    pub fn new(rules: &'a Rules, source: Source) -> Self {
        Self { rules, source: source.text.lines().collect(), lines: Vec::new(), depth: 0 }
    }

    pub fn finish(self) -> String {
        self.lines.join("\n")
    }

    /// Adds a line of code, broken where it is too long.
    pub fn push(&mut self, code: &str) {
        let mut indent = INDENT.repeat(self.depth);
        let mut rest = code;
        while let Some(at) = break_point(rest, WIDTH.saturating_sub(indent.len())) {
            self.lines.push(format!("{indent}{}", &rest[..at]));
            rest = &rest[at + 1..];
            indent = INDENT.repeat(self.depth + 2);
        }
        self.lines.push(format!("{indent}{rest}"));
    }

    /// Leaves a line for [`Self::complete`] to write.
    pub fn reserve(&mut self) -> usize {
        self.lines.push(INDENT.repeat(self.depth));
        self.lines.len() - 1
    }

    pub fn complete(&mut self, reserved: usize, code: &str) {
        self.lines[reserved].push_str(code);
    }

    pub fn open(&mut self, code: &str) {
        self.push(code);
        self.depth += 1;
    }

    pub fn close(&mut self, code: &str) {
        self.depth -= 1;
        self.push(code);
    }

    /// Closes a block and opens the next: `} else {`.
    pub fn reopen(&mut self, code: &str) {
        self.close(code);
        self.depth += 1;
    }

    pub fn docs(&mut self, attrs: &[syn::Attribute]) {
        for attr in attrs {
            if let syn::Meta::NameValue(doc) = &attr.meta
                && doc.path.is_ident("doc")
                && let syn::Expr::Lit(literal) = &doc.value
                && let syn::Lit::Str(text) = &literal.lit
            {
                text.value().split('\n').for_each(|line| self.comment(line));
            }
        }
    }

    /// Copies the `//` comments and the blank line above `node`, which syn does not keep.
    pub fn remarks_above(&mut self, node: &impl Spanned) {
        let start = node.span().start();
        let (above, own) = self.source.split_at(start.line - 1);
        if !own[0].chars().take(start.column).all(char::is_whitespace) {
            return;
        }
        let remarks: Vec<_> = above
            .iter()
            .rev()
            .map(|line| line.trim())
            .take_while(|line| line.is_empty() || line.starts_with("//"))
            .collect();
        for line in remarks.into_iter().rev() {
            match line.strip_prefix("//") {
                Some(text) => self.comment(text),
                None => self.lines.push(String::new()),
            }
        }
    }

    fn comment(&mut self, text: &str) {
        let respelled = QUOTED.replace_all(text, |quoted: &Captures| {
            let code = quoted.extract::<1>().1[0];
            let code = WORD.replace_all(code, |word: &Captures| self.respell(&word[0]));
            format!("`{code}`")
        });
        // A backslash at the end would make the next line of C++ a comment too.
        let text = respelled.trim_end_matches([' ', '\\']);
        self.lines.push(format!("{}//{text}", INDENT.repeat(self.depth)));
    }

    /// A word that names a field or a function takes its C++ spelling.
    fn respell(&self, word: &str) -> String {
        let mut fields = self.rules.items().iter();
        let is_field = fields.any(|item| {
            let fields = self.rules.fields(&item.name);
            fields.iter().any(|(name, _)| name == word)
        });
        match self.rules.find(word) {
            _ if is_field => names::variable(word),
            Some(function) => function.cpp_name.clone(),
            None => word.to_owned(),
        }
    }
}

/// The space at which to break `code` so that its first part fits `room`: the last one after the
/// loosest operator in the fewest brackets.
fn break_point(code: &str, room: usize) -> Option<usize> {
    const LOOSEST_FIRST: [&str; 9] = [",", " ?", " :", " ||", " &&", " +", " -", " *", " /"];
    if code.len() <= room {
        return None;
    }
    let mut depth = 0_i32;
    let mut candidates = Vec::new();
    for (at, c) in code.char_indices().take_while(|&(at, _)| at <= room) {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            ' ' if at > room / 3 => {
                let rank = LOOSEST_FIRST.iter().position(|op| code[..at].ends_with(op));
                candidates.extend(rank.map(|rank| (depth, rank, std::cmp::Reverse(at))));
            }
            _ => {}
        }
    }
    candidates.into_iter().min().map(|(_, _, at)| at.0)
}
