//! `generate --check`: how a folder differs from its bundle, and the commands that mend it.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::args::Format;
use super::output;
use crate::bundle::{self, BundlePath, ChangedSetting, Contents, Discrepancy, State};
use crate::text::table::Table;
use crate::text::{patch, printable};

#[derive(Serialize)]
pub(super) struct Check {
    files: Vec<CheckedFile>,
    #[serde(skip_serializing_if = "String::is_empty")]
    patch: String,
    /// Makes the folder what this run's flags give.
    #[serde(skip_serializing_if = "String::is_empty")]
    command: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    settings: Vec<ChangedSetting>,
    /// Checks the folder with the flags that it was generated with.
    #[serde(skip_serializing_if = "String::is_empty")]
    check_command: String,
}

#[derive(Serialize)]
struct CheckedFile {
    path: BundlePath,
    state: State,
}

impl Check {
    pub fn of(out: &Path, contents: &Contents) -> Result<Self> {
        ensure!(out.is_dir() || !out.exists(), "{} is not a folder", out.display());
        let (discrepancies, strays) =
            (bundle::survey(out, contents)?, bundle::unlisted(out, contents)?);
        let listed = discrepancies.iter().map(|it| (&it.path, it.state));
        let files = listed.chain(strays.iter().map(|path| (path, State::Orphaned)));
        let patch = |it: &Discrepancy| {
            patch::unified(it.path.as_str(), it.found.as_deref(), it.wanted.map(str::as_bytes))
        };
        let settings =
            if discrepancies.is_empty() { Vec::new() } else { contents.changed_settings(out) };
        Ok(Self {
            files: files.map(|(path, state)| CheckedFile { path: path.clone(), state }).collect(),
            // Where there is no folder at all, a diff would only repeat the whole bundle.
            patch: discrepancies.iter().filter(|_| out.exists()).map(patch).collect(),
            command: mending_command(out, &discrepancies, &strays),
            // No flag brings back what a chip file held.
            check_command: if settings.is_empty() || settings.iter().any(|it| it.bundle == it.given)
            {
                String::new()
            } else {
                command_with(&settings)
            },
            settings,
        })
    }

    pub fn is_current(&self) -> bool {
        self.files.is_empty()
    }

    pub fn print(&self, out: &Path, format: Format) -> Result<()> {
        let mut table = Table::new(["path", "state"]);
        self.files
            .iter()
            .for_each(|file| table.push([file.path.to_string(), file.state.to_string()]));
        if format != Format::Table {
            self.differing_flags(out).inspect(|sentence| output::warn(sentence));
        }
        match format {
            Format::Json => output::json(self),
            Format::Csv => output::print(&table.to_csv()),
            Format::Table if self.is_current() => Ok(()),
            Format::Table => output::print(&format!(
                "{}\n{}\n{}\n",
                self.patch,
                table.to_text(),
                self.advice(out)
            )),
        }
    }

    fn differing_flags(&self, out: &Path) -> Option<String> {
        let side = |at: usize| {
            Vec::from_iter(self.settings.iter().map(|it| it.sides()[at].clone())).join(" and ")
        };
        let sentence = format!(
            "{} was generated with {}, and this run has {}",
            out.display(),
            side(0),
            side(1)
        );
        (!self.settings.is_empty()).then(|| printable(&sentence).into_owned())
    }

    fn advice(&self, out: &Path) -> String {
        let Self { command, check_command, .. } = self;
        match self.differing_flags(out) {
            None => format!("{} is not current. To mend it, run:\n  {command}", out.display()),
            Some(sentence) if check_command.is_empty() => {
                format!("{sentence}.\nTo change it to this run's, run:\n  {command}")
            }
            Some(sentence) => format!(
                "{sentence}.\nTo check it with its own settings, run:\n  {check_command}\n\
                 To change it to this run's, run:\n  {command}"
            ),
        }
    }
}

/// This run's command line.
fn words() -> impl Iterator<Item = String> {
    let arguments = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
    std::iter::once("cubesmith".to_owned()).chain(arguments)
}

fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).expect("an argument holds no NUL")
}

/// This command with the bundle's settings in place of its own.
fn command_with(settings: &[ChangedSetting]) -> String {
    let (mut given, mut kept) = (words(), Vec::new());
    while let Some(word) = given.next() {
        let (flag, has_value) = word.split_once('=').map_or((&*word, false), |it| (it.0, true));
        match settings.iter().find_map(|it| it.given.as_ref().filter(|_| it.flag == flag)) {
            Some(value) if !has_value && !value.is_empty() => drop(given.next()),
            Some(_) => {}
            None => kept.push(word),
        }
    }
    let flags = settings
        .iter()
        .filter_map(|it| Some([it.flag.clone(), printable(it.bundle.as_ref()?).into_owned()]));
    let end = kept.iter().position(|word| word == "--").unwrap_or(kept.len());
    kept.splice(end..end, flags.flatten().filter(|word| !word.is_empty()));
    quoted(&kept)
}

/// This command without `--check`, after the removal of what `generate` will not touch.
fn mending_command(out: &Path, discrepancies: &[Discrepancy], strays: &[BundlePath]) -> String {
    let mut commands: Vec<Vec<String>> = Vec::new();
    if !strays.is_empty() {
        let paths = strays.iter().map(|path| path.under(out).display().to_string());
        commands.push(["rm", "--"].map(String::from).into_iter().chain(paths).collect());
    }
    if !discrepancies.is_empty() {
        let forced = discrepancies.iter().any(|it| it.state.holds_users_work());
        let words = words().filter_map(|word| match word.as_str() {
            "--check" => forced.then(|| "--force".to_owned()),
            _ => Some(word),
        });
        commands.push(words.collect());
    }
    Vec::from_iter(commands.iter().map(|words| quoted(words))).join(" && ")
}
