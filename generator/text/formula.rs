//! Cells that a spreadsheet would run as formulas.

use std::borrow::Cow;

/// Whether a spreadsheet would run `text`, or take its leading apostrophes for an escape.
fn needs_escape(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// `text` as a CSV cell that no spreadsheet takes for a formula.
pub(crate) fn escape_formula(text: &str) -> Cow<'_, str> {
    if needs_escape(text) { format!("'{text}").into() } else { text.into() }
}

pub(crate) fn unescape_formula(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_escape(text)).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_a_formula_can_be_undone() {
        assert_eq!(escape_formula("=1+1"), "'=1+1");
        for text in ["=1+1", "'=1", "''@x", "'quoted'", "-a", "plain"] {
            assert_eq!(unescape_formula(&escape_formula(text)), text);
        }
    }
}
