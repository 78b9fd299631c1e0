//! The files of two bundles, as they are on disk.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};

use super::model::{Change, FileDiff};
use crate::bundle::{Bundle, BundlePath};
use crate::text::patch;

pub(super) fn compare(
    old: &Bundle,
    new: &Bundle,
    with_patch: bool,
) -> Result<(Vec<FileDiff>, Option<String>)> {
    let (mut files, mut patch) = (Vec::new(), with_patch.then(String::new));
    for path in old.paths().chain(new.paths()).collect::<BTreeSet<_>>() {
        let (before, after) = (old.read(&path)?, new.read(&path)?);
        let (change, comments_only) = match (&before, &after) {
            (None, None) => continue,
            (None, Some(_)) => (Change::Added, false),
            (Some(_), None) => (Change::Removed, false),
            (Some(before), Some(after)) if before == after => (Change::Same, false),
            (Some(before), Some(after)) => {
                (Change::Changed, has_c_comments(&path) && code(before) == code(after))
            }
        };
        if let Some(patch) = patch.as_mut().filter(|_| change != Change::Same) {
            let is_text =
                [&before, &after].into_iter().flatten().all(|it| str::from_utf8(it).is_ok());
            ensure!(is_text, "{path} is not UTF-8, so a patch would damage it; save it as UTF-8");
            *patch += &patch::unified(path.as_str(), before.as_deref(), after.as_deref());
        }
        files.push(FileDiff { path, change, comments_only });
    }
    Ok((files, patch))
}

fn has_c_comments(path: &BundlePath) -> bool {
    [".asc", ".cpp", ".h", ".rs"].iter().any(|extension| path.as_str().ends_with(extension))
}

/// The lines of a source without comments, indentation or empty lines.
fn code(source: &[u8]) -> Vec<String> {
    static LITERAL_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|//(?:\\\n|[^\n])*|/\*.*?\*/"#)
            .expect("the pattern is valid")
    });
    let source = String::from_utf8_lossy(source);
    let keep_literal = |found: &Captures| found.get(1).map_or(" ", |it| it.as_str()).to_owned();
    let stripped = LITERAL_OR_COMMENT.replace_all(&source, keep_literal);
    stripped.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_told_from_code_and_from_strings() {
        assert_eq!(code(b"// a\nf(1); /* b\n c */\n\n  g(); // d"), code(b"f(1);\ng();\n"));
        assert_ne!(code(br#"f("// a");"#), code(br#"f("// b");"#));
        assert_ne!(code(b"f(1);"), code(b"// f(1);"));
        // A backslash carries a line comment over the next line.
        assert_ne!(code(b"// a \\\nf(1);"), code(b"// a\nf(1);"));
    }
}
