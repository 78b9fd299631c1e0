//! The items of all rule files, with their types.

use syn::Ident;

use super::names;
use super::source::{Refusal, Source, outside_subset};
use super::types::Type;

pub(crate) enum ItemKind {
    Constant(Type),
    Struct(Vec<(String, Type)>),
    Function { returns: Type },
}

pub(crate) struct Item {
    pub name: String,
    pub cpp_name: String,
    pub kind: ItemKind,
    pub source: Source,
    pub syntax: syn::Item,
}

/// Parsed rule files. They share one namespace, as they will in C++.
pub(crate) struct Rules {
    items: Vec<Item>,
    /// The constants that are plain integers, which may be array lengths.
    lengths: Vec<(Ident, usize)>,
    structs: Vec<String>,
}

impl Rules {
    pub(crate) fn parse(sources: &[Source]) -> Result<Self, Refusal> {
        let mut rules = Self { items: Vec::new(), lengths: Vec::new(), structs: Vec::new() };
        let mut syntax = Vec::new();
        for source in sources {
            let file = syn::parse_file(source.text).map_err(|e| Refusal::new(source, &e))?;
            for item in file.items.into_iter().filter(|item| !is_rust_only(item)) {
                if let syn::Item::Const(constant) = &item
                    && let Some(value) = rules.length(&constant.expr)
                {
                    rules.lengths.push((constant.ident.clone(), value));
                }
                if let syn::Item::Struct(definition) = &item {
                    rules.structs.push(definition.ident.to_string());
                }
                syntax.push((*source, item));
            }
        }
        for (source, item) in syntax {
            rules.add(source, item).map_err(|e| Refusal::new(&source, &e))?;
        }
        Ok(rules)
    }

    pub(crate) fn items(&self) -> &[Item] {
        &self.items
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.name == name)
    }

    /// A struct's fields in their order; none for any other name.
    pub(crate) fn fields(&self, name: &str) -> &[(String, Type)] {
        match self.find(name).map(|item| &item.kind) {
            Some(ItemKind::Struct(fields)) => fields,
            _ => &[],
        }
    }

    pub(super) fn parse_type(&self, ty: &syn::Type) -> syn::Result<Type> {
        Type::parse(ty, &|len| self.length(len))
    }

    pub(super) fn length(&self, expr: &syn::Expr) -> Option<usize> {
        match expr {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(int), .. }) => int.base10_parse().ok(),
            syn::Expr::Path(path) => {
                let mut lengths = self.lengths.iter();
                let (_, value) = lengths.find(|(name, _)| path.path.is_ident(name))?;
                Some(*value)
            }
            syn::Expr::Cast(cast) => self.length(&cast.expr),
            _ => None,
        }
    }

    fn add(&mut self, source: Source, syntax: syn::Item) -> syn::Result<()> {
        let (ident, kind) = self.declaration(&syntax)?;
        let name = ident.to_string();
        let cpp_name = match kind {
            ItemKind::Function { .. } => names::function(&name, &self.structs),
            _ => name.clone(),
        };
        if let Some(other) = self.items.iter().find(|other| other.cpp_name == cpp_name) {
            let reason = format!(
                "`{}` of {} is also spelled `{cpp_name}` in C++",
                other.name, other.source.path
            );
            return Err(syn::Error::new(ident.span(), reason));
        }
        self.items.push(Item { name, cpp_name, kind, source, syntax });
        Ok(())
    }

    fn declaration(&self, syntax: &syn::Item) -> syn::Result<(Ident, ItemKind)> {
        let (ident, generics, kind) = match syntax {
            syn::Item::Const(item) => {
                let kind = ItemKind::Constant(self.parse_type(&item.ty)?);
                (&item.ident, &item.generics, kind)
            }
            syn::Item::Struct(item) => {
                let fields = item.fields.iter().map(|field| match &field.ident {
                    Some(ident) => Ok((ident.to_string(), self.parse_type(&field.ty)?)),
                    None => Err(outside_subset(field, "a tuple struct")),
                });
                let kind = ItemKind::Struct(fields.collect::<syn::Result<_>>()?);
                (&item.ident, &item.generics, kind)
            }
            syn::Item::Fn(item) => {
                let returns = match &item.sig.output {
                    syn::ReturnType::Default => Type::Unit,
                    syn::ReturnType::Type(_, ty) => self.parse_type(ty)?,
                };
                if returns.is_array() {
                    return Err(outside_subset(&item.sig, "returning an array"));
                }
                let kind = ItemKind::Function { returns };
                (&item.sig.ident, &item.sig.generics, kind)
            }
            other => return Err(outside_subset(other, "this item")),
        };
        if !generics.params.is_empty() {
            return Err(outside_subset(generics, "a generic item"));
        }
        Ok((ident.clone(), kind))
    }
}

/// Imports and the unit tests' module have no counterpart in C++.
fn is_rust_only(item: &syn::Item) -> bool {
    match item {
        syn::Item::Use(_) => true,
        syn::Item::Mod(module) => module.ident == "tests",
        _ => false,
    }
}
