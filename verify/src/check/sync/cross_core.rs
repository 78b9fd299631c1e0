//! Cross-core flags and `SyncAll`: counters that rise when every core of some set has signalled.

use std::collections::{BTreeMap, VecDeque};

use super::context::{Context, flag_name};
use crate::check::clock::Clock;
use crate::check::program::{MEMBERS, Place, Program};
use crate::check::report::{Account, Fault};
use crate::schedule::{CoreKind, CrossCoreFlag, Instruction};
use crate::{Code, Severity};

/// A counter has four bits.
const CAPACITY: u64 = 15;
/// In mode 4 a cube core adds this to an id to mean its second vector core.
const SECOND_PARTNER: u16 = 16;
/// The ids on which `SyncAll` releases its cores.
const ALL_CORES_ID: u16 = 13;
const VECTOR_CORES_ID: u16 = 14;

/// Who must signal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Party {
    Everyone,
    /// Mode 0.
    AllOf(CoreKind),
    /// Mode 1: the vector cores of a block, to each other.
    Siblings(usize),
    /// Mode 2: the cores of this kind in a block, to those of the other.
    Side(usize, CoreKind),
}

/// Modes 0 to 2 share one bank of counters, and mode 4 has its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CounterId {
    core: u32,
    is_pairwise: bool,
    id: u16,
}

#[derive(Clone, Copy)]
struct Signal {
    set: Place,
    clock: Clock,
}

#[derive(Default)]
struct Counter {
    signals: VecDeque<Signal>,
    raised: u64,
    /// The waits whose room no later signal has yet needed.
    waits: VecDeque<Place>,
    has_overflowed: bool,
}

#[derive(Default)]
pub(super) struct CrossCore {
    /// The signals of each core that has arrived ahead of the rest of its party.
    meetings: BTreeMap<(Party, u16), BTreeMap<u32, VecDeque<Signal>>>,
    counters: BTreeMap<CounterId, Counter>,
    /// Signals that cross blocks. They arrive between rounds.
    in_flight: Vec<(CounterId, Signal)>,
}

impl CrossCore {
    pub fn set(&mut self, flag: CrossCoreFlag, place: Place, clock: Clock, context: &mut Context) {
        let program = context.program;
        let (block, member) = program.seats[place.core as usize];
        let kind = program.core(place.core).id.kind;
        let signal = Signal { set: place, clock };
        let party = match flag.mode {
            0 => Party::AllOf(kind),
            1 => Party::Siblings(block),
            2 => Party::Side(block, kind),
            _ => {
                let (partner, id) = match member {
                    0 => (1 + usize::from(flag.id >= SECOND_PARTNER), flag.id % SECOND_PARTNER),
                    _ => (0, flag.id + SECOND_PARTNER * (member as u16 - 1)),
                };
                if let Some(core) = program.blocks[block][partner] {
                    self.raise(CounterId { core, is_pairwise: true, id }, signal, context);
                }
                return;
            }
        };
        self.arrive(party, flag.id, signal, context);
    }

    /// Lowers the counter and returns what its signal knew, if it is above zero.
    pub fn wait(&mut self, flag: CrossCoreFlag, place: Place) -> Option<Clock> {
        self.lower(flag.mode == 4, flag.id, place)
    }

    pub fn enter_sync_all(
        &mut self,
        vector_only: bool,
        place: Place,
        clock: Clock,
        context: &mut Context,
    ) {
        let party = if vector_only { Party::AllOf(CoreKind::Vector) } else { Party::Everyone };
        self.arrive(party, sync_all_id(vector_only), Signal { set: place, clock }, context);
    }

    pub fn leave_sync_all(&mut self, vector_only: bool, place: Place) -> Option<Clock> {
        self.lower(false, sync_all_id(vector_only), place)
    }

    /// Delivers the signals that cross blocks, and says whether there were any.
    pub fn end_round(&mut self, context: &mut Context) -> bool {
        let in_flight = std::mem::take(&mut self.in_flight);
        in_flight.iter().for_each(|&(counter, signal)| self.raise(counter, signal, context));
        !in_flight.is_empty()
    }

    pub fn exit(&self, context: &mut Context) {
        for signal in self.meetings.values().flat_map(BTreeMap::values).filter_map(VecDeque::back) {
            context.left_set(signal.set, Severity::Error);
        }
        for (&id, counter) in self.counters.iter().filter(|(_, counter)| !counter.has_overflowed) {
            let Some(signal) = counter.signals.back() else { continue };
            // The vendor's samples signal both vector cores and let one of them return early.
            let is_tolerated = self.sibling_has_waited(id, signal, context.program);
            context.left_set(
                signal.set,
                if is_tolerated { Severity::Warning } else { Severity::Error },
            );
        }
    }

    /// Whether a cube core's mode 2 signal, unheard at `id`, was heard by the other vector core.
    fn sibling_has_waited(&self, id: CounterId, signal: &Signal, program: &Program) -> bool {
        let (block, member) = program.seats[id.core as usize];
        let sibling = program.blocks[block].get(MEMBERS - member).copied().flatten();
        let counter = sibling.and_then(|core| self.counters.get(&CounterId { core, ..id }));
        let sent = program.op(signal.set).instruction;
        matches!(sent, Instruction::CrossCoreSetFlag(CrossCoreFlag { mode: 2, .. }))
            && counter.is_some_and(|counter| counter.signals.is_empty())
    }

    fn arrive(&mut self, party: Party, id: u16, signal: Signal, context: &mut Context) {
        let program = context.program;
        let meeting = self.meetings.entry((party, id)).or_default();
        meeting.entry(signal.set.core).or_default().push_back(signal);
        if meeting.len() < party.senders(program).count() {
            return;
        }
        let signals: Vec<Signal> = meeting.values_mut().filter_map(VecDeque::pop_front).collect();
        meeting.retain(|_, signals| !signals.is_empty());
        let block_of = |core: u32| program.seats[core as usize].0;
        let counter = |core| CounterId { core, is_pairwise: false, id };
        if let Party::Everyone | Party::AllOf(_) = party {
            let clocks = signals.iter().map(|signal| (block_of(signal.set.core), signal.clock));
            let learnt = context.horizons.pool(clocks);
            self.in_flight.extend(signals.iter().map(|&Signal { set, .. }| {
                (counter(set.core), Signal { set, clock: learnt[block_of(set.core)] })
            }));
        } else {
            let mut met = signal;
            signals.iter().for_each(|signal| met.clock.join(&signal.clock, &mut context.horizons));
            party
                .receivers()
                .senders(program)
                .for_each(|core| self.raise(counter(core), met, context));
        }
    }

    /// The wait that makes room for a signal must happen before it, in every interleaving.
    fn raise(&mut self, id: CounterId, signal: Signal, context: &mut Context) {
        let (program, counter) = (context.program, self.counters.entry(id).or_default());
        counter.signals.push_back(signal);
        counter.raised += 1;
        let view = context.horizons.view(program.seats[id.core as usize].0, &signal.clock);
        let has_room = counter.raised <= CAPACITY
            || counter.waits.pop_front().is_some_and(|wait| view.has_seen(program, wait));
        if has_room || std::mem::replace(&mut counter.has_overflowed, true) {
            return;
        }
        let site = program.site(signal.set);
        context.report.add(Fault::error(Code::Deadlock, "overflow").at(site), || {
            let (name, core) = (flag_name(&program.op(signal.set).instruction), program.core(id.core).id);
            Account::new(format!("{name} can count past {CAPACITY} before {core} waits for it"))
                .side(site, format!("{} sets it", program.actor(signal.set)))
                .help("make the sender wait for a flag from the receiver, so that it cannot run so far ahead")
        });
    }

    fn lower(&mut self, is_pairwise: bool, id: u16, place: Place) -> Option<Clock> {
        let counter = self.counters.get_mut(&CounterId { core: place.core, is_pairwise, id })?;
        let signal = counter.signals.pop_front()?;
        counter.waits.push_back(place);
        Some(signal.clock)
    }
}

fn sync_all_id(vector_only: bool) -> u16 {
    if vector_only { VECTOR_CORES_ID } else { ALL_CORES_ID }
}

impl Party {
    fn senders(self, program: &Program) -> impl Iterator<Item = u32> {
        let (blocks, kind) = match self {
            Self::Everyone => (&program.blocks[..], None),
            Self::AllOf(kind) => (&program.blocks[..], Some(kind)),
            Self::Siblings(block) => (&program.blocks[block..=block], Some(CoreKind::Vector)),
            Self::Side(block, kind) => (&program.blocks[block..=block], Some(kind)),
        };
        let cores = blocks.iter().flatten().flatten().copied();
        cores.filter(move |&core| kind.is_none_or(|kind| program.core(core).id.kind == kind))
    }

    fn receivers(self) -> Self {
        match self {
            Self::Side(block, CoreKind::Cube) => Self::Side(block, CoreKind::Vector),
            Self::Side(block, CoreKind::Vector) => Self::Side(block, CoreKind::Cube),
            same => same,
        }
    }
}
