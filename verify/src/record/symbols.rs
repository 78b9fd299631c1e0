//! Turns the return addresses of a recording into source lines.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use addr2line::Loader;

use super::libraries::Libraries;
use crate::Location;
use crate::schedule::{CoreKind, Frame, SiteId, Sites, UnitFiles};

/// A linked recording program, with the text that it was compiled from.
pub(super) struct Executable {
    pub path: PathBuf,
    pub units: Arc<[UnitFiles]>,
    /// The one kind of core that it was built for, unless it serves both.
    pub only: Option<CoreKind>,
    /// Present if it was built with `--builtins`.
    pub libraries: Option<Libraries>,
    /// The folder of the recording headers, whose frames are left out.
    own_headers: PathBuf,
    /// Each source as the compiler names it, longest first, and as findings do.
    names: Vec<(PathBuf, String)>,
    sources: Arc<BTreeMap<String, String>>,
    debug_info: OnceLock<Option<Mutex<Loader>>>,
}

impl Executable {
    pub fn new(
        path: PathBuf,
        own_headers: PathBuf,
        sources: BTreeMap<String, String>,
        units: Arc<[UnitFiles]>,
    ) -> Self {
        let without_dots = |name: &str| {
            Path::new(name).components().filter(|part| *part != Component::CurDir).collect()
        };
        let mut names: Vec<(PathBuf, String)> =
            sources.keys().map(|name| (without_dots(name), tidy(name))).collect();
        names.sort_by_key(|(path, _)| std::cmp::Reverse(path.components().count()));
        let sources =
            Arc::new(sources.into_iter().map(|(name, text)| (tidy(&name), text)).collect());
        let debug_info = OnceLock::new();
        Self { path, units, only: None, libraries: None, own_headers, names, sources, debug_info }
    }

    /// The stacks of each executable in turn.
    pub fn sites(parts: Vec<(Arc<Self>, Vec<Vec<u64>>)>) -> Sites {
        let sources = match &parts[..] {
            [(only, _)] => Arc::clone(&only.sources),
            _ => Arc::new(parts.iter().flat_map(|part| (*part.0.sources).clone()).collect()),
        };
        let count = parts.iter().map(|part| part.1.len()).sum();
        let resolve = move |site: SiteId| {
            let mut index = site.0 as usize;
            for (executable, stacks) in &parts {
                match stacks.get(index) {
                    Some(stack) => return executable.users_frames(stack),
                    None => index -= stacks.len(),
                }
            }
            Vec::new()
        };
        Sites::lazy(count, Box::new(resolve), sources)
    }

    pub fn locations(&self, stack: &[u64]) -> Vec<Location> {
        self.located(&self.users_frames(stack))
    }

    fn users_frames(&self, stack: &[u64]) -> Vec<Frame> {
        match &self.libraries {
            Some(libraries) => libraries.users_first(self.frames(stack)),
            None => self.frames(stack),
        }
    }

    pub fn located(&self, frames: &[Frame]) -> Vec<Location> {
        frames.iter().map(|frame| Location::of(frame, self.source(&frame.file))).collect()
    }

    pub fn source(&self, file: &str) -> Option<&str> {
        self.sources.get(file).map(String::as_str)
    }

    /// The frames that lie in the program's own sources.
    pub fn frames(&self, stack: &[u64]) -> Vec<Frame> {
        let Some(loader) =
            self.debug_info.get_or_init(|| Loader::new(&self.path).ok().map(Mutex::new))
        else {
            return Vec::new();
        };
        let loader = loader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut frames = Vec::new();
        for mut inlined in stack.iter().filter_map(|&address| loader.find_frames(address).ok()) {
            while let Ok(Some(frame)) = inlined.next() {
                frames.extend(frame.location.and_then(|at| self.frame(at.file?, at.line?)));
            }
        }
        frames
    }

    /// A cached object may have been compiled in another copy of the sources, so only the end of
    /// its paths can be trusted.
    fn frame(&self, path: &str, line: u32) -> Option<Frame> {
        let path = Some(Path::new(path)).filter(|path| !path.starts_with(&self.own_headers))?;
        let (_, file) = self.names.iter().find(|(name, _)| path.ends_with(name))?;
        Some(Frame::new(file, line))
    }
}

/// Drops `./` and `folder/../` from a path.
pub(super) fn tidy(name: &str) -> String {
    let mut path = PathBuf::new();
    for part in Path::new(name).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
            part => path.push(part),
        }
    }
    path.to_string_lossy().into_owned()
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
