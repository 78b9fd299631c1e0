//! Prints the Rust of `generator/rules/` as C++17.
//!
//! The subset is constants, plain structs and functions over `u64`, `u32`, `f64`, `bool` and
//! arrays, with `let`, assignment, `if`, `while`, `break`, `continue` and `return`. Anything else,
//! and anything that would change its meaning in C++, is refused with its file and line. The
//! printer trusts rustc, which compiles the same text, to have checked the types.

mod expression;
mod item;
pub(crate) mod names;
mod statement;
mod symbols;
#[cfg(test)]
mod tests;
mod text;
mod types;

use std::collections::BTreeSet;

pub(crate) use symbols::{Item, ItemKind, Rules};
pub(crate) use types::Type;

/// A file of rules.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source {
    pub path: &'static str,
    pub text: &'static str,
}

/// Where the printed functions run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Host,
    Device,
}

/// A construct that the printer does not translate.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{path}:{line}: {reason}")]
pub(crate) struct Refusal {
    path: &'static str,
    line: usize,
    reason: String,
}

impl Refusal {
    fn new(source: &Source, error: &syn::Error) -> Self {
        Self { path: source.path, line: error.span().start().line, reason: error.to_string() }
    }
}

fn outside_subset(tokens: &impl quote::ToTokens, what: &str) -> syn::Error {
    syn::Error::new_spanned(tokens, format!("{what} is outside the rules' subset"))
}

/// C++ for some of the rules.
#[derive(Debug, Default)]
pub(crate) struct Printed {
    /// The definitions, each after those that it uses, with blank lines between them.
    pub text: String,
    /// Their Rust names.
    pub names: BTreeSet<String>,
}

impl Rules {
    /// Prints the items that `wanted` picks and all that they use, but for those in `included`,
    /// which an included header defines.
    pub(crate) fn print(
        &self,
        wanted: impl Fn(&Item) -> bool,
        included: &BTreeSet<String>,
        side: Side,
    ) -> Result<Printed, Refusal> {
        let mut walk =
            Walk { rules: self, included, side, open: Vec::new(), printed: Printed::default() };
        for item in self.items().iter().filter(|item| wanted(item)) {
            walk.visit(item)?;
        }
        Ok(walk.printed)
    }
}

/// A depth-first walk over uses, as C++ needs a name declared first and Rust does not.
struct Walk<'a> {
    rules: &'a Rules,
    included: &'a BTreeSet<String>,
    side: Side,
    open: Vec<&'a str>,
    printed: Printed,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, item: &'a Item) -> Result<(), Refusal> {
        if self.included.contains(&item.name) || self.printed.names.contains(&item.name) {
            return Ok(());
        }
        let refuse = |error| Refusal::new(&item.source, &error);
        if self.open.contains(&item.name.as_str()) {
            return Err(refuse(outside_subset(&item.syntax, "recursion")));
        }
        let (text, uses) = item::print(self.rules, item, self.side).map_err(refuse)?;

        self.open.push(&item.name);
        for used in self.rules.items() {
            if uses.contains(&used.name) {
                self.visit(used)?;
            }
        }
        self.open.pop();

        if !self.printed.text.is_empty() {
            self.printed.text.push_str("\n\n");
        }
        self.printed.text.push_str(&text);
        self.printed.names.insert(item.name.clone());
        Ok(())
    }
}
