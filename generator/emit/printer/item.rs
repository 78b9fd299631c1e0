//! Constants, structs and function signatures.

use std::collections::BTreeSet;

use super::context::{Printer, binding};
use super::source::{Side, outside_subset};
use super::statement::Sink;
use super::symbols::{Item, ItemKind, Rules};
use super::text::Lines;
use super::types::Type;

/// The structs that a kernel may hold in a packed form, which has the same fields. On the device a
/// function that takes one is a template.
const PACKABLE: [&str; 2] = ["Tiling", "Order"];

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

/// If `parameter` is of a packable struct, makes it take either form, and returns its template parameter.
fn made_generic(parameter: &mut String) -> Option<String> {
    let name = PACKABLE.iter().find(|name| parameter.starts_with(&format!("const {name}& ")))?;
    *parameter = parameter.replacen(name, &format!("Any{name}"), 1);
    Some(format!("class Any{name}"))
}

impl Printer<'_> {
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
        let mut parameters: Vec<_> = signature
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
        if matches!(side, Side::Device) {
            let generic = Vec::from_iter(parameters.iter_mut().filter_map(made_generic));
            if !generic.is_empty() {
                self.lines.push(&format!("template <{}>", generic.join(", ")));
            }
        }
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
