//! Gathers a file and `--shape` arguments into one catalog.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::case::Case;
use super::collector::{Catalog, Collector};
use super::limit::LimitExceeded;
use super::{delimited, profile, shape, toml_cases};
use crate::plan::Pins;

pub(crate) const DEFAULT_MAX_ROWS: usize = 100_000;
const DEFAULT_MAX_BYTES: u64 = 1 << 30;

/// How to read a catalog.
#[derive(Debug, Clone)]
pub(crate) struct Reader {
    /// `KEY=VALUE` pins for every case. They outrank a row's own.
    pub pins: Vec<String>,
    /// Columns that the caller reads itself, from [`Case::extra`].
    pub extra_columns: &'static [&'static str],
    /// Whether a row of a form that cubesmith lacks is left out with a warning, and is no fault.
    pub skips_lacking_forms: bool,
    /// Whether a file's cases that differ only in M become one range.
    pub joins_sizes: bool,
    /// Whether the products of each case's backward pass follow the cases.
    pub adds_gradients: bool,
    pub max_rows: usize,
    pub max_bytes: u64,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            pins: Vec::new(),
            extra_columns: &[],
            skips_lacking_forms: false,
            joins_sizes: false,
            adds_gradients: false,
            max_rows: DEFAULT_MAX_ROWS,
            max_bytes: DEFAULT_MAX_BYTES,
        }
    }
}

impl Reader {
    /// Reads `file` (`-` is standard input), then each of `shapes`.
    pub fn read(&self, file: Option<&Path>, shapes: &[String]) -> Result<Catalog> {
        let mut collector = self.collector()?;
        if let Some(path) = file {
            let source = if is_stdin(path) { "<stdin>".into() } else { path.to_string_lossy() };
            let bytes = self.load(path).with_context(|| format!("cannot read {source}"))?;
            parse(&source, &bytes, &mut collector)?;
            if self.joins_sizes {
                collector.join_sizes();
            }
        }
        for text in shapes {
            shape::read(text, &mut collector)?;
        }
        let mut catalog = collector.finish()?;
        if self.adds_gradients {
            catalog.add_gradients(self.shared_pins()?);
        }
        Ok(catalog)
    }

    /// Gives cases that come from no file this reader's pins.
    pub fn pinned(&self, cases: Vec<Case>) -> Result<Vec<Case>> {
        let mut collector = self.collector()?;
        cases.into_iter().try_for_each(|case| collector.add_case(case))?;
        Ok(collector.finish()?.cases)
    }

    /// This reader's pins, parsed.
    pub fn shared_pins(&self) -> Result<Pins> {
        self.collector()?.shared_pins()
    }

    pub(super) fn collector(&self) -> Result<Collector> {
        let mut collector = Collector::new(&self.pins, self.extra_columns, self.max_rows)?;
        collector.skips_lacking_forms = self.skips_lacking_forms;
        Ok(collector)
    }

    fn load(&self, path: &Path) -> Result<Vec<u8>> {
        let too_large =
            LimitExceeded { what: "bytes", limit: self.max_bytes, flag: "--max-catalog-bytes" };
        let input: Box<dyn Read> = if is_stdin(path) {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            if file.metadata()?.len() > self.max_bytes {
                bail!(too_large);
            }
            Box::new(file)
        };
        let mut bytes = Vec::new();
        if input.take(self.max_bytes.saturating_add(1)).read_to_end(&mut bytes)? as u64
            > self.max_bytes
        {
            bail!(too_large);
        }
        Ok(bytes)
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) fn parse(source: &str, bytes: &[u8], collector: &mut Collector) -> Result<()> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        bail!("{source}:{line}: this is not UTF-8 text; save the file as \"CSV UTF-8\"");
    }
    // One kind of line end keeps line numbers right, whichever system wrote the file.
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    };
    if text.trim().is_empty() {
        bail!("{source} is empty");
    }
    let named_toml =
        Path::new(source).extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    if named_toml || is_toml(&text) {
        toml_cases::read(source, &text, collector)?;
    } else {
        let table = delimited::Table::find(source, &text, profile::is_header)?;
        if table.has_sizes() {
            table.read_cases(collector)?;
        } else {
            profile::read(table, collector)?;
        }
    }
    if collector.is_untouched() {
        bail!("{source} has no cases");
    }
    Ok(())
}

/// Whether the first line that says anything opens a table, as it does in a TOML catalog.
fn is_toml(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    lines
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .is_some_and(|it| it.starts_with("[["))
}
