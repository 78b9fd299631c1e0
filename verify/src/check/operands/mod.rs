//! The rules that an instruction's operands alone decide: paths, types, ranges, alignments and the
//! bounds of on-chip buffers. The limits are the vendor's for the 3510.

mod copy;
mod cube;
mod flags;
mod vector;

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::program::{OpFacts, Program};
use super::report::{Account, Fault, Report};
use crate::schedule::{
    Access, AccessKind, CoreKind, Instruction, L0_BYTES_PER_SCALE, Launch, Memory, Operand, Pattern,
};
use crate::{Chip, Code};

/// No on-chip buffer is this large, so only an instruction that reads one many times moves more.
const MOST_BYTES_MOVED: u64 = 1 << 26;
/// The top of UB, past the chip's usable size, which the compiler and some vector calls may use.
const UB_RESERVED_BYTES: u64 = 8 << 10;
const FIXPIPE_BUFFER_BYTES: u64 = 4 << 10;

/// Voids the ops that cannot be executed.
pub(super) fn check(program: &mut Program, chip: &Chip, report: &mut Report) {
    let schedule = program.schedule;
    let has_sync_all =
        schedule.ops.iter().any(|op| matches!(op.instruction, Instruction::SyncAll(_)));
    for (op, facts) in schedule.ops.iter().zip(&mut program.ops) {
        let name = op.instruction.name();
        let mut is_void = facts.uses() == 0;
        for usage in facts.usage.into_iter().flatten() {
            let (launch, core) = (schedule.launch, usage.core.kind);
            let mut rules = Rules {
                name,
                chip,
                launch,
                core,
                has_sync_all,
                breaches: Vec::new(),
                is_void: false,
            };
            rules.check(&op.instruction, facts);
            is_void |= rules.is_void;
            for (fault, message) in rules.breaches {
                report.add_times(fault.at(op.site), usage.count, || {
                    Account::new(message).side(op.site, format!("issued on {}", usage.core))
                });
            }
        }
        if is_void {
            facts.void();
        }
    }
}

/// The judgement of one instruction on one kind of core.
struct Rules<'a> {
    name: &'static str,
    chip: &'a Chip,
    launch: Launch,
    core: CoreKind,
    has_sync_all: bool,
    breaches: Vec<(Fault, String)>,
    is_void: bool,
}

impl Rules<'_> {
    fn check(&mut self, instruction: &Instruction, facts: &OpFacts) {
        match instruction {
            Instruction::Nd2Nz(params) | Instruction::Dn2Nz(params) => self.copy_to_nz(params),
            Instruction::DataCopy(params) => self.block_copy(params),
            Instruction::LoadBias(params) => self.load_bias(params),
            Instruction::DataCopyPad(params) => self.padded_copy(params),
            Instruction::Fill(params) => self.fill(params),
            Instruction::LoadData(params) => self.load_data(params),
            Instruction::LoadMxScales(params) => self.load_mx_scales(params),
            Instruction::Mmad(params) => self.mmad(params),
            Instruction::Fixpipe(params) => self.fixpipe(params),
            Instruction::Vector(params) => self.vector(params, &facts.accesses),
            Instruction::Brcb(params) => self.brcb(params, &facts.accesses),
            Instruction::Interleave(params) => self.interleave(params, &facts.accesses),
            Instruction::Reduce(params) => self.reduce(params, &facts.accesses),
            _ => return self.synchronisation(instruction),
        }
        if !self.is_void {
            self.is_on_its_core(facts);
        }
        for access in &facts.accesses {
            // A wrong field explains a wrong footprint, so one is enough to report.
            if !self.is_void {
                self.footprint(access, matches!(instruction, Instruction::Vector(_)));
            }
        }
    }

    fn is_on_its_core(&mut self, facts: &OpFacts) {
        let (core, pipe) = (self.core, facts.pipe);
        let wrong = |access: &&Access| match (core, access.operand.memory) {
            (CoreKind::Cube, Memory::Ub) => access.sub_block.is_none(),
            (CoreKind::Vector, Memory::L1) => {
                !self.has_partner(CoreKind::Cube) || facts.gm().is_some()
            }
            _ => false,
        };
        if let Some(access) = facts.accesses.iter().find(wrong) {
            let memory = access.operand.memory;
            self.refuse("core", format_args!("uses {memory}, which a {core} core lacks"));
        } else if !core.has(pipe) {
            self.refuse("core", format_args!("needs the {pipe} pipe, which a {core} core lacks"));
        }
    }

    fn has_partner(&self, kind: CoreKind) -> bool {
        self.launch.kind.cores_per_block(kind) > 0
    }

    fn footprint(&mut self, access: &Access, may_rewrite: bool) {
        let (memory, pattern) = (access.operand.memory, &access.pattern);
        let verb = if access.kind == AccessKind::Read { "reads" } else { "writes" };
        let (start, end) = (pattern.start, pattern.end());
        let outside = |size: &u64| start < 0 || end as u64 > *size;
        if let Some(size) = capacity(self.chip, memory).filter(outside) {
            let what =
                format_args!("{verb} {memory}[{start}..{end}], but {memory} has {size} bytes");
            // The vendor's samples fill UB to its very end.
            if memory != Memory::Ub || outside(&(size + UB_RESERVED_BYTES)) {
                return self.fatal(Fault::error(Code::OutOfBounds, "on-chip").pooled(), what);
            }
            let what = format_args!("{what}; the rest is reserved for the compiler");
            self.note(Fault::warning(Code::OutOfBounds, "reserved"), what);
        }
        if pattern.moved > MOST_BYTES_MOVED {
            let what = format_args!("moves more than the limit of {MOST_BYTES_MOVED} bytes");
            self.fatal(Fault::error(Code::Unsupported, "size"), what);
        } else if access.kind != AccessKind::Read && !may_rewrite && overlaps_itself(pattern) {
            let what = format_args!("writes some bytes of {memory} twice, in no defined order");
            self.fatal(Fault::error(Code::BadOperand, "overlap"), what);
        }
    }

    /// Reports a fault that leaves the instruction with a clear meaning.
    fn note(&mut self, fault: Fault, what: impl Display) {
        self.breaches.push((fault, format!("{} {what}", self.name)));
    }

    fn fatal(&mut self, fault: Fault, what: impl Display) {
        self.note(fault, what);
        self.is_void = true;
    }

    fn refuse(&mut self, rule: &'static str, what: impl Display) {
        self.fatal(Fault::error(Code::BadOperand, rule), what);
    }

    fn require(&mut self, holds: bool, what: &'static str) {
        if !holds {
            self.refuse(what, what);
        }
    }

    fn within(&mut self, field: &'static str, value: impl Into<i128>, range: RangeInclusive<i128>) {
        let (value, low, high) = (value.into(), range.start(), range.end());
        if !range.contains(&value) {
            self.refuse(field, format_args!("has {field} = {value}, outside {low}..={high}"));
        }
    }

    fn multiple_of(&mut self, field: &'static str, value: impl Into<u64>, unit: u64) {
        let value = value.into();
        if !value.is_multiple_of(unit) {
            self.refuse(field, format_args!("has {field} = {value}, not a multiple of {unit}"));
        }
    }

    /// ND data in GM may start at any byte.
    fn aligned(&mut self, role: &'static str, operand: Operand, bytes: u32) {
        let Operand { memory, offset, .. } = operand;
        if !memory.is_gm() && !offset.is_multiple_of(bytes) {
            let what = format_args!(
                "needs its {role} aligned to {bytes} bytes, but it is {memory}[{offset}]"
            );
            self.fatal(Fault::error(Code::Misaligned, role), what);
        }
    }

    fn path(&mut self, src: Operand, dst: Operand, exists: bool) {
        let place = |operand: Operand| match operand.memory {
            Memory::Gm(_) => "GM".to_owned(),
            memory => memory.to_string(),
        };
        if !exists {
            self.refuse("path", format_args!("has no path from {} to {}", place(src), place(dst)));
        }
    }

    fn same_size(&mut self, src: Operand, dst: Operand) {
        let same = src.element.bits() == dst.element.bits();
        self.require(same, "has a source and a destination whose elements differ in size");
    }

    fn unmodelled(&mut self, rule: &'static str, what: impl Display) {
        self.fatal(Fault::error(Code::Unsupported, rule), format_args!("{what} is not modelled"));
    }
}

fn capacity(chip: &Chip, memory: Memory) -> Option<u64> {
    match memory {
        Memory::Gm(_) => None,
        Memory::L1 => Some(chip.l1_bytes),
        Memory::L0A => Some(chip.l0a_bytes),
        Memory::L0B => Some(chip.l0b_bytes),
        Memory::L0C => Some(chip.l0c_bytes),
        Memory::Bt => Some(chip.bias_table_bytes),
        Memory::L0AMx => Some(chip.l0a_bytes / u64::from(L0_BYTES_PER_SCALE)),
        Memory::L0BMx => Some(chip.l0b_bytes / u64::from(L0_BYTES_PER_SCALE)),
        Memory::Fb => Some(FIXPIPE_BUFFER_BYTES),
        Memory::Ub => Some(chip.ub_bytes),
    }
}

fn overlaps_itself(pattern: &Pattern) -> bool {
    if pattern.moved != pattern.run.saturating_mul(pattern.run_count()) {
        return true;
    }
    let mut span = pattern.run;
    let is_nested = pattern.axes.iter().all(|axis| {
        let clears = axis.stride >= span;
        span += axis.stride * (axis.count - 1);
        clears
    });
    if is_nested {
        return false;
    }
    let mut starts: Vec<i64> = pattern.run_starts().collect();
    starts.sort_unstable();
    starts.array_windows().any(|[low, high]| high - low < pattern.run as i64)
}
