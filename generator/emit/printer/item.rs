//! Constants, structs and function signatures.

use std::collections::BTreeSet;

use syn::Ident;

use super::statement::Sink;
use super::text::Lines;
use super::{Item, ItemKind, Rules, Side, Type, names, outside_subset};

/// The state of printing one item.
pub(super) struct Printer<'a> {
    pub rules: &'a Rules,
    pub lines: Lines<'a>,
    /// The variables in scope, by their C++ names.
    pub variables: Vec<(String, Type)>,
    uses: BTreeSet<String>,
}

/// Returns an item's definition and the names of the items that it uses.
pub(super) fn print(
    rules: &Rules,
    item: &Item,
    side: Side,
) -> syn::Result<(String, BTreeSet<String>)> {
    let mut printer = Printer {
        rules,
        lines: Lines::new(rules, item.source),
        variables: Vec::new(),
        uses: BTreeSet::new(),
    };
    match (&item.syntax, &item.kind) {
        (syn::Item::Const(constant), _) => printer.constant(constant)?,
        (syn::Item::Struct(definition), _) => printer.definition(definition)?,
        (syn::Item::Fn(function), ItemKind::Function { returns }) => {
            printer.function(function, &item.cpp_name, returns, side)?;
        }
        (other, _) => return Err(outside_subset(other, "this item")),
    }
    Ok((printer.lines.finish(), printer.uses))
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

    fn constant(&mut self, constant: &syn::ItemConst) -> syn::Result<()> {
        let ty = self.use_type(&constant.ty)?;
        let value = self.initialiser(&constant.expr)?.text;
        let declaration = ty.declaration(&constant.ident.to_string());
        self.lines.docs(&constant.attrs);
        self.lines.push(&format!("constexpr {declaration} = {value};"));
        Ok(())
    }

    fn definition(&mut self, definition: &syn::ItemStruct) -> syn::Result<()> {
        self.lines.docs(&definition.attrs);
        self.lines.open(&format!("struct {} {{", definition.ident));
        for field in &definition.fields {
            let ty = self.use_type(&field.ty)?;
            if let Some(ident) = &field.ident {
                let name = self.declare(ident, ty.clone())?;
                self.lines.remarks_above(field);
                self.lines.docs(&field.attrs);
                self.lines.push(&format!("{};", ty.declaration(&name)));
            }
        }
        self.lines.close("};");
        Ok(())
    }

    fn function(
        &mut self,
        function: &syn::ItemFn,
        name: &str,
        returns: &Type,
        side: Side,
    ) -> syn::Result<()> {
        let signature = &function.sig;
        if let syn::ReturnType::Type(_, ty) = &signature.output {
            self.use_type(ty)?;
        }
        let parameters: Vec<_> = signature
            .inputs
            .iter()
            .map(|input| self.parameter(input))
            .collect::<syn::Result<_>>()?;
        let qualifiers = match (side, signature.constness) {
            (Side::Device, None) => "__aicore__ inline",
            (Side::Device, Some(_)) => "__aicore__ constexpr",
            (Side::Host, None) => "inline",
            (Side::Host, Some(_)) => "constexpr",
        };
        self.lines.docs(&function.attrs);
        self.lines.push(&format!(
            "{qualifiers} {} {name}({})",
            returns.cpp(),
            parameters.join(", ")
        ));
        self.lines.open("{");
        let sink = match returns {
            Type::Unit => Sink::Discard,
            _ => Sink::Return,
        };
        self.block(&function.block, sink)?;
        self.lines.close("}");
        Ok(())
    }

    fn parameter(&mut self, input: &syn::FnArg) -> syn::Result<String> {
        let syn::FnArg::Typed(typed) = input else {
            return Err(outside_subset(input, "a method"));
        };
        let (syntax, prefix, suffix) = match &*typed.ty {
            syn::Type::Reference(to) if to.mutability.is_some() => (&*to.elem, "", "&"),
            syn::Type::Reference(to) => (&*to.elem, "const ", "&"),
            by_value => (by_value, "", ""),
        };
        let ty = self.use_type(syntax)?;
        let name = self.declare(&binding(&typed.pat)?.ident, ty.clone())?;
        match ty {
            Type::Array { .. } if suffix.is_empty() => {
                Err(outside_subset(input, "passing an array by value"))
            }
            Type::Array { len, .. } => Ok(format!("{prefix}{} (&{name})[{len}]", ty.cpp())),
            _ => Ok(format!("{prefix}{}{suffix} {name}", ty.cpp())),
        }
    }
}

/// The one name that a pattern binds.
pub(super) fn binding(pattern: &syn::Pat) -> syn::Result<&syn::PatIdent> {
    match pattern {
        syn::Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Ok(name),
        _ => Err(outside_subset(pattern, "a pattern")),
    }
}
