//! Expressions, with the parentheses that C++ and `-Wparentheses` need and no others.

use std::mem::discriminant;

use quote::ToTokens;
use syn::{BinOp, Expr, UnOp};

use super::context::Printer;
use super::names;
use super::source::outside_subset;
use super::symbols::ItemKind;
use super::types::Type;

/// C++'s precedence, loosest first. Unlike Rust's, comparisons bind tighter than `&`, `^` and `|`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Conditional,
    Or,
    And,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
    Unary,
    Primary,
}

pub(super) struct Value {
    pub text: String,
    pub ty: Type,
    precedence: Precedence,
}

impl Value {
    fn primary(text: String, ty: Type) -> Self {
        Self { text, ty, precedence: Precedence::Primary }
    }

    fn parenthesised_if(&self, needed: bool) -> String {
        if needed { format!("({})", self.text) } else { self.text.clone() }
    }

    fn cast(&self, ty: Type) -> Self {
        Self::primary(format!("static_cast<{}>({})", ty.cpp(), self.text), ty)
    }
}

impl Printer<'_> {
    /// An expression that is copied. C++ cannot copy or compare a bare array.
    pub fn value(&mut self, expr: &Expr) -> syn::Result<Value> {
        let value = self.expression(expr)?;
        if value.ty.is_array() {
            return Err(outside_subset(expr, "an array as a value"));
        }
        Ok(value)
    }

    /// An expression that initialises a variable or a field, where an array is a list in braces.
    pub fn initialiser(&mut self, expr: &Expr) -> syn::Result<Value> {
        let Some(elements) = self.elements(expr)? else {
            return self.value(expr);
        };
        let texts: Vec<_> = elements.iter().map(|value| value.text.as_str()).collect();
        let text = format!("{{{}}}", texts.join(", "));
        let len = elements.len();
        let element = elements.into_iter().map(|e| e.ty).fold(Type::Unit, Type::or);
        let element = Box::new(element.stored());
        Ok(Value::primary(text, Type::Array { element, len }))
    }

    /// The elements of `expr`, if it is an array.
    pub fn elements(&mut self, expr: &Expr) -> syn::Result<Option<Vec<Value>>> {
        let elements: syn::Result<_> = match expr {
            Expr::Array(array) => array.elems.iter().map(|e| self.value(e)).collect(),
            Expr::Repeat(repeat) => match self.rules.length(&repeat.len) {
                Some(len) => (0..len).map(|_| self.value(&repeat.expr)).collect(),
                None => Err(outside_subset(expr, "a computed length")),
            },
            Expr::Path(_) | Expr::Field(_) => {
                let array = self.expression(expr)?;
                let Type::Array { element, len } = array.ty else {
                    return Ok(None);
                };
                let at = |i| Value::primary(format!("{}[{i}]", array.text), (*element).clone());
                Ok((0..len).map(at).collect())
            }
            _ => return Ok(None),
        };
        elements.map(Some)
    }

    fn expression(&mut self, expr: &Expr) -> syn::Result<Value> {
        match expr {
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Lit(literal) => literal_value(&literal.lit),
            Expr::Path(path) => self.name(&path.path),
            Expr::Field(field) => self.field(field),
            Expr::Index(index) => self.index(index),
            Expr::Call(call) => self.call(call),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::If(choice) => self.conditional(choice),
            Expr::Struct(literal) => self.aggregate(literal),
            Expr::MethodCall(_) => Err(outside_subset(expr, "a method call")),
            Expr::Macro(_) => Err(outside_subset(expr, "a macro")),
            Expr::Match(_) => Err(outside_subset(expr, "`match`")),
            _ => Err(outside_subset(expr, "this expression")),
        }
    }

    fn name(&mut self, path: &syn::Path) -> syn::Result<Value> {
        let name = plain_name(path)?;
        let variable = names::variable(&name);
        if let Some(ty) = self.variable(&variable)
            && !name.starts_with(char::is_uppercase)
        {
            return Ok(Value::primary(variable, ty.clone()));
        }
        match &self.use_item(&name, path)?.kind {
            ItemKind::Constant(ty) => Ok(Value::primary(name, ty.clone())),
            _ => Err(outside_subset(path, "a function as a value")),
        }
    }

    fn field(&mut self, field: &syn::ExprField) -> syn::Result<Value> {
        let base = self.expression(&field.base)?;
        let member = field.member.to_token_stream().to_string();
        let mut fields = self.rules.fields(base.ty.cpp()).iter();
        let Some((_, ty)) = fields.find(|(name, _)| *name == member) else {
            return Err(outside_subset(field, "this field"));
        };
        let base = base.parenthesised_if(base.precedence < Precedence::Primary);
        let text = format!("{base}.{}", names::variable(&member));
        Ok(Value::primary(text, ty.clone()))
    }

    fn index(&mut self, index: &syn::ExprIndex) -> syn::Result<Value> {
        let array = self.expression(&index.expr)?;
        let Type::Array { element, .. } = array.ty else {
            return Err(outside_subset(index, "indexing anything but an array"));
        };
        // Only Rust wants its indices cast to `usize`.
        let position = match &*index.index {
            Expr::Cast(cast) if cast.ty.to_token_stream().to_string() == "usize" => &cast.expr,
            other => other,
        };
        let text = format!("{}[{}]", array.text, self.value(position)?.text);
        Ok(Value::primary(text, *element))
    }

    fn call(&mut self, call: &syn::ExprCall) -> syn::Result<Value> {
        let Expr::Path(path) = &*call.func else {
            return Err(outside_subset(call, "calling an expression"));
        };
        let function = self.use_item(&plain_name(&path.path)?, path)?;
        let ItemKind::Function { returns } = &function.kind else {
            return Err(outside_subset(call, "this call"));
        };
        let mut arguments = Vec::new();
        for argument in &call.args {
            arguments.push(match argument {
                Expr::Reference(reference) => self.expression(&reference.expr)?.text,
                _ => self.expression(argument)?.text,
            });
        }
        let text = format!("{}({})", function.cpp_name, arguments.join(", "));
        Ok(Value::primary(text, returns.clone()))
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> syn::Result<Value> {
        let value = self.value(&cast.expr)?;
        if value.ty == Type::F64 {
            // Rust saturates where C++ is undefined.
            return Err(outside_subset(cast, "a cast from `f64`"));
        }
        Ok(value.cast(self.use_type(&cast.ty)?))
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> syn::Result<Value> {
        let operand = self.value(&unary.expr)?;
        let operator = match (unary.op, &operand.ty) {
            (UnOp::Deref(_), _) => return Ok(operand),
            (UnOp::Not(_), Type::Bool) => '!',
            (UnOp::Not(_), Type::U32 | Type::U64) => '~',
            (UnOp::Neg(_), Type::F64) => '-',
            _ => return Err(outside_subset(unary, "this operator on this type")),
        };
        let text = operand.parenthesised_if(operand.precedence < Precedence::Primary);
        Ok(Value {
            text: format!("{operator}{text}"),
            ty: operand.ty,
            precedence: Precedence::Unary,
        })
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> syn::Result<Value> {
        let Some(precedence) = precedence(binary.op) else {
            return Err(outside_subset(binary, "an assignment as a value"));
        };
        let (mut left, right) = (self.value(&binary.left)?, self.value(&binary.right)?);
        if matches!(left.ty, Type::Struct(_)) {
            return Err(outside_subset(binary, "comparing structs"));
        }
        let ty = match (precedence, left.ty.clone(), right.ty.clone()) {
            (Precedence::Or | Precedence::And | Precedence::Comparison, ..) => Type::Bool,
            (_, Type::Literal { at_most: a }, Type::Literal { at_most: b })
                if let Some(at_most) = int_bound(binary.op, a, b) =>
            {
                Type::Literal { at_most }
            }
            (Precedence::Shift, Type::Literal { .. }, _)
            | (_, Type::Literal { .. }, Type::Literal { .. }) => {
                left = left.cast(Type::U64);
                Type::U64
            }
            (_, left, right) => left.or(right),
        };
        // Mixed bitwise, shift and logical operators draw a warning unless they are parenthesised.
        let unclear = |operand: &Value| match precedence {
            Precedence::Or => operand.precedence == Precedence::And,
            Precedence::Bitwise | Precedence::Shift => operand.precedence < Precedence::Unary,
            Precedence::Comparison => {
                operand.ty == Type::Bool && operand.precedence < Precedence::Primary
            }
            _ => false,
        };
        let chained = matches!(&*binary.left, Expr::Binary(first)
            if precedence == Precedence::Bitwise && discriminant(&first.op) == discriminant(&binary.op));
        let text = format!(
            "{} {} {}",
            left.parenthesised_if(left.precedence < precedence || (unclear(&left) && !chained)),
            binary.op.to_token_stream(),
            right.parenthesised_if(right.precedence <= precedence || unclear(&right)),
        );
        Ok(Value { text, ty, precedence })
    }

    fn conditional(&mut self, choice: &syn::ExprIf) -> syn::Result<Value> {
        let Some((yes, no)) = arms(choice) else {
            return Err(outside_subset(choice, "a statement inside an operand"));
        };
        let condition = self.value(&choice.cond)?;
        let (yes, no) = (self.value(yes)?, self.value(no)?);
        let nested = |value: &Value| value.parenthesised_if(value.precedence < Precedence::Or);
        Ok(Value {
            text: format!("{} ? {} : {}", nested(&condition), nested(&yes), no.text),
            ty: yes.ty.or(no.ty),
            precedence: Precedence::Conditional,
        })
    }

    /// A struct literal in braces. C++17 has no designators, so comments name the fields.
    fn aggregate(&mut self, literal: &syn::ExprStruct) -> syn::Result<Value> {
        if literal.rest.is_some() {
            return Err(outside_subset(literal, "`..` inside an operand"));
        }
        let name = plain_name(&literal.path)?;
        self.use_item(&name, &literal.path)?;
        let mut values = Vec::new();
        for (field, ty) in self.rules.fields(&name) {
            let mut given = literal.fields.iter();
            let Some(given) = given.find(|f| f.member.to_token_stream().to_string() == *field)
            else {
                return Err(outside_subset(literal, "an incomplete struct"));
            };
            let mut value = self.initialiser(&given.expr)?;
            // Braces refuse to narrow an `int` that is chosen at run time.
            if matches!(value.ty, Type::Literal { .. }) && value.text.contains('?') {
                value = value.cast(ty.clone());
            }
            values.push(match names::variable(field) {
                field if field == value.text => field,
                field => format!("/*{field}=*/{}", value.text),
            });
        }
        let text = format!("{name}{{{}}}", values.join(", "));
        Ok(Value::primary(text, Type::Struct(name)))
    }
}

/// The two values of an `if` whose blocks each hold one expression.
pub(super) fn arms(choice: &syn::ExprIf) -> Option<(&Expr, &Expr)> {
    fn only(block: &syn::Block) -> Option<&Expr> {
        match block.stmts.as_slice() {
            [syn::Stmt::Expr(expr, None)] => Some(expr),
            _ => None,
        }
    }
    let no = match &*choice.else_branch.as_ref()?.1 {
        Expr::Block(block) => only(&block.block)?,
        chained => chained,
    };
    Some((only(&choice.then_branch)?, no))
}

pub(super) fn plain_name(path: &syn::Path) -> syn::Result<String> {
    match path.get_ident() {
        Some(ident) => Ok(ident.to_string()),
        None => Err(outside_subset(path, "a path")),
    }
}

/// Returns `None` for a compound assignment.
fn precedence(operator: BinOp) -> Option<Precedence> {
    use BinOp::*;
    Some(match operator {
        Or(_) => Precedence::Or,
        And(_) => Precedence::And,
        BitOr(_) | BitXor(_) | BitAnd(_) => Precedence::Bitwise,
        Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => Precedence::Comparison,
        Shl(_) | Shr(_) => Precedence::Shift,
        Add(_) | Sub(_) => Precedence::Sum,
        Mul(_) | Div(_) | Rem(_) => Precedence::Product,
        _ => return None,
    })
}

pub(super) fn is_assignment(operator: BinOp) -> bool {
    precedence(operator).is_none()
}

/// A bound on `a operator b`, given bounds on both, if C++ can compute it in `int`.
fn int_bound(operator: BinOp, a: u64, b: u64) -> Option<u64> {
    let bound = match operator {
        BinOp::Add(_) => a.checked_add(b)?,
        BinOp::Mul(_) => a.checked_mul(b)?,
        BinOp::Sub(_) | BinOp::Div(_) | BinOp::Rem(_) => a,
        _ => return None,
    };
    i32::try_from(bound).is_ok().then_some(bound)
}

fn literal_value(literal: &syn::Lit) -> syn::Result<Value> {
    match literal {
        syn::Lit::Bool(value) => Ok(Value::primary(value.value.to_string(), Type::Bool)),
        syn::Lit::Float(value) if value.suffix().is_empty() => {
            Ok(Value::primary(value.base10_digits().to_owned(), Type::F64))
        }
        syn::Lit::Int(value) => {
            let at_most: u64 = value.base10_parse()?;
            match value.suffix() {
                "" | "u64" if i32::try_from(at_most).is_ok() => {
                    let ty = Type::Literal { at_most };
                    Ok(Value::primary(at_most.to_string(), ty))
                }
                "" | "u64" => Ok(Value::primary(format!("{at_most}ULL"), Type::U64)),
                "u32" => Ok(Value::primary(format!("{at_most}U"), Type::U32)),
                _ => Err(outside_subset(literal, "this literal")),
            }
        }
        _ => Err(outside_subset(literal, "this literal")),
    }
}
