//! Call stacks, resolved to source lines only when someone asks.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// Names one call stack in [`Sites`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(pub u32);

/// One level of a call stack.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Frame {
    /// Relative to the bundle, or as the user named the kernel's file.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Whether this is in a library that the first frame calls, and so is none of its callers.
    pub(crate) is_called: bool,
}

impl Frame {
    pub(crate) fn new(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line, is_called: false }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

type Resolver = Box<dyn Fn(SiteId) -> Vec<Frame> + Send + Sync>;

/// The call stacks of a schedule, and the source text that they point into.
///
/// Two sites may resolve to the same frames: a line can hold two calls, and a template two
/// instances. Compare [`Sites::frames`] to merge them.
#[derive(Default)]
pub struct Sites {
    stacks: Vec<OnceLock<Vec<Frame>>>,
    resolver: Option<Resolver>,
    sources: Arc<BTreeMap<String, String>>,
}

impl Sites {
    /// Stacks whose frames are known, without source text.
    pub(crate) fn resolved(stacks: Vec<Vec<Frame>>) -> Self {
        Self { stacks: stacks.into_iter().map(OnceLock::from).collect(), ..Self::default() }
    }

    /// `count` stacks, each given by `resolver` on first use.
    pub(crate) fn lazy(
        count: usize,
        resolver: Resolver,
        sources: Arc<BTreeMap<String, String>>,
    ) -> Self {
        Self { stacks: vec![OnceLock::new(); count], resolver: Some(resolver), sources }
    }

    /// The stack, innermost call first, without the recording headers' own frames. Under
    /// `--builtins` it starts at the user's line, and the libraries' frames come last.
    /// Empty if unknown. The first call on a recorded schedule reads debug information.
    pub fn frames(&self, site: SiteId) -> &[Frame] {
        let resolve = || self.resolver.as_ref().map_or_else(Vec::new, |f| f(site));
        let stack = self.stacks.get(site.0 as usize);
        stack.map_or(&[], |stack| stack.get_or_init(resolve))
    }

    /// The text of a [`Frame::file`] as it was compiled. A replayed listing has none.
    pub fn source(&self, file: &str) -> Option<&str> {
        self.sources.get(file).map(String::as_str)
    }
}

impl fmt::Debug for Sites {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sites({})", self.stacks.len())
    }
}
