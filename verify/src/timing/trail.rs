//! Why each time of a simulation is no earlier, kept so that the critical path can be walked back.
//!
//! A pipe that runs on without a pause adds nothing. Only where something else holds it up does it
//! add a [`Hop`], and every later time of that pipe links to it.

use crate::schedule::{CoreKind, Pipe};

/// Names a [`Hop`]. The default is the launch.
#[derive(Clone, Copy, Default)]
pub(super) struct Link(u32);

/// A time, and how it came about.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub time: f64,
    /// The latest hop on the way to it.
    pub link: Link,
    /// The last cycles before `time`, in which a result or a signal was only on its way.
    pub latency: f32,
}

impl Moment {
    pub fn at(time: f64, link: Link) -> Self {
        Self { time, link, latency: 0.0 }
    }

    pub fn delayed(self, cycles: f64) -> Self {
        Self { time: self.time + cycles, latency: self.latency + cycles as f32, ..self }
    }

    pub fn latest(self, other: Self) -> Self {
        if other.time > self.time { other } else { self }
    }
}

/// One pipe of any core of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Unit {
    pub kind: CoreKind,
    pub pipe: Pipe,
}

/// What held a pipe up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Via {
    /// This op waited: at a flag, a barrier, a mutex or a unit of L0C.
    Wait(u32),
    /// This op had not been issued yet.
    Issue(u32),
    /// The block before had not left the core.
    NextBlock,
}

/// The path enters `unit` at `moment`.
#[derive(Clone, Copy)]
pub(super) struct Hop {
    pub moment: Moment,
    pub unit: Unit,
    pub via: Via,
}

/// The hops of all cores.
pub(super) struct Trail(Option<Vec<Hop>>);

impl Trail {
    pub fn new(is_kept: bool) -> Self {
        Self(is_kept.then(Vec::new))
    }

    #[inline]
    pub fn hop(&mut self, moment: Moment, unit: Unit, via: Via) -> Link {
        let Some(hops) = &mut self.0 else { return Link::default() };
        hops.push(Hop { moment, unit, via });
        u32::try_from(hops.len()).map_or(moment.link, Link)
    }

    /// The hops from the launch to `end`.
    pub fn path_to(&self, end: Moment) -> Vec<Hop> {
        let named = |Link(count)| self.0.as_ref()?.get((count as usize).checked_sub(1)?).copied();
        let back = std::iter::successors(named(end.link), |hop| named(hop.moment.link));
        let mut path = Vec::from_iter(back);
        path.reverse();
        path
    }
}
