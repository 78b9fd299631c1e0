//! What each distinct instruction costs, worked out once before the simulation.

use rustc_hash::FxHashMap;

use super::handover::Span;
use super::transfer::{Transfer, converting_cycles};
use crate::Chip;
use crate::schedule::{
    Access, AccessKind, CrossCoreFlag, Element, Flag, Instruction, Memory, Mmad, Op, Pipe, Vector,
};

/// The bytes that one repeat of a vector instruction covers.
const REPEAT_BYTES: u64 = 256;

/// An instruction as the simulator sees it.
pub(super) struct Cost {
    pub pipe: Pipe,
    /// One bit for each pipe that a core must have, or the instruction compiles to nothing.
    pub needs: u8,
    pub action: Action,
}

pub(super) enum Action {
    /// Costs its issue and no more.
    Nothing,
    /// Work that shares nothing with other pipes.
    Work {
        cycles: f64,
        latency: f64,
    },
    /// A load from L1, which a copy into L1 slows.
    Load {
        cycles: f64,
    },
    /// `cycles` is indexed by whether HF32 is on.
    Mmad {
        cycles: [f64; 2],
        unit_flag: Option<UnitFlag>,
    },
    /// A Fixpipe that stays on the chip.
    Drain {
        cycles: f64,
        unit_flag: Option<UnitFlag>,
    },
    /// A copy from or to GM.
    Transfer {
        transfer: Box<Transfer>,
        unit_flag: Option<UnitFlag>,
    },
    /// `flag` counts the distinct flags of the schedule.
    Set {
        flag: usize,
        to: Pipe,
    },
    Wait {
        flag: usize,
    },
    Lock {
        mutex: usize,
        blocks: bool,
    },
    Unlock {
        mutex: usize,
    },
    Barrier,
    BarrierAll,
    Signal(CrossCoreFlag),
    Await(CrossCoreFlag),
    SyncAll {
        vector_only: bool,
    },
    /// Sets whether HF32 is on, and whether writes to GM add. `None` leaves a mode as it is.
    SetModes {
        hf32: Option<bool>,
        adds: Option<bool>,
    },
}

/// An instruction's part in the handover of L0C.
#[derive(Clone, Copy)]
pub(super) struct UnitFlag {
    pub span: Span,
    /// Mode 3: each unit goes to the other pipe as soon as this instruction is done with it.
    pub releases: bool,
}

/// The costs of a schedule's ops, by index.
pub(super) struct Costs {
    pub ops: Vec<Cost>,
    pub flag_count: usize,
    pub mutex_count: usize,
}

impl Costs {
    pub fn new(ops: &[Op], chip: &Chip) -> Self {
        let mut flags = FxHashMap::default();
        let mut mutex_count = 0;
        let ops = ops.iter().map(|op| Cost::new(&op.instruction, chip, &mut flags));
        let ops: Vec<Cost> = ops.collect();
        for cost in &ops {
            if let Action::Lock { mutex, .. } | Action::Unlock { mutex } = cost.action {
                mutex_count = mutex_count.max(mutex + 1);
            }
        }
        Self { ops, flag_count: flags.len(), mutex_count }
    }

    pub fn transfer(&self, op: u32) -> Option<&Transfer> {
        match &self.ops[op as usize].action {
            Action::Transfer { transfer, .. } => Some(transfer),
            _ => None,
        }
    }
}

impl Cost {
    fn new(
        instruction: &Instruction,
        chip: &Chip,
        flags: &mut FxHashMap<(Pipe, Pipe, i32), usize>,
    ) -> Self {
        let pipe = instruction.pipe();
        let mut needs = 1 << pipe as u8;
        let mut index_of = |flag: &Flag| {
            needs = 1 << flag.from as u8 | 1 << flag.to as u8;
            let next = flags.len();
            *flags.entry((flag.from, flag.to, flag.id)).or_insert(next)
        };
        let action = match instruction {
            Instruction::SetFlag(flag) => Action::Set { flag: index_of(flag), to: flag.to },
            Instruction::WaitFlag(flag) => Action::Wait { flag: index_of(flag) },
            Instruction::PipeBarrier(barrier) => match barrier.pipe {
                None => Action::BarrierAll,
                // The 3510 orders vector instructions itself, and emits nothing for this.
                Some(Pipe::V) => Action::Nothing,
                Some(_) => Action::Barrier,
            },
            Instruction::Lock(mutex) => {
                Action::Lock { mutex: mutex.id.into(), blocks: !mutex.non_blocking }
            }
            Instruction::Unlock(mutex) => Action::Unlock { mutex: mutex.id.into() },
            Instruction::CrossCoreSetFlag(flag) => Action::Signal(*flag),
            Instruction::CrossCoreWaitFlag(flag) => Action::Await(*flag),
            Instruction::SyncAll(sync) => Action::SyncAll { vector_only: sync.aiv_only },
            Instruction::SetHf32(switch) => Action::SetModes { hf32: Some(switch.on), adds: None },
            Instruction::SetAtomicAdd(atomic) => {
                Action::SetModes { hf32: None, adds: Some(atomic.element.is_some()) }
            }
            Instruction::InitSocState(_) => {
                Action::SetModes { hf32: Some(false), adds: Some(false) }
            }
            _ => work(instruction, chip),
        };
        Self { pipe, needs, action }
    }
}

/// The action of an instruction that moves or computes data.
fn work(instruction: &Instruction, chip: &Chip) -> Action {
    let accesses = instruction.accesses();
    let Some(written) = accesses.iter().find(|access| access.kind != AccessKind::Read) else {
        return Action::Nothing;
    };
    let in_l0c = accesses.iter().find(|access| access.operand.memory == Memory::L0C);
    let unit_flag = match instruction {
        Instruction::Mmad(mmad) => UnitFlag::new(mmad.unit_flag, in_l0c),
        Instruction::Fixpipe(fixpipe) => UnitFlag::new(fixpipe.unit_flag, in_l0c),
        _ => None,
    };
    if let Some(transfer) = accesses.iter().find_map(|it| Transfer::new(instruction, it, chip)) {
        return Action::Transfer { transfer: Box::new(transfer), unit_flag };
    }
    let bytes = written.pattern.moved as f64;
    let vector = |repeats: u64| Action::Work {
        cycles: (repeats * REPEAT_BYTES) as f64 / chip.vector_bytes_per_cycle,
        latency: chip.vector_latency_cycles,
    };
    let local = bytes / chip.local_copy_bytes_per_cycle;
    let narrow_path = bytes / chip.bias_bytes_per_cycle;
    match (instruction, instruction.pipe()) {
        (Instruction::Mmad(mmad), _) => Action::Mmad {
            cycles: [false, true].map(|hf32| mmad_cycles(mmad, hf32, chip)),
            unit_flag,
        },
        (Instruction::Vector(op), _) => vector(repeats(op)),
        (Instruction::Reduce(op), _) => vector(op.repeat_times.into()),
        // Each repeat stores two registers.
        (Instruction::Interleave(_), _) => vector(2 * written.pattern.moved.div_ceil(REPEAT_BYTES)),
        (Instruction::LoadBias(_) | Instruction::LoadMxScales(_), _) => {
            Action::Load { cycles: narrow_path }
        }
        (Instruction::DataCopy(_), Pipe::Fix) => {
            Action::Work { cycles: narrow_path, latency: chip.mte1_latency_cycles }
        }
        (Instruction::Fixpipe(fixpipe), _) => {
            Action::Drain { cycles: local.max(converting_cycles(fixpipe)), unit_flag }
        }
        (_, Pipe::Mte1) => Action::Load { cycles: bytes / chip.mte1_bytes_per_cycle },
        (_, Pipe::V) => vector(written.pattern.moved.div_ceil(REPEAT_BYTES)),
        _ => Action::Work { cycles: local, latency: chip.mte1_latency_cycles },
    }
}

impl UnitFlag {
    fn new(mode: u8, in_l0c: Option<&Access>) -> Option<Self> {
        let pattern = &in_l0c.filter(|_| mode >= 2)?.pattern;
        let span = Span { start: pattern.start as f64, end: pattern.end() as f64 };
        Some(Self { span, releases: mode == 3 })
    }
}

fn mmad_cycles(mmad: &Mmad, hf32: bool, chip: &Chip) -> f64 {
    let rate = match mmad.a.element {
        Element::F32 if hf32 => chip.hf32_macs_per_cycle,
        Element::F32 => chip.fp32_macs_per_cycle,
        // A cycle takes one fractal of each operand, whatever their type.
        element => chip.fp16_macs_per_cycle * element.per_block() as f64 / 16.0,
    };
    let padded = |size: u16, unit: u64| u64::from(size).next_multiple_of(unit) as f64;
    let macs = padded(mmad.m, 16) * padded(mmad.n, 16) * padded(mmad.k, mmad.a.element.per_block());
    macs / rate + chip.mmad_gap_cycles
}

fn repeats(op: &Vector) -> u64 {
    if let Some(repeat) = op.repeat {
        return repeat.times.into();
    }
    let operands = [Some(op.dst), op.src0, op.src1].into_iter().flatten();
    let widest = operands.map(|operand| operand.element.bytes()).max().unwrap_or(1);
    (u64::from(op.count) * widest).div_ceil(REPEAT_BYTES)
}
