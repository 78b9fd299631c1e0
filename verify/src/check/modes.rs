//! Sticky modes, which take effect in program order, and the rules on a kernel's entry and exit.

use super::program::{Place, Program};
use super::report::{Account, Fault, Report};
use crate::machine::{Control, Mode};
use crate::schedule::{AccessKind, Element, Instruction, OutLayout, Pipe};
use crate::{Code, Dtype};

/// For each core, the steps from which each mode holds.
pub(super) struct Modes(Vec<Vec<(u32, Mode)>>);

impl Modes {
    pub fn at(&self, place: Place) -> Mode {
        let changes = &self.0[place.core as usize];
        let past = changes.partition_point(|&(step, _)| step < place.step);
        past.checked_sub(1).map_or_else(Mode::default, |last| changes[last].1)
    }
}

pub(super) fn check(program: &Program, report: &mut Report) -> Modes {
    let cores = 0..program.schedule.cores.len() as u32;
    Modes(cores.map(|core| Scan::new(program, report, core).run()).collect())
}

struct Scan<'a> {
    program: &'a Program<'a>,
    report: &'a mut Report,
    place: Place,
    mode: Mode,
    is_initialised: bool,
    /// The last steps that set these modes.
    hf32_set: Place,
    atomic_set: Place,
    /// In the order of [`Control::BITS`].
    control_set: [Place; Control::BITS.len()],
    /// The last `Mmad` with a `unitFlag`, and whether it ran in row-major order.
    flagged_mmad: Option<(Place, bool)>,
    /// The last step that moves data, if no `PIPE_ALL` has followed it.
    undrained: Option<Place>,
}

impl<'a> Scan<'a> {
    fn new(program: &'a Program, report: &'a mut Report, core: u32) -> Self {
        let place = Place { core, step: 0 };
        Self {
            program,
            report,
            place,
            mode: Mode::default(),
            is_initialised: false,
            hf32_set: place,
            atomic_set: place,
            control_set: [place; _],
            flagged_mmad: None,
            undrained: None,
        }
    }

    fn run(mut self) -> Vec<(u32, Mode)> {
        let mut changes = Vec::new();
        for (index, &step) in self.program.core(self.place.core).steps.iter().enumerate() {
            self.place.step = index as u32;
            let facts = &self.program.ops[step.op as usize];
            let instruction = &self.program.schedule.op(step).instruction;
            if !facts.accesses.is_empty() {
                self.moves_data(instruction);
            } else if facts.pipe == Pipe::S {
                let before = self.mode;
                self.switch(instruction);
                changes.extend((self.mode != before).then_some((self.place.step, self.mode)));
            }
        }
        self.exit();
        changes
    }

    fn switch(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::InitSocState(_) => {
                self.mode = Mode { control: self.mode.control.initialised(), ..Mode::default() };
                self.is_initialised = true;
            }
            Instruction::SetHf32(switch) => {
                (self.mode.hf32, self.hf32_set) = (switch.on, self.place)
            }
            Instruction::SetHf32TiesAway(switch) => self.mode.hf32_ties_away = switch.on,
            Instruction::SetMmadRowMajor(switch) => self.mode.mmad_row_major = switch.on,
            Instruction::SetInfNan(switch) => self.set_control(Control::INF_NAN, switch.on),
            Instruction::SetControlBit(control) => self.set_control(control.bit, control.on),
            Instruction::SetAtomicAdd(atomic) => {
                (self.mode.atomic_add, self.atomic_set) = (atomic.element, self.place);
            }
            Instruction::PipeBarrier(barrier) if barrier.pipe.is_none() => self.undrained = None,
            Instruction::SyncAll(_) => self.undrained = None,
            _ => {}
        }
    }

    fn set_control(&mut self, bit: u8, on: bool) {
        let Some(index) = Control::BITS.iter().position(|&known| known == bit) else {
            let what = format!("bit {bit} of CTRL is not modelled");
            return self.raise(
                Fault::error(Code::Unsupported, "control"),
                &what,
                self.place,
                "sets it",
                None,
            );
        };
        self.mode.control.set(bit, on);
        self.control_set[index] = self.place;
    }

    fn moves_data(&mut self, instruction: &Instruction) {
        let (program, place) = (self.program, self.place);
        self.undrained = Some(place);
        if !std::mem::replace(&mut self.is_initialised, true) {
            let what =
                "the kernel starts without InitSocState(), in the modes that the last kernel left";
            self.raise(
                Fault::warning(Code::Mode, "entry"),
                what,
                place,
                "its first transfer",
                None,
            );
        }
        match instruction {
            Instruction::Mmad(mmad) => {
                if mmad.unit_flag != 0 {
                    self.flagged_mmad = Some((place, self.mode.mmad_row_major));
                }
                let wants_fp32 = program.schedule.problem.dtype == Dtype::Fp32;
                if self.mode.hf32 && wants_fp32 && mmad.a.element == Element::F32 {
                    let what = "Mmad rounds its operands to HF32, but the problem's dtype is fp32";
                    let cause = Some((self.hf32_set, "HF32 is enabled here"));
                    self.raise(Fault::error(Code::Mode, "hf32"), what, place, "multiplies", cause);
                }
            }
            Instruction::Fixpipe(fixpipe) if fixpipe.unit_flag != 0 => {
                let by_rows = fixpipe.layout == OutLayout::Nd;
                if let Some((mmad, _)) = self.flagged_mmad.filter(|mmad| mmad.1 != by_rows) {
                    let what = match by_rows {
                        true => {
                            "with unitFlag, row-major output needs SetMMRowMajor() before the Mmad"
                        }
                        false => {
                            "with unitFlag, this layout needs SetMMColumnMajor() before the Mmad"
                        }
                    };
                    let cause = Some((mmad, "the Mmad fills it in the other order"));
                    self.raise(
                        Fault::warning(Code::UnitFlag, "order"),
                        what,
                        place,
                        "drains L0C",
                        cause,
                    );
                }
            }
            _ => {}
        }
        let Some(element) = self.mode.atomic_add else { return };
        let store = program.facts(place).gm().filter(|access| access.kind != AccessKind::Read);
        let cause = Some((self.atomic_set, "the atomic type is set here"));
        if store.is_some_and(|store| store.operand.element != element) {
            let what = "a store adds atomically in a type that is not its destination's";
            self.raise(Fault::error(Code::BadOperand, "atomic"), what, place, "stores", cause);
        } else if store.is_some() && !Mode::ATOMIC_TYPES.contains(&element) {
            let what = &format!("atomic addition of {element} is not modelled");
            self.raise(Fault::error(Code::Unsupported, "atomic"), what, place, "stores", cause);
        }
    }

    fn exit(&mut self) {
        if self.mode.atomic_add.is_some() {
            let what = "atomic addition is left on for the next kernel; call DisableDmaAtomic()";
            self.raise(
                Fault::warning(Code::Mode, "atomic"),
                what,
                self.atomic_set,
                "enables it",
                None,
            );
        }
        if self.mode.hf32 {
            let what = "HF32 is left on for the next kernel";
            self.raise(Fault::warning(Code::Mode, "hf32"), what, self.hf32_set, "enables it", None);
        }
        for (bit, place) in Control::BITS.into_iter().zip(self.control_set) {
            if self.mode.control.is_changed(bit) {
                let what = format!("bit {bit} of CTRL is left changed for the next kernel");
                self.raise(Fault::warning(Code::Mode, "control"), &what, place, "changes it", None);
            }
        }
        if let Some(last) = self.undrained {
            let what = "the kernel ends without PipeBarrier<PIPE_ALL>()";
            self.raise(Fault::warning(Code::Mode, "exit"), what, last, "its last transfer", None);
        }
    }

    fn raise(
        &mut self,
        fault: Fault,
        what: &str,
        place: Place,
        role: &str,
        cause: Option<(Place, &str)>,
    ) {
        let program = self.program;
        self.report.add(fault.at(program.site(place)), || {
            let role = format!("{}: {role}", program.core(place.core).id);
            let account = Account::new(what).side(program.site(place), role);
            cause
                .into_iter()
                .fold(account, |account, (cause, text)| account.side(program.site(cause), text))
        });
    }
}
