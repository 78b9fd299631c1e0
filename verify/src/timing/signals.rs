//! Cross-core flags and `SyncAll`.
//!
//! Each is a meeting: the n-th wait ends once every sender has signalled n times.

use rustc_hash::FxHashMap;

use super::trail::Moment;
use crate::schedule::{CoreId, CoreKind, CrossCoreFlag, Launch};

/// In mode 4, a cube core adds this to the id to name its second vector core.
const SECOND_PARTNER: u16 = 16;

/// Names a meeting by its senders and its flag id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Channel {
    /// Mode 0.
    Kind(CoreKind, u16),
    /// Modes 1 and 2: the cores of one kind in a block.
    Block {
        block: u32,
        from: CoreKind,
        mode: u8,
        id: u16,
    },
    /// Mode 4: one direction between a cube core and one of its vector cores.
    Partner {
        block: u32,
        sub_block: u32,
        from: CoreKind,
        id: u16,
    },
    SyncAll {
        vector_only: bool,
    },
}

impl Channel {
    /// The channel on which `core` signals `flag` or, if it `waits`, hears it.
    pub fn of(flag: CrossCoreFlag, core: CoreId, launch: &Launch, waits: bool) -> Self {
        let (block, own_sub_block) = launch.place_of(core);
        let from = match core.kind {
            kind if !waits || flag.mode < 2 => kind,
            CoreKind::Cube => CoreKind::Vector,
            CoreKind::Vector => CoreKind::Cube,
        };
        let sub_block = match core.kind {
            CoreKind::Cube => (flag.id / SECOND_PARTNER).into(),
            CoreKind::Vector => own_sub_block,
        };
        match flag.mode {
            0 => Self::Kind(from, flag.id),
            4 => Self::Partner { block, sub_block, from, id: flag.id % SECOND_PARTNER },
            mode => Self::Block { block, from, mode, id: flag.id },
        }
    }

    fn senders(self, launch: &Launch) -> u64 {
        let in_block = |kind| u64::from(launch.kind.cores_per_block(kind));
        let in_launch = |kind| in_block(kind) * u64::from(launch.blocks);
        match self {
            Self::Kind(kind, _) => in_launch(kind),
            Self::Block { from, .. } => in_block(from),
            Self::Partner { .. } => 1,
            Self::SyncAll { vector_only: true } => in_launch(CoreKind::Vector),
            Self::SyncAll { .. } => in_launch(CoreKind::Vector) + in_launch(CoreKind::Cube),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Round {
    arrived: u64,
    last_arrival: Moment,
}

#[derive(Default)]
struct Meeting {
    rounds: Vec<Round>,
    sent: FxHashMap<CoreId, usize>,
    heard: FxHashMap<CoreId, usize>,
    sleepers: Vec<usize>,
}

pub(super) struct Signals {
    launch: Launch,
    meetings: FxHashMap<Channel, Meeting>,
    /// Physical cores that may be able to go on.
    pub woken: Vec<usize>,
}

impl Signals {
    pub fn new(launch: Launch) -> Self {
        Self { launch, meetings: FxHashMap::default(), woken: Vec::new() }
    }

    pub fn send(&mut self, channel: Channel, sender: CoreId, time: Moment) {
        let meeting = self.meetings.entry(channel).or_default();
        let sent = meeting.sent.entry(sender).or_default();
        if *sent == meeting.rounds.len() {
            meeting.rounds.push(Round::default());
        }
        let round = &mut meeting.rounds[*sent];
        *sent += 1;
        *round =
            Round { arrived: round.arrived + 1, last_arrival: round.last_arrival.latest(time) };
        if round.arrived == channel.senders(&self.launch) {
            self.woken.append(&mut meeting.sleepers);
        }
    }

    /// When the last sender of the hearer's next round arrived. If one is still missing, the
    /// physical core `sleeper` is woken once it comes.
    pub fn hear(&mut self, channel: Channel, hearer: CoreId, sleeper: usize) -> Option<Moment> {
        let meeting = self.meetings.entry(channel).or_default();
        let heard = meeting.heard.entry(hearer).or_default();
        match meeting.rounds.get(*heard) {
            Some(round) if round.arrived == channel.senders(&self.launch) => {
                *heard += 1;
                Some(round.last_arrival)
            }
            _ => {
                if !meeting.sleepers.contains(&sleeper) {
                    meeting.sleepers.push(sleeper);
                }
                None
            }
        }
    }
}
