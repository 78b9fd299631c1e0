//! The order in which a schedule sums along K. fp32 addition is not associative, so another order can
//! give other bits.
//!
//! It is read from the instructions, so it covers any plan field and any edit: each copy of A or B
//! carries its place along K through L1 and L0 to the `Mmad`s that use it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use cubesmith_verify::problem::Role;
use cubesmith_verify::schedule::{
    AccessKind, Buffer, Initial, Instruction, Memory, Placement, Schedule,
};

use crate::text::counted;

#[derive(Default, PartialEq)]
pub(crate) struct Summation {
    /// The K of single `Mmad`s.
    steps: BTreeSet<u64>,
    paths: BTreeSet<Path>,
    /// A hash of which block takes which path, unless they all take the same.
    assignment: Option<u64>,
    /// Sums meet by atomic add, in an order that varies from run to run.
    atomic: bool,
}

/// The way along K of one sum in L0C.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Path {
    start: u64,
    length: u64,
    /// After how much of its length it turns back, and to where.
    turns: Vec<(u64, u64)>,
}

/// An instruction, as far as it moves an operand or a sum.
enum Move<'a> {
    Fetch { tensor: &'a Placement, k_is_row: bool, to: Range<i64> },
    Load { from: i64, to: (Memory, i64) },
    Multiply { a: i64, b: i64, c: i64, k: u64, accumulates: bool },
    Drain { from: i64, to: Memory, bytes: u64 },
}

impl<'a> Move<'a> {
    fn of(instruction: &Instruction, operands: &'a [(Option<Placement>, bool); 2]) -> Option<Self> {
        if let Instruction::Mmad(mmad) = instruction {
            let [a, b, c] = [mmad.a, mmad.b, mmad.c].map(|operand| operand.offset.into());
            let accumulates = mmad.initial() == Initial::Accumulator;
            return Some(Self::Multiply { a, b, c, k: mmad.k.into(), accumulates });
        }
        let accesses = instruction.accesses();
        let [from, to] = [AccessKind::Read, AccessKind::Write]
            .map(|kind| accesses.iter().find(|access| access.kind == kind));
        let (from, to) = from.zip(to)?;
        match (from.operand.memory, to.operand.memory) {
            (Memory::Gm(buffer @ (Buffer::A | Buffer::B)), Memory::L1) => {
                let (tensor, k_is_row) = &operands[usize::from(buffer == Buffer::B)];
                let tensor = tensor.as_ref()?;
                Some(Self::Fetch {
                    tensor,
                    k_is_row: *k_is_row,
                    to: to.pattern.start..to.pattern.end(),
                })
            }
            (Memory::L1, memory @ (Memory::L0A | Memory::L0B)) => Some(Self::Load {
                from: from.pattern.start,
                to: (memory, to.operand.offset.into()),
            }),
            (Memory::L0C, memory) => Some(Self::Drain {
                from: from.operand.offset.into(),
                to: memory,
                bytes: to.pattern.moved,
            }),
            _ => None,
        }
    }
}

/// Where the copy of an operand began: along K, and in its tensor.
#[derive(Clone, Copy, Default)]
struct Source {
    k: u64,
    gm_offset: i64,
}

#[derive(Default)]
struct Sum {
    path: Path,
    /// The place along K of its last step.
    last: u64,
    /// Its first operands' offsets, which tell one block from another.
    block: [i64; 2],
}

/// What one core's buffers hold, by address.
#[derive(Default)]
struct Held {
    l1: BTreeMap<i64, Source>,
    l0: HashMap<(Memory, i64), Source>,
    l0c: BTreeMap<i64, Sum>,
}

impl Held {
    fn multiply(&mut self, [a, b, c]: [i64; 3], k: u64, accumulates: bool) {
        let [a, b] = [(Memory::L0A, a), (Memory::L0B, b)]
            .map(|tile| self.l0.get(&tile).copied().unwrap_or_default());
        // The operand with the shorter copies has the later, and truer, place.
        let place = a.k.max(b.k);
        let sum = self.l0c.entry(c).or_default();
        if !accumulates {
            sum.path = Path { start: place, ..Path::default() };
            sum.block = [a.gm_offset, b.gm_offset];
        } else if place < sum.last {
            sum.path.turns.push((sum.path.length, place));
        }
        (sum.path.length, sum.last) = (sum.path.length + k, place);
    }
}

impl Summation {
    pub fn of(schedule: &Schedule) -> Self {
        let problem = &schedule.problem;
        let operands = [
            (schedule.placement(Role::A), problem.trans_a),
            (schedule.placement(Role::B), !problem.trans_b),
        ];
        let moves: Vec<_> =
            schedule.ops.iter().map(|op| Move::of(&op.instruction, &operands)).collect();
        let (mut summation, mut assignment, mut sums_whole) = (Self::default(), 0u64, false);
        for core in &schedule.cores {
            let mut held = Held::default();
            for step in &core.steps {
                match moves[step.op as usize] {
                    Some(Move::Fetch { tensor, k_is_row, ref to }) => {
                        let gm_offset = step.gm_offset;
                        let [_, row, column] = tensor.locate(gm_offset as u64).unwrap_or_default();
                        held.l1.retain(|address, _| !to.contains(address));
                        held.l1.insert(
                            to.start,
                            Source { k: if k_is_row { row } else { column }, gm_offset },
                        );
                    }
                    Some(Move::Load { from, to }) => {
                        let copy = held.l1.range(..=from).next_back();
                        held.l0.insert(to, copy.map(|copy| *copy.1).unwrap_or_default());
                    }
                    Some(Move::Multiply { a, b, c, k, accumulates }) => {
                        summation.steps.insert(k);
                        held.multiply([a, b, c], k, accumulates);
                    }
                    Some(Move::Drain { from, to, bytes }) => {
                        let Some((_, Sum { path, block, .. })) =
                            held.l0c.range(..=from).next_back()
                        else {
                            continue;
                        };
                        let mut hasher = DefaultHasher::new();
                        (block, step.gm_offset, bytes, path).hash(&mut hasher);
                        assignment = assignment.wrapping_add(hasher.finish());
                        sums_whole |= to != Memory::Gm(Buffer::Workspace);
                        summation.paths.insert(path.clone());
                    }
                    None => {}
                }
            }
        }
        // Where every block is cut into the same slices, they differ only from each other.
        let is_sliced_alike =
            !sums_whole && summation.paths.iter().all(|path| path.turns.is_empty());
        summation.assignment =
            (summation.paths.len() > 1 && !is_sliced_alike).then_some(assignment);
        summation.atomic = schedule.ops.iter().any(
            |op| matches!(&op.instruction, Instruction::SetAtomicAdd(it) if it.element.is_some()),
        );
        summation
    }

    /// How `new` sums differently, if it does.
    pub fn change_to(&self, new: &Self) -> Option<String> {
        let (before, after) = (self.describe(), new.describe());
        (self != new).then(|| match before == after {
            true => format!("{after}, as before, but cut or begun elsewhere for some blocks"),
            false => format!("{before} -> {after}"),
        })
    }

    pub fn multiplies(&self) -> bool {
        !self.paths.is_empty()
    }

    /// Whether every sum runs once through all of a K of this length, from its start.
    pub fn is_one_run(&self, k: u64) -> bool {
        self.paths.iter().all(|path| path.start == 0 && path.length >= k && path.turns.is_empty())
    }

    pub fn has_steps_of(&self, other: &Self) -> bool {
        self.steps == other.steps
    }

    pub fn describe(&self) -> String {
        let run = self.paths.iter().map(|path| path.length).max();
        let (Some(step), Some(run)) = (self.steps.last(), run) else { return "no Mmad".into() };
        let mut text = format!("K in runs of {run} by steps of {step}");
        if self.paths.iter().any(|path| !path.turns.is_empty()) {
            let starts: BTreeSet<_> = self.paths.iter().map(|path| path.start).collect();
            text += &format!(", out of order and begun at {}", counted(starts.len(), "place"));
        }
        text + if self.atomic { ", added atomically" } else { "" }
    }
}
