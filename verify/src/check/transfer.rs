//! What an instruction does to poison, worked out once for each distinct input.
//!
//! The poison in a region is interned, so an instruction maps a few integers to a few integers. The
//! machine runs, byte by byte, only on a combination that it has not seen; loops repeat few.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::execution::Event;
use super::poison::{Poison, Stain};
use super::regions::{Region, Regions, Touch};
use crate::machine::{Domain, Issue, Machine, Space};
use crate::schedule::{AccessKind, Instruction, Memory, SiteId};

/// The poison in one region. Below 256 it is the label of every byte.
pub(super) type Content = u32;
pub(super) const STALE: Content = Poison::GARBAGE as Content;
const FIRST_MIXED: Content = 256;
const FIRST_LABEL: usize = Poison::GARBAGE as usize + 1;

/// Where stale bytes lay, and the first instruction to read them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Origin {
    pub memory: Memory,
    pub reader: SiteId,
}

/// The origins that labels stand for.
#[derive(Default)]
pub(super) struct Origins(Vec<Origin>);

impl Origins {
    /// The last label stands for every origin that finds no room.
    pub fn label(&mut self, origin: Origin) -> u8 {
        let index = self.0.iter().position(|&known| known == origin).unwrap_or(self.0.len());
        if index == self.0.len() && FIRST_LABEL + index < usize::from(u8::MAX) {
            self.0.push(origin);
        }
        (FIRST_LABEL + index) as u8
    }

    pub fn of(&self, label: u8) -> Option<Origin> {
        self.0.get(usize::from(label).checked_sub(FIRST_LABEL)?).copied()
    }
}

#[derive(Default)]
struct Outcome {
    /// The content of each region written.
    written: Vec<Content>,
    stored: Vec<Stain>,
}

/// An op, what it reads on chip, and the poison that it reads in GM.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Input {
    op: usize,
    read: Vec<Content>,
    loaded: Vec<Stain>,
}

pub(super) struct Transfers<'a> {
    pub origins: Origins,
    regions: &'a Regions,
    machine: Machine<Poison>,
    mixed: Vec<Rc<[u8]>>,
    mixed_index: FxHashMap<Rc<[u8]>, Content>,
    outcomes: Vec<Outcome>,
    outcome_index: FxHashMap<Input, usize>,
    input: Input,
}

impl<'a> Transfers<'a> {
    pub fn new(regions: &'a Regions) -> Self {
        Self {
            origins: Origins::default(),
            regions,
            machine: Machine::new(regions.buffer_sizes, Poison::default()),
            mixed: Vec::new(),
            mixed_index: FxHashMap::default(),
            outcomes: Vec::new(),
            outcome_index: FxHashMap::default(),
            input: Input::default(),
        }
    }

    /// Updates the `cells` of a block, and returns the poison that goes to GM.
    pub fn apply(&mut self, event: &Event, loaded: Vec<Stain>, cells: &mut [Content]) -> &[Stain] {
        let regions = self.regions;
        let touches = &regions.touches[event.op_index];
        let cell = |touch: &Touch| regions.cell(*touch, event.issue.sub_block);
        self.input.read.clear();
        self.input.read.extend(reads(touches).map(|touch| cells[cell(touch)]));
        let is_clean = loaded.is_empty() && self.input.read.iter().all(|&content| content == 0);
        if is_clean && !leaves_garbage(&event.op.instruction) {
            writes(touches).for_each(|touch| cells[cell(touch)] = 0);
            return &[];
        }
        (self.input.op, self.input.loaded) = (event.op_index, loaded);
        let index =
            self.outcome_index.get(&self.input).copied().unwrap_or_else(|| self.work_out(event));
        let outcome = &self.outcomes[index];
        writes(touches)
            .zip(&outcome.written)
            .for_each(|(touch, &content)| cells[cell(touch)] = content);
        &outcome.stored
    }

    fn work_out(&mut self, event: &Event) -> usize {
        let (regions, input) = (self.regions, self.input.clone());
        let touches = &regions.touches[event.op_index];
        for (touch, &content) in reads(touches).zip(&input.read) {
            self.lay_out(&regions.regions[touch.region as usize], content, event.op.site);
        }
        self.machine.domain.loaded.clone_from(&input.loaded);
        self.machine.execute(&event.op.instruction, Issue::default());
        let written = writes(touches).map(|touch| self.take_in(*touch)).collect();
        self.outcomes
            .push(Outcome { written, stored: std::mem::take(&mut self.machine.domain.stored) });
        self.outcome_index.insert(input, self.outcomes.len() - 1);
        self.outcomes.len() - 1
    }

    /// Puts `content` into the machine, labelling the stale bytes that `reader` is the first to read.
    fn lay_out(&mut self, region: &Region, content: Content, reader: SiteId) {
        let mixed = content.checked_sub(FIRST_MIXED).map(|index| &*self.mixed[index as usize]);
        let has_unread = mixed.map_or(content == STALE, |bytes| bytes.contains(&Poison::GARBAGE));
        let label = if has_unread {
            self.origins.label(Origin { memory: region.memory, reader })
        } else {
            0
        };
        let labelled = |byte: u8| if byte == Poison::GARBAGE { label } else { byte };
        let memory = &mut self.machine.chip[Space::of(region.memory, 0)];
        let mut done = 0;
        for span in &region.spans {
            let dst = &mut memory[span.clone()];
            match mixed {
                Some(bytes) => dst
                    .iter_mut()
                    .zip(&bytes[done..])
                    .for_each(|(dst, &byte)| *dst = labelled(byte)),
                None => dst.fill(labelled(content as u8)),
            }
            done += span.len();
        }
    }

    /// Interns what the machine holds in a region.
    fn take_in(&mut self, touch: Touch) -> Content {
        let region = &self.regions.regions[touch.region as usize];
        let memory =
            &self.machine.chip[Space::of(region.memory, touch.sub_block.unwrap_or(0).into())];
        let spans: Vec<&[u8]> = region.spans.iter().map(|span| &memory[span.clone()]).collect();
        let bytes = spans.concat();
        if bytes[1..] == bytes[..bytes.len() - 1] {
            return bytes[0].into();
        }
        if let Some(&known) = self.mixed_index.get(&*bytes) {
            return known;
        }
        let (bytes, content) = (Rc::<[u8]>::from(bytes), FIRST_MIXED + self.mixed.len() as Content);
        self.mixed.push(bytes.clone());
        self.mixed_index.insert(bytes, content);
        content
    }
}

fn reads(touches: &[Touch]) -> impl Iterator<Item = &Touch> {
    touches.iter().filter(|touch| touch.kind != AccessKind::Write)
}

fn writes(touches: &[Touch]) -> impl Iterator<Item = &Touch> {
    touches.iter().filter(|touch| touch.kind != AccessKind::Read)
}

/// Whether the instruction can write undefined padding even when all that it reads is defined.
fn leaves_garbage(instruction: &Instruction) -> bool {
    match instruction {
        Instruction::Mmad(mmad) => !mmad.m.is_multiple_of(16) || !mmad.n.is_multiple_of(16),
        Instruction::DataCopyPad(copy) => !copy.dst.memory.is_gm(),
        Instruction::Reduce(reduce) => reduce.by_block,
        _ => false,
    }
}
