//! How a folder differs from the bundle that it should hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};
use serde::Serialize;

use super::manifest::hash;
use super::{BundlePath, Contents, Manifest};

/// What the opening comment of every generated source holds.
const NOTICE: &str = "cubesmith generate";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum State {
    Missing,
    /// As generated, from another catalog or by another release.
    Stale,
    /// As generated, and no longer part of the bundle.
    Orphaned,
    /// Generated, then changed.
    Edited,
    /// Not generated, but under a name that the bundle needs.
    Foreign,
    /// A link, folder or device stands where a file or its folder belongs.
    Obstructed,
}

impl State {
    pub fn holds_users_work(self) -> bool {
        matches!(self, Self::Edited | Self::Foreign)
    }
}

pub(crate) struct Discrepancy<'a> {
    pub path: BundlePath,
    pub state: State,
    pub found: Option<Vec<u8>>,
    /// `None` if the file should go.
    pub wanted: Option<&'a str>,
}

impl fmt::Display for Discrepancy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.state {
            State::Missing => "is missing",
            State::Stale => "is stale",
            State::Orphaned => "is orphaned: the bundle no longer has it",
            State::Edited => "was edited",
            State::Foreign => "is not a file that cubesmith can tell it wrote",
            State::Obstructed => {
                "is obstructed: it, or a folder on its way, is a link or of the wrong kind"
            }
        };
        write!(f, "{} {cause}", self.path)
    }
}

enum Found {
    Nothing,
    File(Vec<u8>),
    Obstruction,
}

/// Looks without following links, which could lead out of the bundle.
fn look(folder: &Path, path: &BundlePath) -> Result<Found> {
    let kind = |path: &Path| fs::symlink_metadata(path).ok().map(|it| it.file_type());
    if path.folders().any(|it| kind(&folder.join(it)).is_some_and(|kind| !kind.is_dir())) {
        return Ok(Found::Obstruction);
    }
    let file = path.under(folder);
    Ok(match kind(&file) {
        None => Found::Nothing,
        Some(kind) if kind.is_file() => {
            Found::File(fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?)
        }
        Some(_) => Found::Obstruction,
    })
}

/// The hash that each file had when it was generated, by the folder's own manifest.
fn generated_hashes(folder: &Path) -> Result<BTreeMap<BundlePath, String>> {
    let Found::File(bytes) = look(folder, &BundlePath::manifest())? else {
        return Ok(BTreeMap::new());
    };
    let Ok(manifest) = Manifest::parse(&bytes) else { return Ok(BTreeMap::new()) };
    let own = if manifest.is_unedited(&bytes) { hash(&bytes) } else { String::new() };
    Ok(manifest.files.into_iter().chain([(BundlePath::manifest(), own)]).collect())
}

/// Every file that must change for `folder` to hold `contents`, by path.
pub(crate) fn survey<'a>(folder: &Path, contents: &'a Contents) -> Result<Vec<Discrepancy<'a>>> {
    let generated = generated_hashes(folder)?;
    let mut discrepancies = Vec::new();
    for path in generated.keys().chain(contents.0.keys()).collect::<BTreeSet<_>>() {
        let wanted = contents.0.get(path).map(String::as_str);
        let (state, found) = match (look(folder, path)?, wanted) {
            (Found::Nothing | Found::Obstruction, None) => continue,
            (Found::File(bytes), Some(text)) if bytes == text.as_bytes() => continue,
            (Found::Nothing, Some(_)) => (State::Missing, None),
            (Found::Obstruction, Some(_)) => (State::Obstructed, None),
            (Found::File(bytes), _) => {
                let state = match generated.get(path) {
                    None => State::Foreign,
                    Some(then) if *then != hash(&bytes) => State::Edited,
                    Some(_) if wanted.is_some() => State::Stale,
                    Some(_) => State::Orphaned,
                };
                (state, Some(bytes))
            }
        };
        discrepancies.push(Discrepancy { path: path.clone(), state, found, wanted });
    }
    Ok(discrepancies)
}

/// Files among the bundle's own that say they were generated, but that no manifest lists, as a
/// merge can leave them. `generate` keeps them, since it cannot tell whether they were edited.
pub(crate) fn unlisted(folder: &Path, contents: &Contents) -> Result<Vec<BundlePath>> {
    let generated = generated_hashes(folder)?;
    let homes = contents.0.keys().filter_map(|path| path.folders().next());
    let mut strays = Vec::new();
    for home in homes.collect::<BTreeSet<_>>() {
        let Ok(entries) = fs::read_dir(folder.join(home)) else { continue };
        for entry in entries {
            let name = entry?.file_name();
            let extension = Path::new(&name).extension().and_then(|it| it.to_str());
            if matches!(extension, Some("asc" | "cpp" | "h"))
                && let Ok(path) = BundlePath::try_from(format!("{home}/{}", name.display()))
                && !contents.0.contains_key(&path)
                && !generated.contains_key(&path)
                && let Found::File(bytes) = look(folder, &path)?
                && String::from_utf8_lossy(&bytes).lines().take(3).any(|it| it.contains(NOTICE))
            {
                strays.push(path);
            }
        }
    }
    strays.sort();
    Ok(strays)
}
