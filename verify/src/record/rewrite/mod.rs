//! The edits that make preprocessed AscendC into C++. None moves a token to another line.
//!
//! - `kernel<<<blocks, …>>>(arguments)` becomes a call that runs the kernel on every core. In a
//!   bundle it can note the launch instead, so that the C API's calls can be compared.
//! - A qualifier such as `__mix__(1, 2)` or `__schedmode__(1)`, which the headers have turned into a
//!   marker, becomes a first statement of its function.
//! - `main` loses its body, which is never run and may call anything of the vendor's runtime.
//! - `if constexpr` on `g_coreType` becomes `if`, as one build serves both kinds of core.
//! - `GetValue` among the arguments of `printf` reads nothing, so that printing is not `unsupported`.

mod device;
mod sides;

use std::collections::BTreeSet;
use std::ops::Range;

const CORES_MARKER: &[u8] = b"__cubesmith_cores__";
const SCHEDULE_MARKER: &[u8] = b"__cubesmith_schedule__";
const CORE_TYPE: &[u8] = b"CubesmithCoreType";

/// Preprocessed text, ready to compile.
pub(super) struct Rewritten {
    pub text: Vec<u8>,
    /// The files that it came from, as the compiler names them, without the system's.
    pub files: BTreeSet<String>,
}

/// A launch that cannot be read is left as it is, for the compiler to refuse at its line.
pub(super) fn rewrite(text: &[u8], in_bundle: bool, builtins: bool) -> Rewritten {
    let (spans, files) = scan(text);
    let tokens = Tokens { text, spans };
    let mut edits = if builtins { tokens.side_edits() } else { Vec::new() };
    for index in 0..tokens.spans.len() {
        match tokens.get(index) {
            b"<<<" => edits.extend(tokens.launch(index, in_bundle).into_iter().flatten()),
            CORES_MARKER => edits.extend(tokens.qualifier(index, b"Cores").into_iter().flatten()),
            SCHEDULE_MARKER => {
                edits.extend(tokens.qualifier(index, b"Schedule").into_iter().flatten())
            }
            b"constexpr" if tokens.enclosed(index + 1, CORE_TYPE).next().is_some() => {
                edits.extend(tokens.blank(index..index + 1));
            }
            b"main" => edits.extend(tokens.body_of_main(index)),
            b"printf" | b"PRINTF" if !builtins => edits.extend(tokens.printed_values(index + 1)),
            _ if builtins => edits.extend(tokens.device_edits(index)),
            _ => {}
        }
    }
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut output, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        if span.start >= copied {
            output.extend([&text[copied..span.start], &replacement].concat());
            copied = span.end;
        }
    }
    output.extend(&text[copied..]);
    Rewritten { text: output, files }
}

type Edit = (Range<usize>, Vec<u8>);

struct Tokens<'a> {
    text: &'a [u8],
    spans: Vec<Range<usize>>,
}

impl Tokens<'_> {
    fn get(&self, index: usize) -> &[u8] {
        self.spans.get(index).map_or(&[], |span| &self.text[span.clone()])
    }

    /// The first token from `start` on that is outside all parentheses and is `wanted`.
    fn find(&self, start: usize, wanted: impl Fn(&[u8]) -> bool) -> Option<usize> {
        let mut depth = 0;
        (start..self.spans.len()).find(|&index| {
            let token = self.get(index);
            depth += i32::from(token == b"(") - i32::from(token == b")");
            depth == 0 && wanted(token)
        })
    }

    fn closing_parenthesis(&self, open: usize) -> Option<usize> {
        (self.get(open) == b"(").then(|| self.find(open, |token| token == b")"))?
    }

    /// Where `wanted` stands between the parentheses that begin at `open`, if any do.
    fn enclosed(&self, open: usize, wanted: &[u8]) -> impl Iterator<Item = usize> {
        let close = self.closing_parenthesis(open).unwrap_or(open);
        (open..close).filter(move |&index| self.get(index) == wanted)
    }

    fn body_of_main(&self, name: usize) -> Option<Edit> {
        let open = self.closing_parenthesis(name + 1)? + 1;
        let returns_int = matches!(self.get(name.checked_sub(1)?), b"int" | b"int32_t");
        returns_int.then(|| self.replace_block(open, b""))?
    }

    /// Puts `text` between the braces that begin at `open`, if any do.
    fn replace_block(&self, open: usize, text: &[u8]) -> Option<Edit> {
        if self.get(open) != b"{" {
            return None;
        }
        let mut depth = 0;
        let close = (open..self.spans.len()).find(|&index| {
            depth += i32::from(self.get(index) == b"{") - i32::from(self.get(index) == b"}");
            depth == 0
        })?;
        // One edit, which outranks those inside it. Line breaks and line markers stay.
        let body = self.spans[open].end..self.spans[close].start;
        let lines = self.text[body.clone()].split(|&byte| byte == b'\n');
        let kept: Vec<&[u8]> =
            lines.map(|line| if line.starts_with(b"# ") { line } else { b"" }).collect();
        Some((body, [text, &kept.join(&b'\n')].concat()))
    }

    fn printed_values(&self, open: usize) -> impl Iterator<Item = Edit> {
        let members = self.enclosed(open, b"GetValue").filter(|&index| self.get(index - 1) == b".");
        members.map(|index| (self.spans[index].clone(), b"CubesmithPrintedValue".to_vec()))
    }

    /// The bracket that `close`, a `>` or a `)`, closes.
    fn opening_bracket(&self, close: usize) -> Option<usize> {
        let (mut parentheses, mut angles) = (0, 0);
        (0..=close).rev().find(|&index| {
            match self.get(index) {
                b")" => parentheses += 1,
                b"(" => parentheses -= 1,
                b">" if parentheses == 0 => angles += 1,
                b"<" if parentheses == 0 => angles -= 1,
                _ => {}
            }
            parentheses == 0 && angles == 0
        })
    }

    /// Where the name that ends before `end` begins: `f`, `ns::f<T, 2>` or `(f)`.
    fn callee(&self, end: usize) -> Option<usize> {
        let mut start = end.checked_sub(1)?;
        if self.get(start) == b")" {
            return self.opening_bracket(start);
        }
        loop {
            if self.get(start) == b">" {
                start = self.opening_bracket(start)?.checked_sub(1)?;
            }
            if start < 2 || self.get(start - 1) != b"::" {
                return Some(start);
            }
            let scope = self.get(start - 2);
            let is_name = is_word(scope[0]) && ![&b"else"[..], b"do", b"return"].contains(&scope);
            if !is_name && scope != b">" {
                return Some(start - 1);
            }
            start -= 2;
        }
    }

    /// The text of `range` on one line.
    fn spell(&self, range: Range<usize>) -> Vec<u8> {
        let apart = |index: usize| index > 0 && self.spans[index - 1].end < self.spans[index].start;
        range
            .flat_map(|index| [&b" "[..usize::from(apart(index))], self.get(index)].concat())
            .collect()
    }

    /// Blanks tokens, leaving the line breaks and line markers between them.
    fn blank(&self, range: Range<usize>) -> Vec<Edit> {
        self.spans[range].iter().map(|span| (span.clone(), vec![b' '; span.len()])).collect()
    }

    fn launch(&self, open: usize, in_bundle: bool) -> Option<Vec<Edit>> {
        let start = self.callee(open).filter(|_| self.get(open - 1) != b"operator")?;
        let closes = |index: usize| {
            (index..index + 3).all(|i| self.get(i) == b">") && self.get(index + 3) == b"("
        };
        let close = (open..self.find(open, |token| token == b";")?).find(|&index| closes(index))?;
        let last = self.closing_parenthesis(close + 3)?;
        let (start, end) = (self.spans[start].start, self.spans[last].end);
        let (call, noted) = match in_bundle {
            true => {
                let arguments = self.spell(close + 3..last + 1);
                (
                    &b"NoteAndLaunch"[..],
                    [b"[&](auto note) { note", &arguments[..], b"; }, "].concat(),
                )
            }
            false => (&b"Launch"[..], Vec::new()),
        };
        let mut edits = self.blank(open..close + 3);
        edits.push((start..start, [b" ::cubesmith_record::", call, b"([&] { "].concat()));
        let (passed, shape) = (self.passed(close + 3..last + 1), self.spell(open + 1..close));
        edits.push((end..end, [b"; }, ", &noted[..], &passed, &shape, b")"].concat()));
        Some(edits)
    }

    /// A value whose type holds the size of a launch's `arguments`. A bare list in braces has no
    /// type and a lambda may not go unevaluated, so with either the size is left at 0.
    fn passed(&self, arguments: Range<usize>) -> Vec<u8> {
        let is_unsized = arguments.clone().skip(1).any(|index| {
            matches!((self.get(index - 1), self.get(index)), (b"(" | b",", b"{" | b"["))
        });
        let arguments = if is_unsized { b"()".to_vec() } else { self.spell(arguments) };
        [b"decltype(::cubesmith_record::PassedOf", &arguments[..], b"){}, "].concat()
    }

    /// `declared` ends the name of the recorder's function.
    fn qualifier(&self, marker: usize, declared: &[u8]) -> Option<Vec<Edit>> {
        let close = self.closing_parenthesis(marker + 1)?;
        let mut edits = self.blank(marker..close + 1);
        let body = self.find(close + 1, |token| token == b"{" || token == b";")?;
        if self.get(body) == b"{" {
            let (at, arguments) = (self.spans[body].end, self.spell(marker + 1..close + 1));
            edits.push((
                at..at,
                [b" ::cubesmith_record::Declare", declared, &arguments[..], b";"].concat(),
            ));
        }
        Some(edits)
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// Splits into words, literals, `<<<`, `::` and single characters. Comments are gone already.
fn scan(text: &[u8]) -> (Vec<Range<usize>>, BTreeSet<String>) {
    let (mut spans, mut files, mut at) = (Vec::new(), BTreeSet::new(), 0);
    while let Some(&first) = text.get(at) {
        let rest = &text[at..];
        let until = |stop: &dyn Fn(u8) -> bool| {
            rest.iter().position(|&byte| stop(byte)).unwrap_or(rest.len())
        };
        let length = match first {
            b'#' => until(&|byte| byte == b'\n'),
            b'"' if at > 0 && text[at - 1] == b'R' => raw_string_length(rest),
            b'"' | b'\'' => quoted_length(rest),
            // A digit separator opens no character literal.
            b'0'..=b'9' => until(&|byte| !is_word(byte) && byte != b'\''),
            _ if is_word(first) => until(&|byte| !is_word(byte)),
            _ if rest.starts_with(b"<<<") => 3,
            _ if rest.starts_with(b"::") => 2,
            _ => 1,
        };
        if first == b'#' {
            files.extend(marked_file(&rest[..length]));
        } else if !first.is_ascii_whitespace() {
            spans.push(at..at + length);
        }
        at += length;
    }
    (spans, files)
}

fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] && text[at] != b'\n' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    (at + 1).min(text.len())
}

fn raw_string_length(text: &[u8]) -> usize {
    let delimiter = text[1..].split(|&byte| byte == b'(').next().unwrap_or_default();
    let end = [b")", delimiter, b"\""].concat();
    text.windows(end.len()).position(|window| window == end).map_or(text.len(), |at| at + end.len())
}

/// The file that a marker such as `# 1 "kernel/block.h" 1` enters. A further 3 is a system header.
fn marked_file(line: &[u8]) -> Option<String> {
    let quoted = line.strip_prefix(b"# 1 \"")?.strip_suffix(b"\" 1")?;
    let (mut name, mut rest) = (Vec::new(), quoted);
    loop {
        let (byte, tail) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', tail @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), tail)
            }
            [b'\\', byte, tail @ ..] | [byte, tail @ ..] => (*byte, tail),
            [] => return Some(String::from_utf8_lossy(&name).into_owned()),
        };
        name.push(byte);
        rest = tail;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str) -> String {
        rewritten_for(text, false)
    }

    /// The result with runs of spaces closed up and the recorder's namespace left out.
    pub(super) fn rewritten_for(text: &str, builtins: bool) -> String {
        let text = String::from_utf8(rewrite(text.as_bytes(), false, builtins).text).unwrap();
        let words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
        words.join(" ").replace("::cubesmith_record::", "")
    }

    #[test]
    fn a_launch_takes_its_whole_callee() {
        for (before, callee) in [
            ("x;", "f"),
            ("if (x)", "ns::f<T, (2 > 1), A<B>>"),
            ("else", "::f"),
            ("{", "Outer<int>::f"),
            (";", "(*f)"),
        ] {
            assert_eq!(
                rewritten(&format!("{before} {callee}<<<n >> 1, 0, s>>>(a, g(b));")),
                format!(
                    "{before} Launch([&] {{ {callee} (a, g(b)); }}, \
                     decltype(PassedOf(a, g(b))){{}}, n >> 1, 0, s);"
                ),
            );
        }
    }

    #[test]
    fn lines_and_markers_stay_in_place() {
        assert_eq!(
            rewritten("f<<<v<int>,\n# 9 \"k.asc\" 3\n0>>>(a,\nb);\nnext;"),
            "Launch([&] { f \n# 9 \"k.asc\" 3\n (a,\nb); }, decltype(PassedOf(a, b)){}, v<int>, 0);\nnext;",
        );
    }

    #[test]
    fn an_argument_without_a_type_is_not_sized() {
        assert_eq!(
            rewritten("f<<<1>>>(a, {1, 2});"),
            "Launch([&] { f (a, {1, 2}); }, decltype(PassedOf()){}, 1);",
        );
    }

    #[test]
    fn what_only_looks_like_a_launch_is_kept() {
        let text = r#"s = "f<<<1>>>(a);"; r = R"x(")f<<<1>>>(a);)x"; operator<<<T>(a); g<<<1;"#;
        assert_eq!(rewritten(text), text);
        assert!(rewritten("n = 1'000; c = '\"'; f<<<1>>>();").contains("{ f (); }, "));
    }

    #[test]
    fn a_qualifier_moves_into_the_body() {
        assert_eq!(
            rewritten(
                "__cubesmith_cores__(1, 0, false) void f(); __cubesmith_cores__(1, 2, true) void f(T t = {})\n{}"
            ),
            "void f(); void f(T t = {})\n{ DeclareCores(1, 2, true);}",
        );
    }

    #[test]
    fn only_a_test_of_the_core_type_loses_its_constexpr() {
        assert_eq!(
            rewritten("if constexpr (x) {} if constexpr ((CubesmithCoreType()) == 1) {}"),
            "if constexpr (x) {} if ((CubesmithCoreType()) == 1) {}",
        );
    }

    #[test]
    fn only_a_printed_value_is_replaced() {
        assert_eq!(
            rewritten("printf(s, (t.GetValue(0))); n = t.GetValue(0);"),
            "printf(s, (t.CubesmithPrintedValue(0))); n = t.GetValue(0);",
        );
    }

    #[test]
    fn main_keeps_only_its_lines() {
        assert_eq!(
            rewritten("int main() { if (x) {\n# 7 \"k\"\nf<<<1>>>(); }\n} int g() { x; }"),
            "int main() {\n# 7 \"k\"\n\n} int g() { x; }",
        );
    }

    #[test]
    fn markers_name_the_files() {
        let text = b"# 1 \"a \\\"b\\\"\\303\\251.h\" 1\n# 1 \"/usr/x.h\" 1 3 4\n# 5 \"c.h\" 2\n";
        assert_eq!(rewrite(text, false, false).files, BTreeSet::from(["a \"b\"é.h".to_owned()]));
    }
}
