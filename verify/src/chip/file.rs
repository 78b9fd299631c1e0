//! Chip files: the built-in ones, `extends`, and the form that a manifest carries.
//!
//! Every file but the 950PR's extends another, by default the 950PR's. So a file written today
//! still opens when a later release adds a constant.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::constants::{Basis, CONSTANTS, Chip, Constant, OTHER_KEYS, Role};
use super::error::ChipError;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/chips");
const BASE: &str = "950pr";
const BASES: [Basis; 3] = [Basis::Documented, Basis::Measured, Basis::Assumed];

pub(super) fn base() -> &'static Chip {
    static CHIP: LazyLock<Chip> = LazyLock::new(|| {
        let source = built_in(BASE).expect("the base chip is embedded");
        let mut chip = Chip::blank();
        let applied = source.parse().and_then(|table| source.apply(&table, &mut chip));
        applied.expect("the base chip is valid");
        chip
    });
    &CHIP
}

/// Why `line` is not TOML. Pasted text brings odd spaces, of which the parser's complaint makes no
/// sense.
pub fn toml_cause<'a>(error: &'a toml::de::Error, line: &str) -> &'a str {
    let has_odd_space = line.contains(|it: char| it.is_whitespace() && !it.is_ascii());
    if has_odd_space { "TOML takes only plain spaces" } else { error.message() }
}

pub(super) fn built_in_names() -> Vec<&'static str> {
    let stems = BUILT_IN.files().filter_map(|file| file.path().file_stem()?.to_str());
    BTreeSet::from_iter(stems).into_iter().collect()
}

fn built_in(name: &str) -> Option<Source<'static>> {
    let name = name.to_ascii_lowercase();
    let file =
        BUILT_IN.get_file(format!("{}.toml", name.strip_prefix("ascend").unwrap_or(&name)))?;
    Some(Source { label: file.path().to_str()?, text: file.contents_utf8()? })
}

pub(super) fn load_built_in(name: &str) -> Option<Chip> {
    built_in(name)?.chip(Path::new(""), &mut Vec::new()).ok()
}

pub(super) fn load(name_or_path: &Path) -> Result<Chip, ChipError> {
    resolve(name_or_path, Path::new(""), &mut Vec::new())
}

/// Loads a built-in chip, or a file relative to `folder`. `open` holds the files that extend it.
fn resolve(name: &Path, folder: &Path, open: &mut Vec<PathBuf>) -> Result<Chip, ChipError> {
    if let Some(source) = built_in(&name.to_string_lossy()) {
        return source.chip(folder, open);
    }
    let path = folder.join(name);
    let label = path.to_string_lossy();
    let Ok(canonical) = path.canonicalize() else {
        return Err(ChipError::new(format!(
            "`{label}` is neither a chip file nor a built-in chip ({})",
            built_in_names().join(", ")
        )));
    };
    if open.contains(&canonical) {
        return Err(ChipError::new(format!("`{label}` extends itself")));
    }
    open.push(canonical);
    let text = std::fs::read_to_string(&path)
        .map_err(|error| ChipError::new(error.to_string()).at(&label))?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Source { label: &label, text: &text }.chip(path.parent().unwrap_or(folder), open)
}

struct Source<'a> {
    label: &'a str,
    text: &'a str,
}

impl<'a> Source<'a> {
    fn chip(&self, folder: &Path, open: &mut Vec<PathBuf>) -> Result<Chip, ChipError> {
        let table = self.parse()?;
        let mut chip = match table.get_key_value("extends") {
            Some((key, value)) => {
                let parent = Path::new(self.string(key, value)?);
                resolve(parent, folder, open).map_err(|error| self.locate(error, key))?
            }
            None => base().clone(),
        };
        let stem = Path::new(self.label).file_stem().unwrap_or_default();
        chip.name = stem.to_string_lossy().into_owned();
        self.apply(&table, &mut chip)?;
        Ok(chip)
    }

    fn parse(&self) -> Result<DeTable<'a>, ChipError> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.line(offset) - 1).unwrap_or_default();
            let cause = toml_cause(&error, line);
            ChipError::new(format!("{cause}, in `{}`", line.trim())).at(&self.place(offset))
        })?;
        match table.into_inner() {
            table if table.is_empty() => Err(ChipError::new("the file is empty").at(self.label)),
            table => Ok(table),
        }
    }

    fn apply(&self, table: &DeTable, chip: &mut Chip) -> Result<(), ChipError> {
        let mut settings = Vec::new();
        for (key, value) in table {
            let basis = BASES.into_iter().find(|basis| basis.to_string() == **key.get_ref());
            match (key.get_ref().as_ref(), basis, value.get_ref()) {
                ("extends", ..) => {}
                ("name", ..) => chip.name = self.string(key, value)?.to_owned(),
                (_, Some(basis), DeValue::Table(group)) => {
                    settings.extend(group.iter().map(|(key, value)| (key, value, basis)));
                }
                _ => settings.push((key, value, Basis::Assumed)),
            }
        }
        settings.sort_by_key(|(key, ..)| key.span().start);
        let mut seen = BTreeSet::new();
        for (key, value, basis) in settings {
            let name = key.get_ref().as_ref();
            let set = if seen.insert(name) {
                number(name, value.get_ref()).and_then(|value| chip.set(name, value, basis))
            } else {
                Err(ChipError::new(format!("`{name}` is set twice")))
            };
            set.map_err(|error| self.locate(error, key))?;
        }
        Ok(())
    }

    fn string<'v>(
        &self,
        key: &Spanned<DeString>,
        value: &'v Spanned<DeValue>,
    ) -> Result<&'v str, ChipError> {
        value.get_ref().as_str().ok_or_else(|| {
            let message = format!("`{}` must be a string", key.get_ref());
            self.locate(ChipError::new(message), key)
        })
    }

    fn locate(&self, error: ChipError, key: &Spanned<DeString>) -> ChipError {
        error.at(&self.place(key.span().start))
    }

    fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.label, self.line(offset))
    }

    fn line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }
}

fn number(name: &str, value: &DeValue) -> Result<f64, ChipError> {
    if OTHER_KEYS.contains(&name) {
        return Err(ChipError::new(format!(
            "`{name}` is out of place: `name` and `extends` go first, then the tables \
             [documented], [measured] and [assumed]"
        )));
    }
    Constant::named(name)?;
    let number = match value {
        DeValue::Integer(text) => {
            i128::from_str_radix(text.as_str(), text.radix()).ok().map(|whole| whole as f64)
        }
        DeValue::Float(text) => text.as_str().parse().ok(),
        _ => None,
    };
    number.ok_or_else(|| {
        let found = value.type_str();
        ChipError::new(format!("`{name}` must be a number without quotes or a unit; found {found}"))
    })
}

/// A whole chip in the layout of a chip file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ChipFile {
    name: String,
    documented: BTreeMap<String, serde_json::Number>,
    measured: BTreeMap<String, serde_json::Number>,
    assumed: BTreeMap<String, serde_json::Number>,
}

impl ChipFile {
    fn group(&mut self, basis: Basis) -> &mut BTreeMap<String, serde_json::Number> {
        match basis {
            Basis::Documented => &mut self.documented,
            Basis::Measured => &mut self.measured,
            Basis::Assumed => &mut self.assumed,
        }
    }
}

impl From<Chip> for ChipFile {
    fn from(chip: Chip) -> Self {
        let mut file = Self { name: chip.name.clone(), ..Self::default() };
        for constant in CONSTANTS {
            let value = (constant.get)(&chip);
            let number = match constant.role {
                Role::Whole(_) => Some((value as u64).into()),
                Role::Timing | Role::Policy => serde_json::Number::from_f64(value),
            };
            let group = file.group(chip.bases[constant.name]);
            group.extend(number.map(|number| (constant.name.to_owned(), number)));
        }
        file
    }
}

impl TryFrom<ChipFile> for Chip {
    type Error = ChipError;

    fn try_from(mut file: ChipFile) -> Result<Self, ChipError> {
        let mut chip = base().clone();
        for basis in BASES {
            for (name, number) in file.group(basis) {
                chip.set(name, number.as_f64().unwrap_or(f64::NAN), basis)?;
            }
        }
        chip.name = file.name;
        Ok(chip)
    }
}

impl Serialize for Chip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ChipFile::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Chip {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ChipFile::deserialize(deserializer)?.try_into().map_err(serde::de::Error::custom)
    }
}
