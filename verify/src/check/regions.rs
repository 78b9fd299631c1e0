//! On-chip memory, cut into the fewest regions such that every access covers whole regions.
//!
//! A kernel has few distinct footprints however long it runs, so state that is kept by region costs
//! a few words an instruction where state kept by byte would cost tens of thousands.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::program::Program;
use crate::machine::Space;
use crate::schedule::{AccessKind, Memory, Pattern};

/// UB comes last, so that the second vector core's copy of its regions can follow the first's.
const MEMORIES: [Memory; 9] = [
    Memory::L1,
    Memory::L0A,
    Memory::L0B,
    Memory::L0C,
    Memory::Bt,
    Memory::L0AMx,
    Memory::L0BMx,
    Memory::Fb,
    Memory::Ub,
];

/// Bytes of one memory that every access covers either wholly or not at all.
pub(super) struct Region {
    pub memory: Memory,
    /// In ascending order.
    pub spans: Vec<Range<usize>>,
}

/// One region of one access of an op.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub region: u32,
    pub kind: AccessKind,
    /// The vector core whose UB a cube core writes.
    pub sub_block: Option<u8>,
}

pub(super) struct Regions {
    pub regions: Vec<Region>,
    /// For each op, its reads and then its writes.
    pub touches: Vec<Vec<Touch>>,
    /// How much of each buffer is in use.
    pub buffer_sizes: [usize; Space::COUNT],
    first_in_ub: usize,
}

impl Regions {
    pub fn new(program: &Program) -> Self {
        let mut touches = vec![Vec::new(); program.ops.len()];
        let (mut regions, mut buffer_sizes, mut first) = (Vec::new(), [0; Space::COUNT], 0);
        for memory in MEMORIES {
            let accesses = || {
                let ops = program.ops.iter().enumerate();
                let all = ops
                    .flat_map(|(op, facts)| facts.accesses.iter().map(move |access| (op, access)));
                all.filter(|(_, access)| access.operand.memory == memory)
            };
            let mut covered: FxHashMap<&Pattern, Vec<u32>> =
                accesses().map(|(_, access)| (&access.pattern, Vec::new())).collect();
            let partition = Partition::new(covered.keys().copied());
            first = regions.len();
            regions.extend(partition.spans().into_iter().map(|spans| Region { memory, spans }));
            covered
                .iter_mut()
                .for_each(|(pattern, classes)| *classes = partition.classes_of(pattern));
            for (op, access) in accesses() {
                touches[op].extend(covered[&access.pattern].iter().map(|class| Touch {
                    region: first as u32 + class,
                    kind: access.kind,
                    sub_block: access.sub_block.map(|sub_block| sub_block as u8),
                }));
            }
            for sub_block in 0..2 {
                buffer_sizes[Space::of(memory, sub_block) as usize] = partition.end();
            }
        }
        for touches in &mut touches {
            touches.sort_by_key(|touch: &Touch| touch.kind != AccessKind::Read);
        }
        Self { regions, touches, buffer_sizes, first_in_ub: first }
    }

    /// How many cells the state of one block has: one a region, and two for those of UB.
    pub fn cell_count(&self) -> usize {
        2 * self.regions.len() - self.first_in_ub
    }

    /// The cell that `touch` means when the vector core `sub_block`, or the cube core, issues it.
    pub fn cell(&self, touch: Touch, sub_block: u32) -> usize {
        let region = touch.region as usize;
        let in_second_ub =
            region >= self.first_in_ub && touch.sub_block.map_or(sub_block, u32::from) == 1;
        region + if in_second_ub { self.regions.len() - self.first_in_ub } else { 0 }
    }
}

/// The pieces between consecutive ends of runs, each with the class of pieces that the same
/// patterns cover.
struct Partition {
    cuts: Vec<usize>,
    classes: Vec<u32>,
    class_count: usize,
}

impl Partition {
    fn new<'a>(patterns: impl Iterator<Item = &'a Pattern> + Clone) -> Self {
        let end = patterns.clone().map(|pattern| pattern.end() as usize).max().unwrap_or(0);
        let mut is_cut = vec![0u64; end / 64 + 1];
        for address in patterns.clone().flat_map(runs).flat_map(|run| [run.start, run.end]) {
            is_cut[address / 64] |= 1 << (address % 64);
        }
        let words = is_cut.iter().enumerate().filter(|(_, word)| **word != 0);
        let cuts: Vec<usize> = words
            .flat_map(|(index, word)| {
                (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| index * 64 + bit)
            })
            .collect();

        let mut classes = vec![0; cuts.len().saturating_sub(1)];
        // For each class, the last pattern to split it, and the class of the pieces that it covers.
        let mut splits = vec![(usize::MAX, 0)];
        for (index, pattern) in patterns.enumerate() {
            for piece in runs(pattern).flat_map(|run| pieces(&cuts, run)) {
                let (class, fresh) = (classes[piece] as usize, splits.len() as u32);
                if splits[class].0 != index {
                    splits[class] = (index, fresh);
                    splits.push((index, fresh));
                }
                classes[piece] = splits[class].1;
            }
        }
        let mut dense = FxHashMap::default();
        for class in &mut classes {
            let next = dense.len() as u32;
            *class = *dense.entry(*class).or_insert(next);
        }
        Self { cuts, classes, class_count: dense.len() }
    }

    fn end(&self) -> usize {
        self.cuts.last().copied().unwrap_or(0)
    }

    fn spans(&self) -> Vec<Vec<Range<usize>>> {
        let mut spans = vec![Vec::new(); self.class_count];
        for (&class, &[start, end]) in self.classes.iter().zip(self.cuts.array_windows()) {
            spans[class as usize].push(start..end);
        }
        spans
    }

    fn classes_of(&self, pattern: &Pattern) -> Vec<u32> {
        let pieces = runs(pattern).flat_map(|run| pieces(&self.cuts, run));
        let mut classes: Vec<u32> = pieces.map(|piece| self.classes[piece]).collect();
        classes.sort_unstable();
        classes.dedup();
        classes
    }
}

fn runs(pattern: &Pattern) -> impl Iterator<Item = Range<usize>> + use<> {
    let run = pattern.run as usize;
    pattern.run_starts().map(move |start| start as usize..start as usize + run)
}

fn pieces(cuts: &[usize], run: Range<usize>) -> Range<usize> {
    cuts.partition_point(|&cut| cut < run.start)..cuts.partition_point(|&cut| cut < run.end)
}
