//! The files of two bundles, or two source files, as they are on disk.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::{Captures, Regex};

use super::model::{Change, FileDiff};
use crate::run::Subject;
use crate::text::{patch, printable};

pub(super) fn compare(
    old: &Subject,
    new: &Subject,
    with_patch: bool,
) -> Result<(Vec<FileDiff>, Option<String>)> {
    let (mut files, mut patch) = (Vec::new(), with_patch.then(String::new));
    match (old, new) {
        (Subject::Bundle(old), Subject::Bundle(new)) => {
            for path in old.paths().chain(new.paths()).collect::<BTreeSet<_>>() {
                let versions = [old.read(&path)?, new.read(&path)?];
                files.extend(compare_file(path.as_str(), versions, patch.as_mut())?);
            }
        }
        (Subject::Source(before), Subject::Source(after)) => {
            let read = |path: &Path| {
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))
            };
            let versions = [read(&before.path)?, read(&after.path)?].map(Some);
            files.extend(compare_file(&printable(&old.name()?), versions, patch.as_mut())?);
        }
        _ => ensure!(!with_patch, "no patch turns a bundle into a source file, or back"),
    }
    Ok((files, patch))
}

fn compare_file(
    path: &str,
    [before, after]: [Option<Vec<u8>>; 2],
    patch: Option<&mut String>,
) -> Result<Option<FileDiff>> {
    let (change, comments_only) = match (&before, &after) {
        (None, None) => return Ok(None),
        (None, Some(_)) => (Change::Added, false),
        (Some(_), None) => (Change::Removed, false),
        (Some(before), Some(after)) if before == after => (Change::Same, false),
        (Some(before), Some(after)) => {
            (Change::Changed, has_c_comments(path) && code(before) == code(after))
        }
    };
    if let Some(patch) = patch.filter(|_| change != Change::Same) {
        let is_text = [&before, &after].into_iter().flatten().all(|it| str::from_utf8(it).is_ok());
        ensure!(is_text, "{path} is not UTF-8, so a patch would damage it; save it as UTF-8");
        *patch += &patch::unified(path, before.as_deref(), after.as_deref());
    }
    Ok(Some(FileDiff { path: path.to_owned(), change, comments_only }))
}

fn has_c_comments(path: &str) -> bool {
    [".asc", ".cpp", ".h", ".rs"].iter().any(|extension| path.ends_with(extension))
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
