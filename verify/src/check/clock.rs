//! Vector clocks over the pipes of all cores.
//!
//! Nearly all flags stay inside a block, so a clock holds that block's pipes itself. What it knows
//! of other blocks changes only where all blocks meet, and is shared.

use rustc_hash::FxHashMap;

use super::program::{Place, Program};
use crate::schedule::Pipe;

/// Five pipes of a cube core, and four of each of two vector cores.
const LANES: usize = 13;

/// For each pipe of a block, the steps of its core before which all its work is complete.
type Lanes = [u32; LANES];

pub(super) fn lane(member: usize, pipe: Pipe) -> usize {
    let first = [0, 5, 9][member];
    first
        + match pipe {
            Pipe::S => 0,
            Pipe::Mte2 => 1,
            Pipe::Mte1 | Pipe::V => 2,
            Pipe::M | Pipe::Mte3 => 3,
            Pipe::Fix => 4,
        }
}

/// What is known to be complete at some point in one block.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    lanes: Lanes,
    /// Index into [`Horizons`].
    horizon: u32,
}

impl Clock {
    /// Also knows that everything on `lane` up to and including `step` is complete.
    pub fn completing(mut self, lane: usize, step: u32) -> Self {
        self.lanes[lane] = self.lanes[lane].max(step + 1);
        self
    }

    /// Whether this knows all that `other` does.
    pub fn covers(&self, other: &Self, horizons: &mut Horizons) -> bool {
        self.lanes.iter().zip(&other.lanes).all(|(own, other)| own >= other)
            && horizons.join(self.horizon, other.horizon) == self.horizon
    }

    pub fn join(&mut self, other: &Self, horizons: &mut Horizons) {
        raise(&mut self.lanes, &other.lanes);
        if self.horizon != other.horizon {
            self.horizon = horizons.join(self.horizon, other.horizon);
        }
    }
}

fn raise(lanes: &mut Lanes, other: &Lanes) {
    *lanes = std::array::from_fn(|lane| lanes[lane].max(other[lane]));
}

/// Clocks over all blocks. The first knows nothing.
pub(super) struct Horizons {
    blocks: usize,
    known: Vec<Vec<Lanes>>,
    joins: FxHashMap<(u32, u32), u32>,
}

impl Horizons {
    pub fn new(blocks: usize) -> Self {
        Self { blocks, known: vec![Vec::new()], joins: FxHashMap::default() }
    }

    fn join(&mut self, one: u32, other: u32) -> u32 {
        let (older, newer) = (one.min(other), one.max(other));
        if older == 0 || older == newer {
            return newer;
        }
        *self.joins.entry((older, newer)).or_insert_with(|| {
            let mut joined = self.known[newer as usize].clone();
            joined
                .iter_mut()
                .zip(&self.known[older as usize])
                .for_each(|(to, from)| raise(to, from));
            if joined == self.known[newer as usize] {
                return newer;
            }
            self.known.push(joined);
            self.known.len() as u32 - 1
        })
    }

    /// Pools the clocks of several blocks, and returns what each block learns from that.
    pub fn pool(&mut self, clocks: impl Iterator<Item = (usize, Clock)> + Clone) -> Vec<Clock> {
        let before =
            clocks.clone().fold(0, |horizon, (_, clock)| self.join(horizon, clock.horizon));
        let mut pooled = self.known[before as usize].clone();
        pooled.resize(self.blocks, Lanes::default());
        clocks.for_each(|(block, clock)| raise(&mut pooled[block], &clock.lanes));
        let horizon = self.known.len() as u32;
        let learnt = pooled.iter().map(|&lanes| Clock { lanes, horizon }).collect();
        self.known.push(pooled);
        learnt
    }

    pub fn view<'a>(&'a self, block: usize, clock: &'a Clock) -> View<'a> {
        View { block, near: &clock.lanes, far: &self.known[clock.horizon as usize] }
    }
}

/// A clock that can be asked about any core.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    block: usize,
    near: &'a Lanes,
    far: &'a [Lanes],
}

impl View<'_> {
    /// Whether `place` is known to be complete.
    pub fn has_seen(&self, program: &Program, place: Place) -> bool {
        let (block, member) = program.seats[place.core as usize];
        let lanes = if block == self.block { Some(self.near) } else { self.far.get(block) };
        lanes.is_some_and(|lanes| lanes[lane(member, program.facts(place).pipe)] > place.step)
    }
}
