//! Bundles on disk: the manifest, and all reading and writing of a bundle's files.

mod edits;
mod manifest;
mod path;
mod replace;
mod settings;
mod survey;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cubesmith_verify::record::{BundleProgram, Program};

pub(crate) use edits::edited_files;
pub(crate) use manifest::{Manifest, Switches};
pub(crate) use path::{BundlePath, MANIFEST};
pub(crate) use settings::ChangedSetting;
pub(crate) use survey::{Discrepancy, State, survey, unlisted};

use self::replace::Written;
use crate::catalog::planned::Planned;
use crate::catalog::savings::Profile;
use crate::emit::{self, Entry, Options};
use crate::plan::Target;

/// The text of every file of a bundle, the manifest among them.
pub(crate) struct Contents(BTreeMap<BundlePath, String>);

impl Contents {
    pub fn render(
        cases: &[Planned],
        target: &Target,
        options: &Options,
        switches: Switches,
        profile: Option<&Profile>,
    ) -> Result<Self> {
        let emitted: Vec<_> = cases.iter().map(emit::Case::from).collect();
        let sources = emit::bundle(&emitted, target, options)?;
        let files = sources.files.into_iter().map(|(path, text)| Ok((path.try_into()?, text)));
        let mut files = files.collect::<Result<BTreeMap<_, _>>>()?;
        let mut manifest = Manifest::new(cases, target, options, switches, sources.entry, &files);
        manifest.profile = profile.cloned();
        files.insert(BundlePath::manifest(), manifest.to_text());
        Ok(Self(files))
    }

    pub fn paths(&self) -> impl Iterator<Item = &BundlePath> {
        self.0.keys()
    }

    pub fn file_count(&self) -> usize {
        self.0.len()
    }

    /// The flags in which the bundle in `folder`, if there is one, differs from this one.
    pub fn changed_settings(&self, folder: &Path) -> Vec<ChangedSetting> {
        let Some((old, new)) = self.manifests(folder) else { return Vec::new() };
        settings::changed(&old, &new).into_iter().chain(settings::lost_pins(&old, &new)).collect()
    }

    /// The manifest in `folder`, and this bundle's.
    fn manifests(&self, folder: &Path) -> Option<(Manifest, Manifest)> {
        let old = Bundle::open(folder).ok()?.manifest;
        Some((old, Manifest::parse(self.0[&BundlePath::manifest()].as_bytes()).ok()?))
    }

    /// Makes `folder` hold this bundle. Without `force`, refuses to touch anyone's own work.
    pub fn write(&self, folder: &Path, force: bool) -> Result<Written> {
        let changed = self.changed_settings(folder);
        let written = replace::replace(folder, |folder| {
            let discrepancies = survey(folder, self)?;
            let blocked = |it: &&Discrepancy| {
                it.state == State::Obstructed || it.state.holds_users_work() && !force
            };
            let blockers: String =
                discrepancies.iter().filter(blocked).map(|it| format!("\n  {it}")).collect();
            if !blockers.is_empty() {
                let or_force =
                    if force { "" } else { ", or pass --force to lose the files' contents" };
                bail!("nothing was changed, because of:{blockers}\nMove them away{or_force}");
            }
            Ok(discrepancies.into_iter().map(|it| (it.path, it.wanted)).collect())
        });
        let mut written = written.with_context(|| format!("cannot write {}", folder.display()))?;
        written.warnings.extend(changed.iter().map(|setting| {
            let [then, now] = setting.sides();
            format!("{} was generated with {then}, and now with {now}", folder.display())
        }));
        Ok(written)
    }
}

/// A bundle that some release wrote.
pub(crate) struct Bundle {
    pub root: PathBuf,
    pub manifest: Manifest,
}

impl Bundle {
    /// Opens a bundle by its folder, or by its manifest.
    pub fn open(path: &Path) -> Result<Self> {
        let root = match path.parent() {
            Some(parent) if path.ends_with(MANIFEST) && path.is_file() => {
                Path::new(".").join(parent)
            }
            _ => path.to_owned(),
        };
        fs::read_dir(&root)
            .with_context(|| format!("cannot open the bundle {}", root.display()))?;
        let Some(bytes) = read_within(&root, &BundlePath::manifest())? else {
            bail!("{} is not a bundle: it has no {MANIFEST}", root.display());
        };
        let manifest = Manifest::parse(&bytes)
            .with_context(|| format!("cannot read {}", root.join(MANIFEST).display()))?;
        Ok(Self { root, manifest })
    }

    /// The files that the manifest lists, and the manifest.
    pub fn paths(&self) -> impl Iterator<Item = BundlePath> {
        self.manifest.files.keys().cloned().chain([BundlePath::manifest()])
    }

    /// `None` if the file is missing.
    pub fn read(&self, path: &BundlePath) -> Result<Option<Vec<u8>>> {
        read_within(&self.root, path)
    }

    /// What to compile, once every listed file is known to lie inside the bundle.
    pub fn program(&self) -> Result<Program> {
        let Entry { header, sources, include_dirs } = &self.manifest.entry;
        let compiled = sources.iter().chain(include_dirs).chain([header]);
        for path in compiled.map(|path| BundlePath::try_from(path.clone())) {
            let path = path?;
            if locate(&self.root, &path)?.is_none() {
                bail!("{} is missing; generate the bundle again", path.under(&self.root).display());
            }
        }
        self.paths().try_for_each(|path| locate(&self.root, &path).map(drop))?;
        Ok(program(&self.root, &self.manifest.entry))
    }
}

pub(crate) fn program(root: &Path, entry: &Entry) -> Program {
    let paths = |paths: &[String]| paths.iter().map(PathBuf::from).collect();
    let (sources, include_dirs) = (paths(&entry.sources), paths(&entry.include_dirs));
    let mut program = BundleProgram::new(root.to_owned(), sources, include_dirs);
    program.prefix =
        Path::new(&entry.header).file_stem().and_then(OsStr::to_str).map(str::to_owned);
    Program::Bundle(program)
}

/// Where `path` really is, which must be inside `root`; `None` if it is missing.
fn locate(root: &Path, path: &BundlePath) -> Result<Option<PathBuf>> {
    let named = path.under(root);
    let real = match named.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        real => real.with_context(|| format!("cannot read {}", named.display()))?,
    };
    if !real.starts_with(root.canonicalize()?) {
        bail!("{} is a link that leads out of the bundle", named.display());
    }
    Ok(Some(real))
}

fn read_within(root: &Path, path: &BundlePath) -> Result<Option<Vec<u8>>> {
    let Some(real) = locate(root, path)? else { return Ok(None) };
    let context = || format!("cannot read {}", path.under(root).display());
    if !real.is_file() {
        bail!("{}: it is not a regular file", context());
    }
    fs::read(real).map(Some).with_context(context)
}
