//! The further edits that `--builtins` needs, at the markers of `include/device/qualifiers.h`.
//!
//! - Code for the vector registers, and inline assembly, become a stop. Neither is modelled, and the
//!   first is most of a library's text.
//! - An array in an on-chip memory becomes a reference to its place, as C++ has no such variable.

use super::{Edit, Tokens, is_word};

const VECTOR_MARKER: &[u8] = b"__cubesmith_vector_code__";
const ON_CHIP_MARKER: &[u8] = b"__cubesmith_on_chip__";
const STOP_VECTOR_CODE: &[u8] =
    br#"::cubesmith_record::Unsupported("the vector-register code of `%s`", __func__);"#;
const STOP_ASSEMBLY: &[u8] = br#"::cubesmith_record::Unsupported("inline assembly")"#;

impl Tokens<'_> {
    pub(super) fn device_edits(&self, index: usize) -> Vec<Edit> {
        let without_marker = || self.blank(index..index + 1);
        match self.get(index) {
            VECTOR_MARKER => without_marker().into_iter().chain(self.vector_code(index)).collect(),
            ON_CHIP_MARKER => self.array(index).unwrap_or_else(without_marker),
            b"asm" | b"__asm" | b"__asm__" => self.assembly(index).unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    fn begins_statement(&self, index: usize) -> bool {
        index == 0 || matches!(self.get(index - 1), b";" | b"{" | b"}")
    }

    /// A function keeps its body if its type or a constant depends on that, or if it has initialisers.
    fn vector_code(&self, marker: usize) -> Option<Edit> {
        let start = (0..=marker).rev().find(|&index| self.begins_statement(index))?;
        let open = self.find(marker, |token| token == b"{" || token == b";")?;
        let name = (marker..open).find(|&index| self.get(index) == b"(").unwrap_or(marker);
        let is_deduced = (marker..name).any(|index| self.get(index) == b"auto");
        let is_constant = (start..name).any(|index| self.get(index) == b"constexpr");
        let has_initialisers =
            (name..open).any(|at| self.get(at) == b")" && self.get(at + 1) == b":");
        let is_kept = name > marker && (is_deduced || is_constant || has_initialisers);
        self.replace_block(open, STOP_VECTOR_CODE).filter(|_| !is_kept)
    }

    /// An empty instruction is a barrier to the compiler, and after a declaration `asm` names a symbol.
    fn assembly(&self, keyword: usize) -> Option<Vec<Edit>> {
        let is_volatile = matches!(self.get(keyword + 1), b"volatile" | b"__volatile__");
        let open = keyword + 1 + usize::from(is_volatile);
        let close = self.closing_parenthesis(open)?;
        if self.get(open + 1) == b"\"\"" || !(is_volatile || self.begins_statement(keyword)) {
            return None;
        }
        let mut edits = self.blank(keyword + 1..close + 1);
        edits.push((self.spans[keyword].clone(), STOP_ASSEMBLY.to_vec()));
        Some(edits)
    }

    /// After the marker come `__attribute__((address_space(N)))`, a type, a name and its sizes.
    fn array(&self, marker: usize) -> Option<Vec<Edit>> {
        let has_storage = matches!(self.get(marker.checked_sub(1)?), b"static" | b"extern");
        let start = marker - usize::from(has_storage);
        if !self.begins_statement(start) {
            return None;
        }
        let first_of_type = self.closing_parenthesis(marker + 2)? + 1;
        let ends_name =
            |&index: &usize| matches!(self.get(index), b"[" | b";" | b"=" | b"(" | b"*" | b"&");
        let bracket = (first_of_type..self.spans.len()).find(ends_name)?;
        let end = self.find(bracket, |token| token == b";" || token == b"=")?;
        let name = self.get(bracket - 1);
        let has_sizes = self.get(bracket) == b"[" && self.get(end - 1) == b"]";
        if !has_sizes || self.get(end) != b";" || !is_word(name[0]) {
            return None;
        }
        let head = [b"static auto& ", name, b" = ::cubesmith_record::PlaceArray<"].concat();
        let space = self.spell(marker + 5..first_of_type - 2);
        let mut edits = [self.blank(start..marker), self.blank(bracket - 1..bracket)].concat();
        edits.push((self.spans[marker].clone(), head));
        edits.push((self.spans[end].clone(), [b">", &space[..], b";"].concat()));
        Some(edits)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::rewritten_for;

    const IN_L1: &str = "__cubesmith_on_chip__ __attribute__((address_space(2)))";

    fn rewritten(text: &str) -> String {
        rewritten_for(text, true)
    }

    #[test]
    fn vector_code_becomes_a_stop() {
        let stop = r#"Unsupported("the vector-register code of `%s`", __func__);"#;
        assert_eq!(
            rewritten(
                "; __cubesmith_vector_code__ void f(T t = {}) { a;\n#pragma unroll\n{ b; } } c;"
            ),
            format!("; void f(T t = {{}}) {{{stop}\n\n}} c;"),
        );
        assert_eq!(rewritten("{ __cubesmith_vector_code__ { a; } }"), format!("{{ {{{stop}}} }}"));
        for kept in ["auto f() { a; }", "constexpr int f() { a; }", "T() : x{1} {}", "void f(); {}"]
        {
            assert_eq!(
                rewritten(&format!("; __cubesmith_vector_code__ {kept}")),
                format!("; {kept}")
            );
        }
    }

    #[test]
    fn only_an_instruction_in_assembly_becomes_a_stop() {
        assert_eq!(
            rewritten(r#"{ asm volatile("MOV %0" : "+l"(x)); }"#),
            r#"{ Unsupported("inline assembly") ; }"#
        );
        let kept = r#"int f() __asm__("g"); { asm volatile("" ::: "memory"); }"#;
        assert_eq!(rewritten(kept), kept);
    }

    #[test]
    fn only_an_array_is_placed() {
        assert_eq!(
            rewritten(&format!("{{ {IN_L1} A<B, 2> x[f(2)][3]; }}")),
            "{ static auto& x = PlaceArray< __attribute__((address_space(2))) A<B, 2> [f(2)][3]>(2); }",
        );
        for kept in ["; @ T* x[2];", "; @ T* x = y[2];", "f( @ T x[2]);", "; @ T f(int x[2]);"] {
            let expected = kept.replace('@', "__attribute__((address_space(2)))");
            assert_eq!(rewritten(&kept.replace('@', IN_L1)), expected);
        }
    }
}
