//! Tells a kernel that is wrong from one that uses a part of AscendC that the headers leave out.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::RecordError;
use super::libraries::Libraries;
use super::symbols::tidy;
use crate::Location;
use crate::schedule::Frame;

/// The vendor's public names that the recording headers do not declare.
const NAMES: &str = include_str!("unmodelled.txt");

/// How the paths of the vendor's other headers begin.
const HEADERS: [&str; 13] = [
    "acl",
    "adv_api/",
    "basic_api/",
    "c_api/",
    "include/tensor_api/",
    "kernel_",
    "lib/",
    "op_kernel/",
    "platform/",
    "simt_api/",
    "tensor_api/",
    "tiling/",
    "utils/debug/",
];

const BRING_A_LIBRARY: &str = "--builtins brings no library; name the folders of yours with -I";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// The first error as g++ and clang++ both print it.
static FIRST_ERROR: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?m)^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)$"));
static MISSING_HEADER: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^'?([^':]+)(?:: No such file|' file not found)"));
static MISSING_NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"'(?:\w+::)*(\w+)' (?:is not a member|was not declared|has not been declared|does not name|in namespace|is not a namespace)",
        r"|(?:no \w+ named|undeclared identifier|unknown type name|no arguments to) '(\w+)'",
    ))
});
static UNDECLARED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:undeclared identifier|unknown type name) '(\w+)'"));

/// What the compiler `said`, as `Unsupported` if its first error is a name of the vendor's.
pub(super) fn explain(said: &str, cwd: &Path) -> RecordError {
    explain_by(said, cwd, |_, message| vendors_part(message))
}

/// The same under `--builtins`, where a name that a library expects is the device compiler's.
pub(super) fn explain_builtins(said: &str, cwd: &Path, libraries: &Libraries) -> RecordError {
    let first = FIRST_ERROR.captures(said);
    if first.is_some_and(|error| MISSING_HEADER.is_match(&error[3])) {
        return RecordError::Compile(format!("{said}\n{BRING_A_LIBRARY}"));
    }
    explain_by(said, cwd, |file, message| {
        let name = &UNDECLARED.captures(message)?[1];
        libraries
            .owner(file)
            .map(|_| format!("`{name}`, which the library expects of its compiler,"))
    })
}

/// `unmodelled` is given the first error's file and message.
fn explain_by(
    said: &str,
    cwd: &Path,
    unmodelled: impl Fn(&str, &str) -> Option<String>,
) -> RecordError {
    let unsupported = FIRST_ERROR.captures(said).and_then(|error| {
        let frame = Frame::new(tidy(&error[1]), error[2].parse().ok()?);
        let what = unmodelled(&error[1], &error[3])?;
        let source = std::fs::read(cwd.join(&error[1])).ok();
        let source = source.as_deref().map(String::from_utf8_lossy);
        let frames = vec![Location::of(&frame, source.as_deref())];
        Some(RecordError::Unsupported { what, frames })
    });
    unsupported.unwrap_or_else(|| RecordError::Compile(said.to_owned()))
}

fn vendors_part(message: &str) -> Option<String> {
    if let Some(header) = MISSING_HEADER.captures(message) {
        let is_vendors = HEADERS.iter().any(|start| header[1].starts_with(start));
        return is_vendors.then(|| format!("the header `{}`", &header[1]));
    }
    let found = MISSING_NAME.captures(message)?;
    let name = found.get(1).or(found.get(2))?.as_str();
    NAMES.split_whitespace().any(|known| known == name).then(|| format!("`{name}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn what(message: &str) -> Option<String> {
        match explain(
            &format!("In file included from x:\n./k.asc:7:5: error: {message}\n"),
            Path::new("."),
        ) {
            RecordError::Unsupported { what, frames } => {
                assert_eq!((&*frames[0].file, frames[0].line), ("k.asc", 7));
                Some(what)
            }
            _ => None,
        }
    }

    #[test]
    fn both_compilers_name_the_vendors_calls() {
        for message in [
            "'Sqrt' is not a member of 'AscendC'; did you mean 'sqrt'?",
            "'Sqrt' was not declared in this scope",
            "no member named 'Sqrt' in namespace 'AscendC'",
            "use of undeclared identifier 'Sqrt'",
        ] {
            assert_eq!(what(message).as_deref(), Some("`Sqrt`"), "{message}");
        }
        for message in [
            "tensor_api/tensor.h: No such file or directory",
            "'tensor_api/tensor.h' file not found",
        ] {
            assert_eq!(what(message).as_deref(), Some("the header `tensor_api/tensor.h`"));
        }
    }

    #[test]
    fn a_mistake_stays_a_compile_error() {
        assert_eq!(what("'DataCoppy' is not a member of 'AscendC'"), None);
        assert_eq!(what("mine.h: No such file or directory"), None);
        assert_eq!(what("redefinition of 'Sqrt'"), None);
    }
}
