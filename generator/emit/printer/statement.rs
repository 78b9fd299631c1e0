//! Statements, and the blocks and `if`s that Rust also uses as values.

use quote::ToTokens;
use syn::{Expr, Stmt};

use super::context::{Printer, binding};
use super::expression::{arms, is_assignment, plain_name};
use super::names;
use super::source::outside_subset;
use super::types::Type;

/// A struct literal with more fields than this is filled by name, a field a line.
const MAX_POSITIONAL_FIELDS: usize = 2;

/// Where the value of a block goes.
#[derive(Clone, Copy)]
pub(super) enum Sink<'a> {
    Discard,
    Return,
    Assign(&'a str),
}

impl Printer<'_> {
    /// Prints a block's statements and returns the type of its value.
    pub fn block(&mut self, block: &syn::Block, sink: Sink) -> syn::Result<Type> {
        let scope = self.variables.len();
        let mut ty = Type::Unit;
        for (i, statement) in block.stmts.iter().enumerate() {
            self.lines.remarks_above(statement);
            match statement {
                Stmt::Local(local) => self.local(local)?,
                Stmt::Expr(tail, None) if i + 1 == block.stmts.len() => {
                    ty = self.statement(tail, sink)?;
                }
                Stmt::Expr(expr, _) => drop(self.statement(expr, Sink::Discard)?),
                Stmt::Item(_) => return Err(outside_subset(statement, "a nested item")),
                Stmt::Macro(_) => return Err(outside_subset(statement, "a macro")),
            }
        }
        self.variables.truncate(scope);
        Ok(ty)
    }

    fn statement(&mut self, expr: &Expr, sink: Sink) -> syn::Result<Type> {
        match expr {
            Expr::If(choice) if matches!(sink, Sink::Discard) || needs_statements(expr) => {
                return self.branches(choice, sink);
            }
            Expr::While(repeat) if repeat.label.is_none() => {
                let condition = self.value(&repeat.cond)?.text;
                self.lines.open(&format!("while ({condition}) {{"));
                self.block(&repeat.body, Sink::Discard)?;
                self.lines.close("}");
            }
            Expr::Break(exit) if exit.label.is_none() => self.lines.push("break;"),
            Expr::Continue(next) if next.label.is_none() => self.lines.push("continue;"),
            Expr::Return(exit) => match &exit.expr {
                Some(value) => drop(self.statement(value, Sink::Return)?),
                None => self.lines.push("return;"),
            },
            Expr::Assign(assign) => {
                let place = self.value(&assign.left)?.text;
                self.statement(&assign.right, Sink::Assign(&place))?;
            }
            Expr::Binary(update) if is_assignment(update.op) => {
                let (place, value) = (self.value(&update.left)?, self.value(&update.right)?);
                let operator = update.op.to_token_stream();
                self.lines.push(&format!("{} {operator} {};", place.text, value.text));
            }
            Expr::Struct(literal) if needs_statements(expr) && !matches!(sink, Sink::Discard) => {
                return self.through_temporary(literal, sink);
            }
            Expr::ForLoop(_) | Expr::Loop(_) => {
                return Err(outside_subset(expr, "any loop but `while`"));
            }
            _ => {
                let value = self.value(expr)?;
                self.deliver(&value.text, sink);
                return Ok(value.ty);
            }
        }
        Ok(Type::Unit)
    }

    fn deliver(&mut self, value: &str, sink: Sink) {
        self.lines.push(&match sink {
            Sink::Discard => format!("{value};"),
            Sink::Return => format!("return {value};"),
            Sink::Assign(place) => format!("{place} = {value};"),
        });
    }

    fn branches(&mut self, mut choice: &syn::ExprIf, sink: Sink) -> syn::Result<Type> {
        let condition = self.value(&choice.cond)?.text;
        self.lines.open(&format!("if ({condition}) {{"));
        let mut ty = self.block(&choice.then_branch, sink)?;
        while let Some((_, otherwise)) = &choice.else_branch {
            match &**otherwise {
                Expr::If(next) => {
                    let condition = self.value(&next.cond)?.text;
                    self.lines.reopen(&format!("}} else if ({condition}) {{"));
                    ty = ty.or(self.block(&next.then_branch, sink)?);
                    choice = next;
                }
                Expr::Block(last) => {
                    self.lines.reopen("} else {");
                    ty = ty.or(self.block(&last.block, sink)?);
                    break;
                }
                other => return Err(outside_subset(other, "this `else`")),
            }
        }
        self.lines.close("}");
        Ok(ty)
    }

    fn local(&mut self, local: &syn::Local) -> syn::Result<()> {
        let (pattern, written) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.use_type(&typed.ty)?)),
            pattern => (pattern, None),
        };
        let binding = binding(pattern)?;
        let Some(syn::LocalInit { expr, diverge: None, .. }) = &local.init else {
            return Err(outside_subset(local, "`let` without a plain value"));
        };

        match &**expr {
            Expr::Struct(literal) if needs_statements(expr) => {
                let ty = Type::Struct(plain_name(&literal.path)?);
                let name = self.declare(&binding.ident, ty)?;
                self.fill(&name, literal)
            }
            Expr::If(choice) if needs_statements(expr) => {
                // The name is taken at once, but only the branches tell the type.
                let name = self.declare(&binding.ident, Type::Unit)?;
                let declaration = self.lines.reserve();
                let assigned = self.branches(choice, Sink::Assign(&name))?;
                let ty = written.unwrap_or(assigned.stored());
                self.lines.complete(declaration, &format!("{}{{}};", ty.declaration(&name)));
                self.variables.pop();
                self.declare(&binding.ident, ty).map(drop)
            }
            _ => {
                let value = self.initialiser(expr)?;
                let ty = written.unwrap_or(value.ty.stored());
                let name = self.declare(&binding.ident, ty.clone())?;
                let constness = binding.mutability.map_or("const ", |_| "");
                let declaration = ty.declaration(&name);
                self.lines.push(&format!("{constness}{declaration} = {};", value.text));
                Ok(())
            }
        }
    }

    /// Fills a temporary, as the fields' values may read the place that is assigned.
    fn through_temporary(&mut self, literal: &syn::ExprStruct, sink: Sink) -> syn::Result<Type> {
        let ty = Type::Struct(plain_name(&literal.path)?);
        let mut name = String::from("result");
        while self.variable(&name).is_some() {
            name.push('_');
        }
        self.variables.push((name.clone(), ty.clone()));
        self.fill(&name, literal)?;
        self.deliver(&name, sink);
        Ok(ty)
    }

    /// Declares `name` and assigns the literal's fields to it.
    fn fill(&mut self, name: &str, literal: &syn::ExprStruct) -> syn::Result<()> {
        let ty = &self.use_item(&plain_name(&literal.path)?, literal)?.name;
        let declaration = match &literal.rest {
            Some(base) => format!("{ty} {name} = {};", self.value(base)?.text),
            None => format!("{ty} {name}{{}};"),
        };
        self.lines.push(&declaration);
        self.assign_fields(name, literal)
    }

    fn assign_fields(&mut self, owner: &str, literal: &syn::ExprStruct) -> syn::Result<()> {
        for field in &literal.fields {
            let member = names::variable(&field.member.to_token_stream().to_string());
            let place = format!("{owner}.{member}");
            self.lines.remarks_above(field);
            if let Expr::Struct(inner) = &field.expr {
                if let Some(base) = &inner.rest {
                    self.statement(base, Sink::Assign(&place))?;
                }
                self.assign_fields(&place, inner)?;
            } else if let Some(elements) = self.elements(&field.expr)? {
                for (i, element) in elements.iter().enumerate() {
                    self.deliver(&element.text, Sink::Assign(&format!("{place}[{i}]")));
                }
            } else {
                self.statement(&field.expr, Sink::Assign(&place))?;
            }
        }
        Ok(())
    }
}

/// Whether a value cannot be one C++ expression, or would not read well as one.
fn needs_statements(expr: &Expr) -> bool {
    match expr {
        Expr::If(choice) => arms(choice).is_none_or(|(yes, no)| {
            let is_compound = |arm: &Expr| matches!(arm, Expr::If(_) | Expr::Return(_));
            [yes, no].into_iter().any(|arm| is_compound(arm) || needs_statements(arm))
        }),
        Expr::Struct(literal) => {
            literal.rest.is_some()
                || literal.fields.len() > MAX_POSITIONAL_FIELDS
                || literal.fields.iter().any(|f| needs_statements(&f.expr))
        }
        _ => false,
    }
}
