//! Follows poison from stale memory to the output, and finds the output that nothing writes.
//!
//! On-chip buffers, the workspace and the output start stale, and so do the gaps of an input. Stale
//! bytes may be copied and multiplied freely; it is a fault only if the output holds some of them
//! when the kernel ends.

use std::ops::Range;

use super::execution::{Event, Execution};
use super::extents::{Extents, Shortfall, element_name, place_name};
use super::mismatch::Mismatch;
use super::plane::{Area, Plane};
use super::poison::Stain;
use super::program::{Place, Program};
use super::regions::Regions;
use super::report::{Account, Fault, Report};
use super::transfer::{Content, Origin, Origins, STALE, Transfers};
use crate::Code;
use crate::problem::Role;
use crate::schedule::{Access, AccessKind, Buffer, Memory, Placement};

/// Bytes of an output or the workspace.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// The last store to them.
    store: Option<Place>,
    /// Their poison, or 0.
    label: u8,
    /// Whether they had values at the launch.
    is_input: bool,
}

/// Who stored each byte, by buffer.
pub(super) struct Output([Option<Plane<Cell>>; Buffer::ALL.len()]);

pub(super) fn check(
    execution: &Execution,
    regions: &Regions,
    extents: &Extents,
    report: &mut Report,
) -> Output {
    let (program, schedule) = (&execution.program, execution.program.schedule);
    let plane = |buffer: Buffer| (!buffer.is_read_only()).then(|| Plane::new(program, buffer));
    let output = Output(Buffer::ALL.map(plane));
    let mut flow = Flow { transfers: Transfers::new(regions), extents, output };
    if let (Some(c), true) = (&mut flow.output.0[Buffer::C as usize], schedule.problem.accumulate) {
        extents
            .taking_part(Role::C)
            .iter()
            .for_each(|it| c.update(it, 0, |_, it| it.is_input = true));
    }
    let mut blocks = vec![Vec::new(); execution.block_count()];
    for turn in execution.rounds().iter().flatten() {
        let cells = &mut blocks[turn.block];
        cells.resize(regions.cell_count(), STALE);
        execution.replay(turn, |event| flow.step(&event, program.ops[event.op_index].gm(), cells));
        if turn.is_last {
            *cells = Vec::new();
        }
    }
    for placement in schedule.placements() {
        flow.output.check(program, &placement, extents, &flow.transfers.origins, report);
    }
    flow.output
}

struct Flow<'a> {
    transfers: Transfers<'a>,
    extents: &'a Extents,
    output: Output,
}

impl Flow<'_> {
    fn step(&mut self, event: &Event, gm: Option<&Access>, cells: &mut [Content]) {
        let Some((access, Memory::Gm(buffer))) = gm.map(|access| (access, access.operand.memory))
        else {
            self.transfers.apply(event, Vec::new(), cells);
            return;
        };
        let (offset, origins) = (event.issue.gm_offset, &mut self.transfers.origins);
        let origin = Origin { memory: access.operand.memory, reader: event.op.site };
        let shifted = |run: Range<u64>, by: i64| {
            run.start.wrapping_add_signed(by)..run.end.wrapping_add_signed(by)
        };
        let mut loaded = Vec::new();
        let mut load = |area: &Area, label| {
            loaded.extend(area.runs().map(|run| Stain { bytes: shifted(run, -offset), label }));
        };
        let Some(plane) = &mut self.output.0[buffer as usize] else {
            self.extents
                .outside(buffer, &access.pattern, offset, |area| load(area, origins.label(origin)));
            self.transfers.apply(event, disjoint(loaded), cells);
            return;
        };
        let mut read = |cell: &Cell| match cell.store.is_some() || cell.is_input {
            true => cell.label,
            false => origins.label(origin),
        };
        if access.kind == AccessKind::Read {
            plane.visit(&access.pattern, offset, |area, cell| match read(cell) {
                0 => {}
                label => load(area, label),
            });
            self.transfers.apply(event, disjoint(loaded), cells);
            return;
        }
        let adds = event.issue.mode.atomic_add.is_some();
        plane.update(&access.pattern, offset, |_, cell| {
            (cell.label, cell.store) = (if adds { read(cell) } else { 0 }, Some(event.place));
        });
        for stain in self.transfers.apply(event, Vec::new(), cells) {
            plane.update_run(shifted(stain.bytes.clone(), offset), &mut |_, cell| {
                cell.label = stain.label
            });
        }
    }
}

/// Sorts the stains, and joins those that meet, so that equal poison has one spelling.
fn disjoint(mut stains: Vec<Stain>) -> Vec<Stain> {
    stains.sort_unstable_by_key(|stain| stain.bytes.start);
    stains.dedup_by(|next, kept| {
        let joins = next.label == kept.label && next.bytes.start <= kept.bytes.end;
        if joins {
            kept.bytes.end = kept.bytes.end.max(next.bytes.end);
        }
        joins
    });
    stains
}

impl Output {
    fn check(
        &self,
        program: &Program,
        placement: &Placement,
        extents: &Extents,
        origins: &Origins,
        report: &mut Report,
    ) {
        let role = placement.tensor.role;
        let Some(plane) = &self.0[Buffer::from(role) as usize] else { return };
        let mut last_store = None;
        for pattern in extents.taking_part(role) {
            plane.visit(pattern, 0, |area, cell| {
                let Some(store) = cell.store.filter(|_| cell.label != 0) else { return };
                let (origin, site) = (origins.of(cell.label), program.site(store));
                let fault = Fault::error(Code::Uninitialised, "output");
                let fault = fault.between(site, origin.map_or(site, |origin| origin.reader));
                let is_new = last_store.replace((store, cell.label)) != Some((store, cell.label));
                report.add_times(fault, is_new.into(), || {
                    let element = element_name(placement, area.first_run().start);
                    stale_output(program, origin, store, &element)
                });
            });
        }
        if let Some(unwritten) =
            Shortfall::find(plane, extents.needed(role), |it| it.store.is_none())
        {
            report.add(Fault::error(Code::Mismatch, "unwritten"), || {
                let output =
                    if role == Role::C { "the output".to_owned() } else { format!("`{role}`") };
                Account::new(format!(
                    "{} of the {} elements of {output} are never written; the first is {}",
                    unwritten.elements(placement),
                    placement.tensor.elements(),
                    element_name(placement, unwritten.first),
                ))
            });
        }
    }

    /// Reports a wrong element, with the store that wrote it.
    pub fn blame(&mut self, program: &Program, mismatch: Mismatch, report: &mut Report) {
        let Mismatch { role, place: place @ [matrix, row, column], count, .. } = mismatch;
        let plane = self.0[Buffer::from(role) as usize].as_mut();
        let Some((placement, plane)) = program.schedule.placement(role).zip(plane) else { return };
        let element = placement.tensor.matrix_offset(matrix) + placement.offset(row, column);
        let (mut store, byte) = (None, placement.bytes_of(element));
        plane.update_run(byte..byte + 1, &mut |_, cell| store = cell.store);
        let stored = store.map(|store| {
            let block = block_name(program, &placement, store);
            format!(", in {block} from {}", program.core(store.core).id)
        });
        let account = Account::new(format!(
            "{} {mismatch}{}; {count} of {} elements are wrong",
            place_name(role, place),
            stored.unwrap_or_default(),
            placement.tensor.elements(),
        ));
        let side = |account: Account, store| {
            account.side(program.site(store), format!("{} stores it", program.actor(store)))
        };
        report.add(Fault::error(Code::Mismatch, "value"), || store.into_iter().fold(account, side));
    }
}

fn stale_output(program: &Program, origin: Option<Origin>, store: Place, element: &str) -> Account {
    let account = match origin {
        Some(Origin { memory, reader }) => {
            Account::new(format!("stale bytes of {memory} reach the output at {element}"))
                .side(reader, format!("reads bytes of {memory} that hold nothing defined"))
        }
        None => Account::new(format!("stale bytes reach the output at {element}")),
    };
    account.side(program.site(store), format!("{} stores the result", program.actor(store)))
}

/// The block of the output that a store covers, by its first and last element.
fn block_name(program: &Program, placement: &Placement, store: Place) -> String {
    let pattern = program.facts(store).gm().map(|access| &access.pattern);
    let ends = pattern.map_or([0; 2], |pattern| [pattern.start, pattern.end() - 1]);
    let [first, last] =
        ends.map(|byte| element_name(placement, (byte + program.gm_offset(store)) as u64));
    format!("the block {first} to {last}")
}
