//! The units of L0C, 512 bytes each, that an `Mmad` or a `Fixpipe` uses.

use smallvec::SmallVec;

use crate::check::program::{OpFacts, Program};
use crate::schedule::{Initial, Instruction, Memory};

pub(super) const UNIT: u64 = 512;

/// A set of units.
#[derive(Clone, Default)]
pub(super) struct Mask(SmallVec<[u64; 8]>);

impl Mask {
    fn insert(&mut self, unit: u64) {
        let word = (unit / 64) as usize;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (unit % 64);
    }

    /// The first of these units that is, or is not, in `other`.
    pub fn first_where(&self, other: &Self, is_in: bool) -> Option<u64> {
        self.0.iter().enumerate().find_map(|(index, word)| {
            let other = other.0.get(index).copied().unwrap_or(0);
            let found = word & if is_in { other } else { !other };
            (found != 0).then(|| index as u64 * 64 + u64::from(found.trailing_zeros()))
        })
    }

    pub fn contains(&self, unit: u64) -> bool {
        self.0.get((unit / 64) as usize).is_some_and(|word| word >> (unit % 64) & 1 == 1)
    }

    pub fn assign(&mut self, units: &Self, on: bool) {
        if self.0.len() < units.0.len() {
            self.0.resize(units.0.len(), 0);
        }
        for (word, units) in self.0.iter_mut().zip(&units.0) {
            *word = if on { *word | units } else { *word & !units };
        }
    }
}

/// How an `Mmad` or a `Fixpipe` uses the units.
pub(super) struct Claim {
    pub units: Mask,
    pub flag: u8,
    pub is_mmad: bool,
    pub accumulates: bool,
}

impl Claim {
    /// Both sides claim the units that hold their true rows, so equal sizes give equal claims.
    fn of(instruction: &Instruction, facts: &OpFacts) -> Option<Self> {
        let tile =
            &facts.accesses.iter().find(|access| access.operand.memory == Memory::L0C)?.pattern;
        let mut units = Mask::default();
        let mut cover = |start: u64, bytes: u64| {
            (start / UNIT..(start + bytes).div_ceil(UNIT)).for_each(|unit| units.insert(unit));
        };
        let (flag, is_mmad, accumulates) = match instruction {
            Instruction::Mmad(mmad) => {
                let pitch = usize::from(mmad.m).next_multiple_of(16) * 64;
                let column_blocks = (tile.start as u64..tile.end() as u64).step_by(pitch);
                column_blocks.for_each(|start| cover(start, u64::from(mmad.m) * 64));
                (mmad.unit_flag, true, mmad.initial() == Initial::Accumulator)
            }
            Instruction::Fixpipe(fixpipe) => {
                tile.run_starts().for_each(|start| cover(start as u64, tile.run));
                (fixpipe.unit_flag, false, false)
            }
            _ => return None,
        };
        Some(Self { units, flag, is_mmad, accumulates })
    }
}

/// One `Mmad` or `Fixpipe` that cannot run would upset the bits of all the rest.
pub(super) fn claims(program: &Program) -> Vec<Option<Claim>> {
    let ops = || program.schedule.ops.iter().map(|op| &op.instruction).zip(&program.ops);
    let is_upset = ops().any(|(instruction, facts)| {
        matches!(instruction, Instruction::Mmad(_) | Instruction::Fixpipe(_))
            && facts.is_void
            && facts.uses() > 0
    });
    ops().map(|(instruction, facts)| Claim::of(instruction, facts).filter(|_| !is_upset)).collect()
}
