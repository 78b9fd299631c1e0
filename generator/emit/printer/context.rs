//! What is in scope while an item is printed.

use std::collections::BTreeSet;

use syn::Ident;

use super::names;
use super::source::outside_subset;
use super::symbols::{Item, Rules};
use super::text::Lines;
use super::types::Type;

/// The state of printing one item.
pub(super) struct Printer<'a> {
    pub rules: &'a Rules,
    pub lines: Lines<'a>,
    /// The variables in scope, by their C++ names.
    pub variables: Vec<(String, Type)>,
    pub uses: BTreeSet<String>,
}

impl<'a> Printer<'a> {
    /// Looks up an item and notes that it must be printed first.
    pub fn use_item(&mut self, name: &str, at: &impl quote::ToTokens) -> syn::Result<&'a Item> {
        self.uses.insert(name.to_owned());
        self.rules
            .find(name)
            .ok_or_else(|| syn::Error::new_spanned(at, format!("`{name}` is not a rule")))
    }

    pub fn use_type(&mut self, syntax: &syn::Type) -> syn::Result<Type> {
        let ty = self.rules.parse_type(syntax)?;
        if ty.cpp().starts_with(char::is_uppercase) {
            self.use_item(ty.cpp(), syntax)?;
        }
        Ok(ty)
    }

    pub fn variable(&self, name: &str) -> Option<&Type> {
        let mut variables = self.variables.iter();
        variables.find(|(other, _)| other == name).map(|(_, ty)| ty)
    }

    /// Brings a variable into scope. In C++ `let x = x + 1` would read the new `x`.
    pub fn declare(&mut self, ident: &Ident, ty: Type) -> syn::Result<String> {
        let name = names::declare(ident)?;
        if self.variable(&name).is_some() {
            return Err(outside_subset(ident, "shadowing"));
        }
        self.variables.push((name.clone(), ty));
        Ok(name)
    }
}

/// The one name that a pattern binds.
pub(super) fn binding(pattern: &syn::Pat) -> syn::Result<&syn::PatIdent> {
    match pattern {
        syn::Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Ok(name),
        _ => Err(outside_subset(pattern, "a pattern")),
    }
}
