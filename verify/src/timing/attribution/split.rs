//! Splits the cycles above the bound among holds and kinds of work.
//!
//! The path says which holds matter, but not what mending one gains: another pipe, or GM, may then
//! be the limit. So the schedule is simulated again with the costliest hold mended, and again with
//! the next, while that is worth its time. Smaller holds share what is left by their time on the path.

use super::load::{EVEN_ENOUGH, Loads};
use super::mend::Mended;
use super::path::{Blame, Hold, Shares, sum};
use super::result::CauseKind;
use crate::problem::Work;
use crate::schedule::{Op, Schedule};
use crate::timing::simulate::run;
use crate::timing::start::Start;
use crate::timing::tally::Outcome;
use crate::timing::trail::Trail;
use crate::timing::{Timing, TimingError};
use crate::{Chip, L2State};

/// A hold that seems to cost less of the whole time is not tried.
const WORTH_A_TRIAL: f64 = 0.03;
const MAX_TRIALS: u64 = 3;
/// Trials after the first stop at this many instructions in all.
const MAX_TRIED_INSTRUCTIONS: u64 = 1 << 21;

/// All in cycles.
pub(super) struct Split {
    pub holds: Vec<(Hold, Shares)>,
    pub fill_and_drain: Shares,
    pub start_up: f64,
    pub work: Vec<(CauseKind, f64)>,
    /// Of the last simulation, whose work is the original's.
    pub last: Simulated,
}

pub(super) struct Simulated {
    pub ops: Vec<Op>,
    pub outcome: Outcome,
    pub loads: Loads,
    /// Beyond what any kernel takes to start.
    cycles: f64,
    /// Scaled so as not to exceed the cycles above the busiest resource's load.
    blame: Blame,
}

/// What all the simulations of one attribution share.
pub(super) struct Setting<'a> {
    pub work: &'a Work,
    pub l2: L2State,
}

impl Setting<'_> {
    pub fn simulate(
        &self,
        schedule: &Schedule,
        chip: &Chip,
        trace: bool,
    ) -> Result<(Timing, Simulated), TimingError> {
        let (timing, outcome) = run(schedule, chip, self.l2, trace, Trail::new(true))?;
        let start = Start::least(chip, self.l2).first;
        let beyond_start =
            |us: f64| ((us - chip.launch_us) * chip.cycles_per_us() - start).max(0.0);
        let cycles = beyond_start(timing.time_us);
        // A kernel that leaves work out can beat the bound.
        let least = beyond_start(self.work.bound_us(chip, self.l2)).min(cycles);
        let loads = Loads::new(&outcome, &schedule.ops, self.work, chip, least);
        let blame = loads.busiest().map(|busiest| Blame::of(&outcome, busiest, &schedule.ops));
        let mut blame = blame.unwrap_or_default();
        blame.start_up = (blame.start_up - start).max(0.0);
        fit(&mut blame, (cycles - loads.floor(&[])).max(0.0));
        Ok((timing, Simulated { ops: schedule.ops.clone(), outcome, loads, cycles, blame }))
    }

    pub fn split(&self, schedule: &Schedule, chip: &Chip, mut last: Simulated) -> Split {
        let least_gain = WORTH_A_TRIAL * last.cycles;
        let trials = MAX_TRIED_INSTRUCTIONS / schedule.instruction_count().max(1);
        let (mut holds, mut mended) = (Vec::<(Hold, Shares)>::new(), None);
        for _ in 0..trials.clamp(1, MAX_TRIALS) {
            let is_open = |hold| hold != Hold::NextBlock && holds.iter().all(|it| it.0 != hold);
            let open = last.blame.holds.iter().filter(|(hold, _)| is_open(**hold));
            let costliest = open.max_by(|one, other| sum(one.1).total_cmp(&sum(other.1)));
            let Some((&hold, shares)) = costliest.filter(|it| sum(it.1) > least_gain) else {
                break;
            };
            let mended = mended.get_or_insert_with(|| Mended::new(schedule, chip));
            mended.mend(hold, shares);
            let Ok((_, next)) = self.simulate(&mended.schedule, &mended.chip, false) else { break };
            if next.cycles >= last.cycles {
                holds.push((hold, Shares::new()));
                continue;
            }
            holds.push((hold, scaled(shares, last.cycles - next.cycles)));
            last = next;
        }
        let Blame { holds: untried, mut fill_and_drain, start_up, contention } =
            std::mem::take(&mut last.blame);
        for (hold, shares) in untried {
            // What a mended hold still costs is the wait for data that no buffer hides.
            if holds.iter().any(|tried| tried.0 == hold) {
                *fill_and_drain.entry(None).or_default() += sum(&shares);
            } else {
                holds.push((hold, shares));
            }
        }
        let mut work = last.loads.gains();
        work.push((CauseKind::Contention, contention));
        let mut split = Split { holds, fill_and_drain, start_up, work, last };
        split.charge_an_uneven_end();
        split.share_waits_among_idle_cores();
        split
    }
}

impl Split {
    /// Cores that finish early crowd L2 while they run, and then leave the others at their own limit.
    /// The loads miss that, and the path takes it for contention or for a long drain.
    fn charge_an_uneven_end(&mut self) {
        if self.last.loads.fullest().is_none_or(|it| it.balance >= EVEN_ENOUGH) {
            return;
        }
        let of = |kind| self.work.iter().position(|it| it.0 == kind);
        let Some((idle, contention)) = of(CauseKind::IdleCores).zip(of(CauseKind::Contention))
        else {
            return;
        };
        let vague = self.work[contention].1 + sum(&self.fill_and_drain);
        let moved = (self.last.outcome.idle_at_end - self.work[idle].1).min(vague);
        if moved > 0.0 {
            self.work[idle].1 += moved;
            let parts = self.fill_and_drain.values_mut().chain([&mut self.work[contention].1]);
            parts.for_each(|cycles| *cycles *= 1.0 - moved / vague);
        }
    }

    /// More cores would take their share of the waits too. Where that gains more than mending all
    /// the waits, it is the first thing to do, and the waits cost only what it leaves of them.
    fn share_waits_among_idle_cores(&mut self) {
        let loads = &self.last.loads;
        let Some(fullest) = loads.fullest() else { return };
        let Some(idle) = self.work.iter_mut().find(|it| it.0 == CauseKind::IdleCores) else {
            return;
        };
        let waits: f64 = self.holds.iter().map(|(_, shares)| sum(shares)).sum();
        let steady = loads.floor(&[]) + waits;
        let alone = steady - loads.floor(&[CauseKind::IdleCores]).max(steady * fullest.balance);
        let moved = (alone - idle.1).min(waits);
        if moved > 0.0 && alone > waits + 1.0 {
            idle.1 += moved;
            let shares = self.holds.iter_mut().flat_map(|(_, shares)| shares.values_mut());
            shares.for_each(|cycles| *cycles *= 1.0 - moved / waits);
        }
    }
}

fn scaled(shares: &Shares, total: f64) -> Shares {
    let factor = total / sum(shares);
    shares.iter().map(|(&op, cycles)| (op, cycles * factor)).collect()
}

/// Makes the blame add up to `slack`. The busiest pipe may work on while the path is elsewhere, and
/// then there is too much. Where it is slowed on the path, by waiting for GM, there is too little.
fn fit(blame: &mut Blame, slack: f64) {
    let total = blame.total();
    if total <= slack {
        blame.contention = slack - total;
        return;
    }
    let shares = blame.holds.values_mut().chain([&mut blame.fill_and_drain]);
    let all = shares.flat_map(Shares::values_mut).chain([&mut blame.start_up]);
    all.for_each(|cycles| *cycles *= slack / total);
}
