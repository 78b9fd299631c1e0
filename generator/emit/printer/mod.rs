//! Prints the Rust of `generator/rules/` as C++17.
//!
//! The subset is constants, plain structs and functions over `u64`, `u32`, `f64`, `bool` and
//! arrays, with `let`, assignment, `if`, `while`, `break`, `continue` and `return`. Anything else,
//! and anything that would change its meaning in C++, is refused with its file and line. The
//! printer trusts rustc, which compiles the same text, to have checked the types.

mod context;
mod expression;
mod item;
pub(crate) mod names;
mod source;
mod statement;
mod symbols;
#[cfg(test)]
mod tests;
mod text;
mod types;

use std::collections::BTreeSet;

use source::outside_subset;
pub(crate) use source::{Refusal, Side, Source};
pub(crate) use symbols::{Item, ItemKind, Rules};
pub(crate) use types::Type;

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
