//! Rust values as C++ literals.

use serde::Serialize;
use serde_json::{Map, Value};

use super::prefix;
use super::printer::names;

/// The room for an initialiser that is indented within a line of 120 columns.
const WIDTH: usize = 100;

/// `text` as a string literal. It never goes in a comment, where `*/` or a line break would end it.
pub(super) fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            // `??` may start a trigraph.
            '?' if literal.ends_with('?') => literal.push_str("\\?"),
            '"' | '\\' => literal.extend(['\\', c]),
            ' '..='~' => literal.push(c),
            _ if c.is_alphanumeric() => literal.push(c),
            // Octal escapes end after three digits; hexadecimal ones would swallow what follows.
            _ => literal.extend(c.to_string().bytes().map(|byte| format!("\\{byte:03o}"))),
        }
    }
    prefix::guarded(&literal) + "\""
}

/// A struct of the rules as a designated initialiser whose brace stands in column `indent`.
/// Where lines break depends on the struct's fields alone, so a changed number changes one line.
pub(super) fn initialiser(value: &impl Serialize, indent: usize) -> serde_json::Result<String> {
    Ok(match serde_json::to_value(value)? {
        Value::Object(fields) => designated(&fields, indent + 1, true),
        other => positional(&other),
    })
}

/// The width that a field is taken to have, in place of its real one.
fn nominal_width(name: &str, value: &Value) -> usize {
    const NUMBER: usize = 4;
    let numbers = value.as_object().map_or(1, Map::len);
    name.len() + " . = ,".len() + numbers * NUMBER
}

fn designated(fields: &Map<String, Value>, indent: usize, is_outermost: bool) -> String {
    let mut text = String::from("{");
    let mut used = 0;
    for (name, value) in fields {
        let name = names::variable(name);
        let (value, width) = match value {
            Value::Object(inner) if is_outermost => (designated(inner, indent + 4, false), WIDTH),
            // Structs that lie deeper are short and alike, so their fields go unnamed.
            _ => (positional(value), nominal_width(&name, value)),
        };
        if used > 0 && used + width > WIDTH {
            text.push_str(&format!(",\n{:indent$}", ""));
            used = 0;
        } else if used > 0 {
            text.push_str(", ");
        }
        text.push_str(&format!(".{name} = {value}"));
        used += width;
    }
    text + "}"
}

/// The same on one line, with no names.
pub(super) fn compact(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(positional(&serde_json::to_value(value)?))
}

fn positional(value: &Value) -> String {
    let items: Vec<String> = match value {
        Value::Object(fields) => fields.values().map(positional).collect(),
        Value::Array(items) => items.iter().map(positional).collect(),
        scalar => return scalar.to_string(),
    };
    format!("{{{}}}", items.join(", "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_string_holds_any_text() {
        assert_eq!(string(r#"*/ "x" \"#), r#""*/ \"x\" \\""#);
        assert_eq!(string("a\n1??/"), r#""a\0121?\?/""#);
        assert_eq!(string("注意力\u{202e}"), r#""注意力\342\200\256""#);
    }

    #[test]
    fn an_initialiser_gives_each_inner_struct_its_own_line() {
        let value = json!({"layout": {"m": 1, "axis0": {"count": 2, "stride": 3}}, "base_m": 4, "on": true});
        assert_eq!(
            initialiser(&value, 2).unwrap(),
            "{.layout = {.m = 1, .axis0 = {2, 3}},\n   .baseM = 4, .on = true}"
        );
    }
}
