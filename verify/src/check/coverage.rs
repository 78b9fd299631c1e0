//! A kernel reads all the input that its result depends on, and writes nothing but that result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::execution::Execution;
use super::extents::{Extents, Shortfall, element_name};
use super::plane::Plane;
use super::program::{Place, Program};
use super::report::{Account, Fault, Report};
use crate::problem::Role;
use crate::schedule::{Access, AccessKind, Buffer, Memory, Pattern};
use crate::{Code, GroupAxis};

/// Visits each step whose access to `buffer` is of interest, leaving out repeats of the same bytes.
fn each_access<'a>(
    program: &'a Program,
    buffer: Buffer,
    is_wanted: impl Fn(Place, &Access) -> bool,
    mut visit: impl FnMut(Place, &'a Pattern, i64),
) {
    let mut ids = FxHashMap::<&Pattern, u32>::default();
    let accesses = Vec::from_iter(program.ops.iter().map(|facts| {
        let access = facts.gm().filter(|access| access.operand.memory == Memory::Gm(buffer))?;
        let next = ids.len() as u32;
        Some((access, *ids.entry(&access.pattern).or_insert(next)))
    }));
    let mut seen = FxHashSet::default();
    for (core, issued) in (0..).zip(&program.schedule.cores).take_while(|_| !ids.is_empty()) {
        for (step, issued) in (0..).zip(&issued.steps) {
            let Some((access, id)) = accesses[issued.op as usize] else { continue };
            let (place, offset) = (Place { core, step }, issued.gm_offset);
            if is_wanted(place, access) && seen.insert((id, offset)) {
                visit(place, &access.pattern, offset);
            }
        }
    }
}

/// Finds writes to an output's gaps or unused rows, and reads of an empty group's weights.
pub(super) fn check_strays(program: &Program, extents: &Extents, report: &mut Report) {
    let has_empty_group = extents.work.groups().iter().any(|group| group.is_empty());
    for placement in program.schedule.placements() {
        let role = placement.tensor.role;
        let is_weights = role == Role::B && extents.work.problem.group_axis == GroupAxis::M;
        if !extents.has_outside(role.into()) || !(role.is_output() || is_weights && has_empty_group)
        {
            continue;
        }
        let is_wanted = |_, access: &Access| is_weights || access.kind != AccessKind::Read;
        each_access(program, role.into(), is_wanted, |place, pattern, offset| {
            let mut first = None;
            extents.outside(role.into(), pattern, offset, |area| {
                let byte = area.first_run().start;
                // A gap between the rows of live weights may be read.
                first = first
                    .or(Some(byte).filter(|_| !is_weights || placement.locate(byte).is_some()));
            });
            let Some(byte) = first else { return };
            let (fault, verb, why) = match (is_weights, placement.locate(byte)) {
                (true, _) => {
                    (Fault::warning(Code::OutOfBounds, "weights"), "reads", "whose group is empty")
                }
                (_, Some(_)) => (
                    Fault::error(Code::OutOfBounds, "unused"),
                    "writes",
                    "which lies past the last group",
                ),
                (_, None) => (
                    Fault::error(Code::OutOfBounds, "gap"),
                    "writes",
                    "which lies between its rows",
                ),
            };
            report.add(fault.at(program.site(place)), || {
                let (name, element) =
                    (program.op(place).instruction.name(), element_name(&placement, byte));
                Account::new(format!("{name} {verb} {element}, {why}"))
                    .side(program.site(place), program.actor(place))
            });
        });
    }
}

/// Finds input that no core reads. An atomic addition reads what it adds to.
pub(super) fn check_reads(execution: &Execution, extents: &Extents, report: &mut Report) {
    let program = &execution.program;
    let is_input =
        |role: Role| !role.is_output() || role == Role::C && extents.work.problem.accumulate;
    let reads = |place, access: &Access| {
        access.kind == AccessKind::Read || execution.modes.at(place).atomic_add.is_some()
    };
    for placement in program.schedule.placements().filter(|it| is_input(it.tensor.role)) {
        let role = placement.tensor.role;
        let mut plane = Plane::<bool>::new(program, role.into());
        each_access(program, role.into(), reads, |_, pattern, offset| {
            plane.update(pattern, offset, |_, is_read| *is_read = true);
        });
        let Some(unread) = Shortfall::find(&plane, extents.needed(role), |is_read| !is_read) else {
            continue;
        };
        report.add(Fault::error(Code::Mismatch, role.into()), || {
            let account = Account::new(format!(
                "the result depends on {} elements of `{role}` that no core reads; the first is {}",
                unread.elements(&placement),
                element_name(&placement, unread.first),
            ));
            match role {
                Role::C => account.help("to accumulate, read C or add to it atomically"),
                _ => account
                    .help("look for a step that is skipped, or an offset that wraps or repeats"),
            }
        });
    }
}
