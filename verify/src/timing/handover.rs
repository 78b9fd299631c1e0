//! UnitFlag: how `Mmad` and Fixpipe hand L0C to each other 512 bytes at a time.
//!
//! Each instruction is taken to pass over its part of L0C at a steady pace, so the time at which it
//! releases a unit is linear in the unit's address. A follower then needs checking only at the two
//! ends of what it shares with its leader, and not at each of up to 512 units. Blind spot: both are
//! taken to walk L0C in the same direction, whatever `SetMMRowMajor` says.

use std::collections::VecDeque;

use super::trail::Link;

const UNIT_BYTES: f64 = 512.0;

/// A range of L0C addresses.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    /// The share of the span that lies below `address`.
    fn share_below(self, address: f64) -> f64 {
        (address - self.start) / (self.end - self.start)
    }
}

/// When an instruction passes over its span.
#[derive(Clone, Copy, Default)]
pub(super) struct Pass {
    pub start: f64,
    pub end: f64,
}

/// A pass, and the link of the leader that makes it end later than it could, if one does.
pub(super) type Followed = (Pass, Option<Link>);

struct Release {
    step: u32,
    span: Span,
    pass: Pass,
    link: Link,
}

impl Release {
    /// When everything below `address` has been released.
    fn reaches(&self, address: f64) -> f64 {
        self.pass.start + (self.pass.end - self.pass.start) * self.span.share_below(address)
    }
}

/// The releases of one pipe that the other may still have to wait for, in program order.
#[derive(Default)]
pub(super) struct Handover {
    releases: VecDeque<Release>,
    /// How many of them have run, and so have their times.
    timed: usize,
}

impl Handover {
    /// Notes at issue that instruction `step` will release `span`.
    pub fn announce(&mut self, step: u32, span: Span) {
        self.releases.push_back(Release {
            step,
            span,
            pass: Pass::default(),
            link: Link::default(),
        });
    }

    /// Gives the oldest announced release its times.
    pub fn release(&mut self, pass: Pass, link: Link) {
        let release = &mut self.releases[self.timed];
        (release.pass, release.link) = (pass, link);
        self.timed += 1;
    }

    /// The earliest pass of instruction `step`, which is ready at `ready` and needs `cycles` for
    /// `span`. `None` while an earlier instruction that releases part of the span has not run.
    pub fn follow(&mut self, step: u32, span: Span, ready: f64, cycles: f64) -> Option<Followed> {
        while self.timed > 0 && self.releases[0].pass.end <= ready {
            self.releases.pop_front();
            self.timed -= 1;
        }
        let (mut pass, mut held_by) = (Pass { start: ready, end: ready + cycles }, None);
        let earlier = self.releases.iter().take_while(|leader| leader.step < step);
        for (index, leader) in earlier.enumerate() {
            let (low, high) = (span.start.max(leader.span.start), span.end.min(leader.span.end));
            if low >= high {
                continue;
            }
            if index >= self.timed {
                return None;
            }
            let unit = UNIT_BYTES.min(high - low);
            let remaining = |address| cycles * (1.0 - span.share_below(address));
            let first = leader.reaches(low + unit);
            if low == span.start {
                pass.start = pass.start.max(first);
            }
            let last = leader.reaches(high);
            let end = (first + remaining(low)).max(last + remaining(high - unit));
            if end > pass.end {
                (pass.end, held_by) = (end, Some(leader.link));
            }
        }
        Some((pass, held_by))
    }
}
