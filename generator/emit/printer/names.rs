//! How Rust names are spelled in C++.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use syn::Ident;

/// C++ keywords that Rust allows as names.
const RESERVED: &str = "alignas alignof and asm auto bitand bitor bool case catch char class compl \
    concept constexpr decltype default delete double explicit export float friend goto inline \
    int long mutable namespace new noexcept not nullptr operator or private protected public \
    register requires short signed sizeof switch template this throw typedef typeid typename union \
    unsigned using void volatile xor";

/// A function that is named after one of `structs` would hide it, and so gets a prefix.
pub(super) fn function(rust: &str, structs: &[String]) -> String {
    let name = rust.to_upper_camel_case();
    if structs.contains(&name) { format!("Make{name}") } else { name }
}

/// The spelling of a field, parameter or local.
pub(crate) fn variable(rust: &str) -> String {
    rust.to_lower_camel_case()
}

/// The spelling of a variable at its declaration, where a reserved word is refused.
pub(super) fn declare(ident: &Ident) -> syn::Result<String> {
    let name = variable(&ident.to_string());
    if RESERVED.split(' ').any(|word| word == name) {
        let reason = format!("`{name}` is reserved in C++");
        return Err(syn::Error::new_spanned(ident, reason));
    }
    Ok(name)
}
