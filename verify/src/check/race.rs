//! Two accesses to the same bytes, one of them a write, of which neither happens before the other.
//!
//! Each access is compared with the last write to its bytes and the reads since, as in FastTrack
//! (Flanagan and Freund, PLDI 2009). A pipe starts its instructions in order but may finish them in
//! any, so a pair on one pipe is a race too, with the exceptions that the hardware makes.

use std::ops::Range;

use smallvec::SmallVec;

use super::clock::View;
use super::modes::Modes;
use super::plane::Plane;
use super::program::{Place, Program};
use super::regions::Regions;
use super::report::{Account, Fault, Report};
use crate::Code;
use crate::schedule::{Access, AccessKind, Buffer, Initial, Instruction, Memory, Pipe};

/// Hardware orders consecutive `Mmad`s into one tile only from this many fractals up.
const ORDERED_FRACTALS: u16 = 10;

/// A missing order that the vendor's samples leave out too, and so only a warning.
#[derive(Clone, Copy)]
struct Lapse {
    rule: &'static str,
    help: &'static str,
}

const SMALL_MMAD: Lapse = Lapse {
    rule: "small-mmad",
    help: "put PipeBarrier<PIPE_M>() after an Mmad whose (m / 16) * (n / 16) is under 10",
};
/// A transposing load of bytes or nibbles writes whole squares, of which the next may replace a part.
const OVERHANG: Lapse = Lapse {
    rule: "overhang",
    help: "put PipeBarrier<PIPE_MTE1>() between transposing loads that overlap",
};
const FRESH_SCALES: Lapse = Lapse {
    rule: "fresh-scales",
    help: "put PipeBarrier<PIPE_FIX>() after a copy to the Fixpipe buffer, as Fixpipe() does",
};
/// The vendor's page on `Fill` and its table of pipes say MTE2. Its page on `asc_fill_l1` says MTE1.
const FILL_ON_MTE1: Lapse = Lapse {
    rule: "fill-on-mte1",
    help: "a Fill of L1 runs on MTE2 by most of the vendor's pages; set MTE2_MTE1 after it",
};

/// The last write to an on-chip region, and the last reads since: by MTE3 or FIX, and by the one
/// other pipe that can read its memory.
#[derive(Clone, Copy, Default)]
pub(super) struct LocalCell {
    write: Option<Place>,
    reads: [Option<Place>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    AtomicAdd,
}

/// The last write to bytes of GM, and the last read and atomic addition of each pipe since.
type GlobalCell = SmallVec<[(Place, Use); 1]>;

pub(super) struct Races<'a> {
    program: &'a Program<'a>,
    regions: &'a Regions,
    modes: &'a Modes,
    /// By buffer. One that is only read has no races.
    planes: [Option<Plane<GlobalCell>>; Buffer::ALL.len()],
}

impl<'a> Races<'a> {
    pub fn new(program: &'a Program, regions: &'a Regions, modes: &'a Modes) -> Self {
        let plane = |buffer: Buffer| (!buffer.is_read_only()).then(|| Plane::new(program, buffer));
        Self { program, regions, modes, planes: Buffer::ALL.map(plane) }
    }

    /// The state of a block that has touched nothing.
    pub fn untouched(&self) -> Vec<LocalCell> {
        vec![LocalCell::default(); self.regions.cell_count()]
    }

    /// Checks and records the accesses of `place`, which starts knowing `view`.
    pub fn access(
        &mut self,
        place: Place,
        view: View,
        cells: &mut [LocalCell],
        report: &mut Report,
    ) {
        let (program, op) = (self.program, self.program.op_index(place));
        let facts = &program.ops[op];
        let sub_block = program.seats[place.core as usize].1.saturating_sub(1) as u32;
        let mut rivals = Rivals { program, place, view, report, seen: SmallVec::new() };
        for &touch in &self.regions.touches[op] {
            let cell = &mut cells[self.regions.cell(touch, sub_block)];
            let region = || {
                let region = &self.regions.regions[touch.region as usize];
                (region.memory, region.spans[0].start as u64..region.spans[0].end as u64)
            };
            let now = if touch.kind == AccessKind::Read { Use::Read } else { Use::Write };
            if let Some(write) = cell.write {
                rivals.check((write, Use::Write), now, region);
            }
            if now == Use::Read {
                cell.reads[usize::from(matches!(facts.pipe, Pipe::Mte3 | Pipe::Fix))] = Some(place);
            } else {
                cell.reads
                    .iter()
                    .flatten()
                    .for_each(|&read| rivals.check((read, Use::Read), now, region));
                *cell = LocalCell { write: Some(place), reads: [None; 2] };
            }
        }
        if let Some(access) = facts.gm() {
            self.access_gm(access, &mut rivals);
        }
    }

    fn access_gm(&mut self, access: &Access, rivals: &mut Rivals) {
        let (program, place, memory) = (self.program, rivals.place, access.operand.memory);
        let Memory::Gm(buffer) = memory else { return };
        let Some(plane) = &mut self.planes[buffer as usize] else { return };
        let now = match access.kind {
            AccessKind::Read => Use::Read,
            _ if self.modes.at(place).atomic_add.is_some() => Use::AtomicAdd,
            _ => Use::Write,
        };
        plane.update(&access.pattern, program.gm_offset(place), |area, cell| {
            for &earlier in cell.iter().filter(|earlier| now == Use::Write || earlier.1 != now) {
                rivals.check(earlier, now, || (memory, area.first_run()));
            }
            // A core has one pipe that reads GM and one that writes it.
            cell.retain(|earlier| {
                now != Use::Write && (earlier.0.core, earlier.1) != (place.core, now)
            });
            cell.push((place, now));
        });
    }
}

/// Compares one step with the earlier accesses to its bytes.
struct Rivals<'a> {
    program: &'a Program<'a>,
    place: Place,
    view: View<'a>,
    report: &'a mut Report,
    /// Those that it has been reported against already.
    seen: SmallVec<[Place; 4]>,
}

impl Rivals<'_> {
    /// Whether this core has issued a barrier on MTE1 since it issued `earlier`.
    fn mte1_waits_since(&self, earlier: Place) -> bool {
        let is_barrier = |step| match self.program.op(Place { step, ..earlier }).instruction {
            Instruction::PipeBarrier(barrier) => barrier.pipe == Some(Pipe::Mte1),
            _ => false,
        };
        earlier.core == self.place.core && (earlier.step..self.place.step).any(is_barrier)
    }

    fn check(
        &mut self,
        (earlier, then): (Place, Use),
        now: Use,
        bytes: impl Fn() -> (Memory, Range<u64>),
    ) {
        let (program, place) = (self.program, self.place);
        if earlier == place || self.view.has_seen(program, earlier) {
            return;
        }
        let (first, second) = (program.op(earlier), program.op(place));
        let pipes = [earlier, place].map(|place| program.facts(place).pipe);
        let lapse = match (&first.instruction, &second.instruction) {
            (Instruction::Mmad(first), Instruction::Mmad(second)) => {
                let fractals = (first.m / 16).saturating_mul(first.n / 16);
                if fractals >= ORDERED_FRACTALS || second.initial() != Initial::Accumulator {
                    return;
                }
                Some(SMALL_MMAD)
            }
            (Instruction::LoadData(first), Instruction::LoadData(second))
                if [first, second]
                    .iter()
                    .all(|it| it.if_transpose && it.src.element.bits() <= 8) =>
            {
                Some(OVERHANG)
            }
            (Instruction::Fill(_), Instruction::LoadData(_)) if self.mte1_waits_since(earlier) => {
                Some(FILL_ON_MTE1)
            }
            // The `Mmad` waits for the bits that the `Fixpipe` clears.
            (Instruction::Fixpipe(first), Instruction::Mmad(second))
                if first.unit_flag != 0 && second.unit_flag != 0 =>
            {
                return;
            }
            // The vendor's `Fixpipe` loads its scales over those of the last, and only then waits.
            (Instruction::Fixpipe(_), Instruction::DataCopy(load))
                if load.dst.memory == Memory::Fb && then == Use::Read =>
            {
                return;
            }
            (Instruction::DataCopy(load), Instruction::Fixpipe(_))
                if load.dst.memory == Memory::Fb && now == Use::Read =>
            {
                Some(FRESH_SCALES)
            }
            _ if pipes == [Pipe::V; 2] => return,
            _ => None,
        };
        if self.seen.contains(&earlier) {
            return;
        }
        self.seen.push(earlier);
        let fault = match lapse {
            Some(lapse) => Fault::warning(Code::Race, lapse.rule),
            None => Fault::error(Code::Race, "unordered"),
        };
        self.report.add(fault.between(first.site, second.site), || {
            let (memory, Range { start, end }) = bytes();
            let (actor, rival) = (program.actor(place), program.actor(earlier));
            let (verb, rival_verb) = (now.verb(), then.verb());
            let help = match (lapse, earlier.core == place.core, pipes[0] == pipes[1]) {
                (Some(lapse), ..) => lapse.help,
                (_, true, true) => "a pipe may finish its instructions in any order; put a PipeBarrier between them",
                (_, true, false) => "set a flag after the one, and wait for it before the other",
                (_, false, _) => "order the cores with a cross-core flag or SyncAll, or keep their bytes apart",
            };
            let other = if actor == rival { "an earlier instruction there still" } else { &rival };
            let message =
                format!("{actor} {verb} {memory}[{start}..{end}] while {other} {rival_verb} it");
            Account::new(message)
                .side(second.site, format!("{actor} {verb} it"))
                .side(first.site, format!("{rival} {rival_verb} it"))
                .help(help)
        });
    }
}

impl Use {
    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::AtomicAdd => "adds to",
        }
    }
}
