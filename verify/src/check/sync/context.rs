//! What every part of a run shares, and the words for its flags.

use super::actions::Actions;
use super::claim::Claim;
use crate::check::clock::Horizons;
use crate::check::program::{Place, Program};
use crate::check::report::{Account, Fault, Report};
use crate::schedule::{Flag, Instruction};
use crate::{Code, Severity};

pub(super) struct Context<'a> {
    pub program: &'a Program<'a>,
    pub actions: &'a Actions,
    pub claims: &'a [Option<Claim>],
    pub horizons: Horizons,
    pub report: &'a mut Report,
}

impl Context<'_> {
    pub fn left_set(&mut self, set: Place, severity: Severity) {
        let (program, site) = (self.program, self.program.site(set));
        self.report.add(Fault::new(Code::Deadlock, severity, "left-set").at(site), || {
            let name = flag_name(&program.op(set).instruction);
            let surplus = surplus(program, set);
            Account::new(format!("{name} is still set when the kernel ends{surplus}"))
                .side(site, format!("{} sets it, and nothing clears it", program.actor(set)))
                .help("the next kernel on this core would find it set; clear it on every path")
        });
    }
}

/// Names what a flag, lock or barrier acts on.
pub(super) fn flag_name(instruction: &Instruction) -> String {
    match instruction {
        Instruction::SetFlag(Flag { from, to, id, .. })
        | Instruction::WaitFlag(Flag { from, to, id, .. }) => {
            format!("flag {from}_{to} {id}")
        }
        Instruction::CrossCoreSetFlag(flag) | Instruction::CrossCoreWaitFlag(flag) => {
            format!("cross-core flag {} (mode {})", flag.id, flag.mode)
        }
        Instruction::Lock(mutex) | Instruction::Unlock(mutex) => format!("mutex {}", mutex.id),
        Instruction::Mmad(_) | Instruction::Fixpipe(_) => "the unit flags of its tile".to_owned(),
        Instruction::PipeBarrier(_) => "all pipes".to_owned(),
        _ => instruction.name().to_owned(),
    }
}

/// The end of a message that shows a missing wait, if the core of `set` has fewer waits than sets.
pub(super) fn surplus(program: &Program, set: Place) -> String {
    let flag_of = |instruction: &Instruction| match *instruction {
        Instruction::SetFlag(flag) => Some(((flag.from, flag.to, flag.id), true)),
        Instruction::WaitFlag(flag) => Some(((flag.from, flag.to, flag.id), false)),
        _ => None,
    };
    let Some((own, _)) = flag_of(&program.op(set).instruction) else { return String::new() };
    let [sets, waits] = [true, false].map(|sets| {
        let issued = program.core(set.core).steps.iter().map(|&step| program.schedule.op(step));
        issued.filter(|op| flag_of(&op.instruction) == Some((own, sets))).count()
    });
    match sets > waits {
        true => format!("; the core has {sets} SetFlag of it and {waits} WaitFlag"),
        false => String::new(),
    }
}
