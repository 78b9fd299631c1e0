//! The subset's types.

use super::source::outside_subset;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Unit,
    Bool,
    U32,
    U64,
    F64,
    /// Integer literals and arithmetic on them alone, which C++ does in `int`.
    Literal {
        at_most: u64,
    },
    Struct(String),
    Array {
        element: Box<Type>,
        len: usize,
    },
}

impl Type {
    /// Reads a type; `constant` gives the value of a named array length.
    pub(super) fn parse(
        ty: &syn::Type,
        constant: &impl Fn(&syn::Expr) -> Option<usize>,
    ) -> syn::Result<Self> {
        match ty {
            syn::Type::Path(path) => match path.path.get_ident().map(ToString::to_string) {
                Some(name) if name == "bool" => Ok(Self::Bool),
                Some(name) if name == "u32" => Ok(Self::U32),
                Some(name) if name == "u64" => Ok(Self::U64),
                Some(name) if name == "f64" => Ok(Self::F64),
                Some(name) if name.starts_with(char::is_uppercase) => Ok(Self::Struct(name)),
                _ => Err(outside_subset(ty, "this type")),
            },
            syn::Type::Array(array) => {
                let element = Box::new(Self::parse(&array.elem, constant)?);
                match constant(&array.len) {
                    Some(len) if !element.is_array() => Ok(Self::Array { element, len }),
                    _ => Err(outside_subset(ty, "a nested array or a computed length")),
                }
            }
            _ => Err(outside_subset(ty, "this type")),
        }
    }

    pub(super) fn is_array(&self) -> bool {
        matches!(self, Self::Array { .. })
    }

    /// The type's name in C++; for an array, its element's.
    pub(super) fn cpp(&self) -> &str {
        match self {
            Self::Unit => "void",
            Self::Bool => "bool",
            Self::U32 => "uint32_t",
            Self::U64 | Self::Literal { .. } => "uint64_t",
            Self::F64 => "double",
            Self::Struct(name) => name,
            Self::Array { element, .. } => element.cpp(),
        }
    }

    /// `uint64_t name` or `uint64_t name[4]`.
    pub(super) fn declaration(&self, name: &str) -> String {
        match self {
            Self::Array { len, .. } => format!("{} {name}[{len}]", self.cpp()),
            _ => format!("{} {name}", self.cpp()),
        }
    }

    /// The type of a variable that is initialised with a value of this type.
    pub(super) fn stored(self) -> Self {
        match self {
            Self::Literal { .. } => Self::U64,
            other => other,
        }
    }

    /// The type of a value that is either of two.
    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Literal { at_most: a }, Self::Literal { at_most: b }) => {
                Self::Literal { at_most: a.max(b) }
            }
            (Self::Literal { .. } | Self::Unit, ty) | (ty, _) => ty,
        }
    }
}
