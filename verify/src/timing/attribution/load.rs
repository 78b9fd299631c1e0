//! The time that a schedule's work would take if nothing ever waited, and what that work is made of.
//!
//! That time is the load of the busiest resource: a pipe of one core, L2 or GM. Taking one kind of
//! avoidable work off all of them lowers it as far as the next busiest, and that is its gain.

use std::collections::BTreeMap;

use super::result::CauseKind;
use crate::Chip;
use crate::problem::Work;
use crate::schedule::{CoreKind, Instruction, Op, Pipe};
use crate::timing::tally::{OpTally, Outcome};
use crate::timing::trail::Unit;

/// The mean load over the busiest core's, from which cores count as sharing the work evenly.
pub(super) const EVEN_ENOUGH: f64 = 0.95;

/// What can go entirely comes before what can only shrink, and so gets the gain that both offer.
const ORDER: [CauseKind; 11] = [
    CauseKind::IdleCores,
    CauseKind::Rows,
    CauseKind::SameTile,
    CauseKind::GmRereads,
    CauseKind::Padding,
    CauseKind::Scalar,
    CauseKind::L2Rereads,
    CauseKind::L1Rereads,
    CauseKind::Vector,
    CauseKind::Stores,
    CauseKind::WriteBacks,
];

/// Cycles of work, and those of them that each cause adds.
#[derive(Clone, Default)]
struct Load {
    cycles: f64,
    avoidable: Vec<(CauseKind, f64)>,
}

impl Load {
    fn without(&self, mended: &[CauseKind]) -> f64 {
        let gone = self.avoidable.iter().filter(|part| mended.contains(&part.0));
        self.cycles - gone.map(|part| part.1.max(0.0)).sum::<f64>()
    }

    fn scaled(mut self, factor: f64) -> Self {
        self.cycles *= factor;
        self.avoidable.iter_mut().for_each(|part| part.1 *= factor);
        self
    }
}

/// One pipe over all cores.
pub(super) struct PipeLoad {
    pub unit: Unit,
    /// That of the busiest core.
    load: Load,
    /// The mean over all the chip's cores, as a share of that.
    pub balance: f64,
    /// The cores that have any, and that the chip has.
    pub cores: [u64; 2],
}

pub(super) struct Loads {
    pipes: Vec<PipeLoad>,
    /// L2 and GM.
    shared: [Load; 2],
    /// The bound's own work, below which no gain counts.
    least: f64,
    /// The bytes that cores load, and the cube's cycles, over what the problem needs.
    pub loads_of_inputs: f64,
    pub cube_overwork: f64,
}

/// The cycles that an op's rows cost beyond their bytes.
pub(super) fn row_surcharge(tally: &OpTally) -> f64 {
    tally.full_rate.map_or(0.0, |(_, cycles)| tally.cycles - tally.count * cycles)
}

pub(super) fn copied_bytes(tally: &OpTally) -> f64 {
    tally.full_rate.map_or(0.0, |(bytes, _)| tally.count * bytes as f64)
}

impl Loads {
    pub fn new(outcome: &Outcome, ops: &[Op], work: &Work, chip: &Chip, least: f64) -> Self {
        let on = |pipes: &[Pipe], part: &dyn Fn(&OpTally) -> f64| {
            let theirs = ops.iter().zip(&outcome.ops);
            let theirs = theirs.filter(|(op, _)| pipes.contains(&op.instruction.pipe()));
            theirs.map(|(_, tally)| part(tally)).sum::<f64>()
        };
        let problem = &work.problem;
        let inputs = problem.tensors().filter(|tensor| !tensor.role.is_output());
        let needed = inputs.map(|tensor| work.needed_bytes(&tensor) as f64).sum::<f64>();
        let read = on(&[Pipe::Mte2], &copied_bytes);
        let written = on(&[Pipe::Fix, Pipe::Mte3], &copied_bytes);
        let reread = (read - needed).max(0.0);
        let cube_cycles = on(&[Pipe::M], &|it| it.cycles);
        let cube_needs = work.flop() / 2.0 / chip.macs_per_cycle(problem.dtype);

        // What share of a pipe's work each cause adds.
        let shares = |pipe: Pipe| {
            let rows = on(&[pipe], &row_surcharge) / on(&[pipe], &|it| it.cycles).max(1.0);
            match pipe {
                Pipe::S => vec![(CauseKind::Scalar, 1.0)],
                Pipe::V => vec![(CauseKind::Vector, 1.0)],
                Pipe::Mte1 => vec![(CauseKind::L1Rereads, 1.0)],
                Pipe::M => vec![(CauseKind::Padding, 1.0 - cube_needs / cube_cycles)],
                Pipe::Mte2 => vec![
                    (CauseKind::Rows, rows),
                    (CauseKind::L2Rereads, (1.0 - rows) * reread / read.max(1.0)),
                ],
                Pipe::Fix | Pipe::Mte3 => {
                    vec![(CauseKind::Rows, rows), (CauseKind::Stores, 1.0 - rows)]
                }
            }
        };
        let pipes = PipeLoad::of_all(outcome, chip, shares);

        let traffic = &outcome.traffic;
        let missed = traffic.missed.iter().sum::<u64>() as f64;
        let gm_rate = chip.sustained_gm_bytes_per_cycle();
        let gm_charged = traffic.gm_cycles * gm_rate;
        let gm = Load {
            cycles: gm_charged,
            avoidable: vec![
                (CauseKind::Rows, gm_charged - missed - traffic.gm_written),
                (CauseKind::GmRereads, missed - needed),
                (CauseKind::WriteBacks, traffic.gm_written),
            ],
        }
        .scaled(1.0 / gm_rate);
        let (l2_rate, l2_charged) = (chip.l2_bytes_per_cycle(), on(&Pipe::ALL, &|it| it.l2_bytes));
        let mut l2 = Load {
            cycles: traffic.l2_cycles * l2_rate,
            avoidable: vec![
                (CauseKind::Rows, l2_charged - read - written),
                (CauseKind::SameTile, traffic.contested),
                (CauseKind::L2Rereads, reread),
                (CauseKind::Stores, written),
            ],
        }
        .scaled(1.0 / l2_rate);
        let behind_gm = traffic.l2_cycles - (l2_charged + traffic.contested) / l2_rate;
        l2.avoidable.extend(gm.clone().scaled(behind_gm / gm.cycles.max(1.0)).avoidable);
        Self {
            pipes,
            shared: [l2, gm],
            least,
            loads_of_inputs: read / needed.max(1.0),
            cube_overwork: cube_cycles / cube_needs.max(1.0),
        }
    }

    /// The cycles of the busiest resource, once these causes are gone.
    pub fn floor(&self, mended: &[CauseKind]) -> f64 {
        let is_even = mended.contains(&CauseKind::IdleCores);
        let own = |it: &PipeLoad| it.load.without(mended) * if is_even { it.balance } else { 1.0 };
        let shared = self.shared.iter().map(|load| load.without(mended));
        self.pipes.iter().map(own).chain(shared).fold(self.least, f64::max)
    }

    /// The pipe with the most work on one core.
    pub fn fullest(&self) -> Option<&PipeLoad> {
        self.fullest_of(|_| true)
    }

    /// The pipe that would never pause if nothing held it. Behind L2 or GM, that is one that copies.
    pub fn busiest(&self) -> Option<Unit> {
        let shared = self.shared[0].cycles.max(self.shared[1].cycles);
        let copies = |pipe| matches!(pipe, Pipe::Mte2 | Pipe::Fix | Pipe::Mte3);
        let own = self.fullest().filter(|it| it.load.cycles >= shared);
        own.or_else(|| self.fullest_of(copies)).map(|it| it.unit)
    }

    fn fullest_of(&self, counts: impl Fn(Pipe) -> bool) -> Option<&PipeLoad> {
        let pipes = self.pipes.iter().filter(|it| counts(it.unit.pipe));
        pipes.max_by(|one, other| one.load.cycles.total_cmp(&other.load.cycles))
    }

    /// Splits the cycles between the floor and the bound.
    pub fn gains(&self) -> Vec<(CauseKind, f64)> {
        let (mut left, mut mended, mut gains) = (ORDER.to_vec(), Vec::new(), Vec::new());
        while !left.is_empty() {
            let gain = |kind| self.floor(&mended) - self.floor(&[&mended[..], &[kind]].concat());
            // Where two resources are equally busy, no cause gains anything alone.
            let kind = left.remove(left.iter().position(|&kind| gain(kind) > 0.0).unwrap_or(0));
            gains.push((kind, gain(kind)));
            mended.push(kind);
        }
        gains
    }
}

impl PipeLoad {
    fn of_all(
        outcome: &Outcome,
        chip: &Chip,
        shares: impl Fn(Pipe) -> Vec<(CauseKind, f64)>,
    ) -> Vec<Self> {
        // A pair of vector cores shares its ports to GM.
        let is_by_pair = |unit: Unit| {
            unit.kind == CoreKind::Cube || matches!(unit.pipe, Pipe::Mte2 | Pipe::Mte3)
        };
        let mut cycles = BTreeMap::<_, BTreeMap<usize, f64>>::new();
        for &(unit, by, load) in &outcome.loads {
            let place = if is_by_pair(unit) { by.pair } else { by.core };
            *cycles.entry((unit.kind, unit.pipe)).or_default().entry(place).or_default() += load;
        }
        let pipes = cycles.into_iter().map(|((kind, pipe), cycles)| {
            let unit = Unit { kind, pipe };
            let places = if is_by_pair(unit) { chip.cube_cores } else { chip.vector_cores() };
            let most = cycles.values().copied().fold(0.0, f64::max);
            let in_use = outcome.loads.iter().filter(|load| load.0 == unit).count() as u64;
            let all = if kind == CoreKind::Cube { chip.cube_cores } else { chip.vector_cores() };
            Self {
                unit,
                load: Load { cycles: 1.0, avoidable: shares(pipe) }.scaled(most),
                balance: cycles.values().sum::<f64>() / places as f64 / most,
                cores: [in_use, all],
            }
        });
        pipes.collect()
    }
}

/// The share of an `Mmad`'s work that is outside its own sizes.
pub(super) fn padded_share(instruction: &Instruction) -> Option<f64> {
    let Instruction::Mmad(mmad) = instruction else { return None };
    let sizes = [(mmad.m, 16), (mmad.n, 16), (mmad.k, mmad.a.element.per_block())];
    let used =
        |(size, unit)| f64::from(size) / u64::from(size).max(1).next_multiple_of(unit) as f64;
    Some(1.0 - sizes.into_iter().map(used).product::<f64>())
}
