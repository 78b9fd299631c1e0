//! What the C++ and the Rust side of a bundle must agree on: status codes and struct layouts.

use strum::EnumMessage;

use super::printer::{Rules, Type, names};

/// The C API's return values. Programs are compiled against the numbers, so they never change.
#[derive(Debug, Clone, Copy, EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum Status {
    #[strum(message = "success")]
    Ok = 0,
    #[strum(message = "a pointer that is needed is null")]
    NullPointer = 1,
    #[strum(message = "a size, batch, type, flag or layout is not valid")]
    InvalidProblem = 2,
    #[strum(message = "a size is 2^31 or more, or a tensor is 1 TiB or more")]
    TooLarge = 3,
    #[strum(message = "the bundle has no kernel for these types, transposes and bias")]
    NoKernel = 4,
    #[strum(message = "the catalog has no case with this index")]
    NoSuchCase = 5,
    #[strum(message = "the tiling buffer is not the size of this bundle's tiling data")]
    WrongTilingSize = 6,
    #[strum(message = "a struct's size is not set, or a field that only one side knows is not 0")]
    WrongStructSize = 7,
    #[strum(message = "the case has a form that only the _ex functions can describe")]
    NeedsEx = 8,
    #[strum(message = "an address is not a multiple of the size of its tensor's elements")]
    Misaligned = 9,
    #[strum(message = "the plan needs more cores at once than the device or the stream has")]
    TooFewCores = 10,
    #[strum(message = "the runtime refused the call; aclrtGetLastError gives its code")]
    RuntimeError = 11,
}

impl Status {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn code(self) -> i32 {
        self as i32
    }

    pub fn text(self) -> &'static str {
        self.get_message().unwrap_or_default()
    }
}

/// A struct as C lays it out.
#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub name: String,
    pub bytes: usize,
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub name: String,
    pub cpp_name: String,
    pub rust_type: String,
    pub offset: usize,
}

/// The layouts of the struct `root` and of those in it, inner ones first. Every number in the
/// tiling data is a `u64`; if one were not, the emitted assertions would fail to compile.
pub(super) fn layouts(rules: &Rules, root: &str) -> Vec<Layout> {
    let mut layouts = Vec::new();
    size_of_type(rules, &Type::Struct(root.to_owned()), &mut layouts);
    layouts
}

fn rust_type(ty: &Type) -> String {
    match ty {
        Type::Struct(name) => name.clone(),
        Type::Array { element, len } => format!("[{}; {len}]", rust_type(element)),
        _ => "u64".to_owned(),
    }
}

fn size_of_type(rules: &Rules, ty: &Type, layouts: &mut Vec<Layout>) -> usize {
    let name = match ty {
        Type::Struct(name) => name,
        Type::Array { element, len } => return len * size_of_type(rules, element, layouts),
        _ => return size_of::<u64>(),
    };
    if let Some(known) = layouts.iter().find(|layout| layout.name == *name) {
        return known.bytes;
    }
    let (mut bytes, mut fields) = (0, Vec::new());
    for (name, ty) in rules.fields(name) {
        let cpp_name = names::variable(name);
        fields.push(Field {
            name: name.clone(),
            cpp_name,
            rust_type: rust_type(ty),
            offset: bytes,
        });
        bytes += size_of_type(rules, ty, layouts);
    }
    layouts.push(Layout { name: name.clone(), bytes, fields });
    bytes
}
