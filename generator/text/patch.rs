//! Unified diffs that `git apply` accepts.

use std::time::Duration;

use similar::TextDiff;

/// Past this, the diff of one file is still right but no longer the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// The patch from `old` to `new`, where `None` is a file that does not exist.
pub(crate) fn unified(path: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> String {
    let name =
        |side, file: Option<_>| file.map_or("/dev/null".into(), |_| format!("{side}/{path}"));
    let mode = match (old, new) {
        (None, _) => "new file mode 100644\n",
        (_, None) => "deleted file mode 100644\n",
        _ => "",
    };
    let [old_text, new_text] =
        [old, new].map(|file| String::from_utf8_lossy(file.unwrap_or_default()));
    let diff = TextDiff::configure().timeout(SEARCH_TIME).diff_lines(&*old_text, &*new_text);
    let hunks = diff.unified_diff().header(&name("a", old), &name("b", new)).to_string();
    format!("diff --git a/{path} b/{path}\n{mode}{hunks}")
}
