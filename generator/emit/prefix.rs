//! The name of a bundle's symbols, header, library, crate and packages.
//!
//! Templates are written for the default, so that they read as the code that users get. Another
//! prefix replaces that word in the finished files.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use heck::ToUpperCamelCase;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

const DEFAULT: &str = "cubesmith";
const LONGEST: usize = 32;
/// Splits the word where it is part of a user's text. No source file holds this character.
const GUARD: &str = "\0";

/// Names that a system's header or library, CMake, torch's operators or Python has taken.
const TAKEN: &str = include_str!("taken_prefixes.txt");

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Prefix(String);

impl Default for Prefix {
    fn default() -> Self {
        Self(DEFAULT.to_owned())
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for Prefix {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let form = Regex::new("^[a-z][a-z0-9]*(_[a-z0-9]+)*$").expect("a valid pattern");
        if !form.is_match(name) || name.len() > LONGEST {
            return Err(format!(
                "a prefix is up to {LONGEST} lower-case letters, digits and single underscores, \
                 with a letter first, such as `qwen3_mlp`"
            ));
        }
        if TAKEN.split_whitespace().any(|taken| taken == name)
            || name.starts_with("cubesmith_record")
        {
            return Err(format!(
                "`{name}` already names a header, a library, a package, a build target or a keyword"
            ));
        }
        Ok(Self(name.to_owned()))
    }
}

impl TryFrom<String> for Prefix {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

/// The word in its three spellings, or a command of the tool, which keeps its name.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?<command>`cubesmith [a-z])|(?<before>namespace |["'])?(?<word>cubesmith|CUBESMITH|Cubesmith)(?<after>::)?"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// A user's text, which [`Prefix::rename`] will leave as it is.
pub(super) fn guarded(text: &str) -> String {
    text.replace("smith", &format!("{GUARD}smith")).replace("SMITH", &format!("{GUARD}SMITH"))
}

impl Prefix {
    pub fn is_default(&self) -> bool {
        self.0 == DEFAULT
    }

    /// CANN finds an operator's kernel by turning its name back into snake case.
    pub(super) fn survives_camel_case(&self) -> bool {
        self.0.split('_').all(|word| word.starts_with(char::is_alphabetic))
    }

    pub(super) fn rename_path(&self, path: &str) -> String {
        path.replace(DEFAULT, &self.0)
    }

    /// The text of the file at `path`, under this prefix.
    pub(super) fn rename(&self, path: &str, text: &str) -> String {
        if self.is_default() {
            return text.replace(GUARD, "");
        }
        let is_cpp = [".h", ".cpp", ".asc"].iter().any(|ending| path.ends_with(ending));
        let renamed = WORD.replace_all(text, |found: &Captures| {
            let part = |name| found.name(name).map_or("", |it| it.as_str());
            let (before, after) = (part("before"), part("after"));
            let is_namespace = before == "namespace " || before.is_empty() && after == "::";
            let word = match part("word") {
                // The bare prefix could be a function's name, such as `gamma`, or a C++ keyword.
                DEFAULT if is_cpp && is_namespace => format!("{self}_impl"),
                DEFAULT => self.to_string(),
                "CUBESMITH" => self.0.to_uppercase(),
                "Cubesmith" => self.0.to_upper_camel_case(),
                _ => part("command").to_owned(),
            };
            format!("{before}{word}{after}")
        });
        renamed.replace(GUARD, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_prefix_and_the_tool_and_users_text_do_not() {
        let prefix: Prefix = "my_ops".parse().unwrap();
        let users = guarded("cubesmith_a CUBESMITH");
        for (text, renamed) in [
            ("CUBESMITH_OK == cubesmith_launch()", "MY_OPS_OK == my_ops_launch()"),
            ("namespace cubesmith::host", "namespace my_ops_impl::host"),
            ("::cubesmith::Run(\"cubesmith::mm\")", "::my_ops_impl::Run(\"my_ops::mm\")"),
            ("CubesmithMatmulEx libcubesmith.so", "MyOpsMatmulEx libmy_ops.so"),
            ("`cubesmith verify` judges `cubesmith_run`", "`cubesmith verify` judges `my_ops_run`"),
            (&users, "cubesmith_a CUBESMITH"),
        ] {
            assert_eq!(prefix.rename("a.cpp", text), renamed);
        }
    }

    #[test]
    fn a_prefix_is_a_name_in_every_language() {
        for name in [
            "", "3x", "My", "a-b", "a__b", "a_", "../a", "é", "math", "class", "all", "random",
            "a\n",
        ] {
            assert!(name.parse::<Prefix>().is_err(), "{name:?}");
        }
    }
}
