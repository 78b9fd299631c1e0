//! UnitFlag: one bit for every 512 bytes of L0C.
//!
//! With `unitFlag` 2 or 3, an `Mmad` waits until the bits of its tile are clear and a `Fixpipe` until
//! they are set; 3 then flips them. An instruction here waits for all its bits at once, where the
//! hardware takes them one by one.

use super::claim::{Claim, Mask, UNIT};
use super::context::Context;
use crate::Code;
use crate::check::clock::Clock;
use crate::check::program::{Place, Program};
use crate::check::report::{Account, Fault};

const RULE: &str = "give every Mmad of a tile 2 but the last, which takes 3, as does the Fixpipe of the same m and n";

/// The bits of one cube core.
#[derive(Default)]
pub(super) struct Units {
    set: Mask,
    /// The units whose last `Mmad` had a `unitFlag`, and those whose last had none.
    flagged: Mask,
    unflagged: Mask,
    /// The ops whose 3 set bits that may still be set, with what their completion implies.
    releases: Vec<(usize, Clock)>,
    /// The first step to find a unit in the wrong state. A later hang stems from there.
    first_held: Option<(Place, u64)>,
    has_mixed: bool,
}

impl Units {
    /// Says whether the step can start, and if so applies it. `done` is its own completion.
    pub fn pass(
        &mut self,
        place: Place,
        known: &mut Clock,
        done: Clock,
        context: &mut Context,
    ) -> bool {
        let (claims, op) = (context.claims, context.program.op_index(place));
        let Some(claim) = &claims[op] else { return true };
        if let Some(unit) =
            claim.units.first_where(&self.set, claim.is_mmad).filter(|_| claim.flag != 0)
        {
            self.first_held.get_or_insert((place, unit));
            return false;
        }
        if claim.accumulates || !claim.is_mmad {
            let others = if claim.flag == 0 { &self.flagged } else { &self.unflagged };
            if let Some(unit) = claim.units.first_where(others, true) {
                self.has_mixed = true;
                History { claims, place, unit }.report_mixed(context);
            }
        }
        let meets = |op: usize, units: &Mask| {
            claims[op].as_ref().is_some_and(|claim| claim.units.first_where(units, true).is_some())
        };
        if claim.is_mmad {
            self.flagged.assign(&claim.units, claim.flag != 0);
            self.unflagged.assign(&claim.units, claim.flag == 0);
        } else if claim.flag != 0 {
            let releases = self.releases.iter().filter(|release| meets(release.0, &claim.units));
            releases.for_each(|release| known.join(&release.1, &mut context.horizons));
        }
        if claim.flag == 3 {
            self.set.assign(&claim.units, claim.is_mmad);
            match claim.is_mmad {
                true => self.releases.push((op, done)),
                false => self.releases.retain(|release| meets(release.0, &self.set)),
            }
        }
        true
    }

    pub fn clear(&mut self) {
        (self.set, self.releases) = Default::default();
    }

    /// Reports why a step of this core waits for ever.
    pub fn hang(&self, context: &mut Context) {
        if let Some((place, unit)) = self.first_held.filter(|_| !self.has_mixed) {
            History { claims: context.claims, place, unit }.report_held(context);
        }
    }

    /// `end` is one past the core's last step.
    pub fn exit(&self, end: Place, context: &mut Context) {
        let Some(unit) = self.set.first_where(&self.set, true).filter(|_| !self.has_mixed) else {
            return;
        };
        match self.first_held {
            Some(_) => self.hang(context),
            None => History { claims: context.claims, place: end, unit }
                .report_unreleased(None, context),
        }
    }
}

/// What a core did to one unit before `place`.
struct History<'a> {
    claims: &'a [Option<Claim>],
    place: Place,
    unit: u64,
}

impl History<'_> {
    fn last(&self, program: &Program, wanted: impl Fn(&Claim) -> bool) -> Option<(Place, u8)> {
        (0..self.place.step).rev().find_map(|step| {
            let place = Place { step, ..self.place };
            let claim = self.claims[program.op_index(place)].as_ref()?;
            wanted(claim).then_some((place, claim.flag))
        })
    }

    fn last_here(&self, program: &Program, is_mmad: bool) -> Option<(Place, u8)> {
        self.last(program, |claim| claim.is_mmad == is_mmad && claim.units.contains(self.unit))
    }

    fn report_mixed(&self, context: &mut Context) {
        let program = context.program;
        let site = program.site(self.place);
        context.report.add(Fault::error(Code::UnitFlag, "mixed").at(site), || {
            let sides = [Some(self.place), self.last_here(program, true).map(|mmad| mmad.0)];
            self.account(
                program,
                "has a unitFlag on only one of two instructions that share it",
                sides,
            )
        });
    }

    fn report_held(&self, context: &mut Context) {
        let (program, held) = (context.program, Some(self.place));
        let Some(claim) = &self.claims[program.op_index(self.place)] else { return };
        let mmad = self.last_here(program, true);
        let drain = self
            .last_here(program, false)
            .filter(|drain| mmad.is_some_and(|mmad| mmad.0.step < drain.0.step));
        let (what, sides) = match (mmad, drain) {
            (Some((mmad, _)), None) if claim.accumulates => {
                ("is handed to Fixpipe before its last Mmad", [Some(mmad), held])
            }
            _ if claim.is_mmad => return self.report_unreleased(held, context),
            (None, _) => ("is awaited by a Fixpipe, but no Mmad writes it", [held, None]),
            (Some((_, 3)), Some((drain, _))) => {
                ("is awaited by a Fixpipe, but an earlier one has released it", [held, Some(drain)])
            }
            (Some((mmad, _)), _) => (
                "is never handed to Fixpipe: its last Mmad does not have unitFlag 3",
                [Some(mmad), held],
            ),
        };
        self.report(what, sides, context);
    }

    /// Blames the `Fixpipe` that should have cleared the bit, or else the `Mmad` that set it.
    fn report_unreleased(&self, waiter: Option<Place>, context: &mut Context) {
        let program = context.program;
        let mmad = self.last_here(program, true).map(|mmad| mmad.0);
        let drain =
            self.last_here(program, false).or_else(|| self.last(program, |claim| !claim.is_mmad));
        let drain = drain
            .map(|drain| drain.0)
            .filter(|drain| mmad.is_none_or(|mmad| mmad.step < drain.step));
        let what = match waiter {
            Some(_) => "is never released by a Fixpipe, so the next Mmad there hangs",
            None => "is never released by a Fixpipe, so an Mmad of the next launch will hang",
        };
        self.report(what, [drain.or(mmad), waiter.or(drain.and(mmad))], context);
    }

    fn report(&self, what: &'static str, sides: [Option<Place>; 2], context: &mut Context) {
        let (program, fault) = (context.program, Fault::error(Code::UnitFlag, what));
        let fault = sides[0].map_or(fault, |blamed| fault.at(program.site(blamed)));
        context.report.add(fault, || self.account(program, what, sides));
    }

    fn account(&self, program: &Program, what: &str, sides: [Option<Place>; 2]) -> Account {
        let (start, core) = (self.unit * UNIT, program.core(self.place.core).id);
        let account =
            Account::new(format!("L0C[{start}..{}] on {core} {what}", start + UNIT)).help(RULE);
        sides.into_iter().flatten().fold(account, |account, place| {
            let flag = self.claims[program.op_index(place)].as_ref().map_or(0, |claim| claim.flag);
            let name = program.op(place).instruction.name();
            account.side(program.site(place), format!("{name} with unitFlag {flag}"))
        })
    }
}
