//! Follows poison from stale memory to the output, and finds the output that nothing writes.
//!
//! On-chip buffers, the workspace and the output start stale. Stale padding may be copied and
//! multiplied freely; it is a fault only if the output holds some of it when the kernel ends.

use std::ops::Range;

use super::execution::{Event, Execution};
use super::plane::{Area, Plane};
use super::poison::Stain;
use super::program::{Place, Program};
use super::regions::Regions;
use super::report::{Account, Fault, Report};
use super::transfer::{Content, Origin, Origins, STALE, Transfers};
use crate::numerics::Mismatch;
use crate::schedule::{Access, AccessKind, Buffer, Memory};
use crate::{Code, Problem};

/// Bytes of the output or the workspace.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// The last store to them.
    store: Option<Place>,
    /// Their poison, or 0.
    label: u8,
}

/// Who stored each element of the output.
pub(super) struct Output(Plane<Cell>);

pub(super) fn check(execution: &Execution, regions: &Regions, report: &mut Report) -> Output {
    let program = &execution.program;
    let mut flow = Flow {
        transfers: Transfers::new(regions),
        c: Plane::new(program, Buffer::C),
        workspace: Plane::new(program, Buffer::Workspace),
    };
    let mut blocks = vec![Vec::new(); execution.block_count()];
    for turn in execution.rounds().iter().flatten() {
        let cells = &mut blocks[turn.block];
        cells.resize(regions.cell_count(), STALE);
        execution.replay(turn, |event| flow.step(&event, program.ops[event.op_index].gm(), cells));
        if turn.is_last {
            *cells = Vec::new();
        }
    }
    let mut output = Output(flow.c);
    output.check(program, &flow.transfers.origins, report);
    output
}

struct Flow<'a> {
    transfers: Transfers<'a>,
    c: Plane<Cell>,
    workspace: Plane<Cell>,
}

impl Flow<'_> {
    fn step(&mut self, event: &Event, gm: Option<&Access>, cells: &mut [Content]) {
        let (access, plane) = match gm.map(|access| (access, access.operand.memory)) {
            Some((access, Memory::Gm(Buffer::C))) => (access, &mut self.c),
            Some((access, Memory::Gm(Buffer::Workspace))) => (access, &mut self.workspace),
            _ => {
                self.transfers.apply(event, Vec::new(), cells);
                return;
            }
        };
        let (offset, origins) = (event.issue.gm_offset, &mut self.transfers.origins);
        let origin = Origin { memory: access.operand.memory, reader: event.op.site };
        let mut read =
            |cell: &Cell| if cell.store.is_some() { cell.label } else { origins.label(origin) };
        let shifted = |run: Range<u64>, by: i64| {
            run.start.wrapping_add_signed(by)..run.end.wrapping_add_signed(by)
        };
        if access.kind == AccessKind::Read {
            let mut loaded = Vec::new();
            plane.update(&access.pattern, offset, |area, cell| match read(cell) {
                0 => {}
                label => loaded
                    .extend(area.runs().map(|run| Stain { bytes: shifted(run, -offset), label })),
            });
            self.transfers.apply(event, disjoint(loaded), cells);
            return;
        }
        let adds = event.issue.mode.atomic_add.is_some();
        plane.update(&access.pattern, offset, |_, cell| {
            *cell = Cell { label: if adds { read(cell) } else { 0 }, store: Some(event.place) };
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
    fn check(&mut self, program: &Program, origins: &Origins, report: &mut Report) {
        let problem = &program.schedule.problem;
        let size = problem.out_dtype.bytes();
        let (mut unwritten, mut first_unwritten) = (0, u64::MAX);
        let mut last_store = None;
        self.0.update_run(0..problem.c_bytes(), &mut |area: &Area, cell| {
            let first = area.first_run().start / size;
            let Some(store) = cell.store else {
                (unwritten, first_unwritten) =
                    (unwritten + area.bytes(), first_unwritten.min(first));
                return;
            };
            if cell.label == 0 {
                return;
            }
            let (origin, site) = (origins.of(cell.label), program.site(store));
            let fault = Fault::error(Code::Uninitialised, "output");
            let fault = fault.between(site, origin.map_or(site, |origin| origin.reader));
            let is_new = last_store.replace((store, cell.label)) != Some((store, cell.label));
            report.add_times(fault, is_new.into(), || stale_output(program, origin, store, first));
        });
        if unwritten > 0 {
            report.add(Fault::error(Code::Mismatch, "unwritten"), || {
                Account::new(format!(
                    "{} of the {} elements of the output are never written; the first is {}",
                    unwritten.div_ceil(size),
                    problem.c_elements(),
                    stored_name(program, first_unwritten),
                ))
            });
        }
    }

    /// Reports a wrong element, with the store that wrote it.
    pub fn blame(&mut self, program: &Program, mismatch: Mismatch, report: &mut Report) {
        let problem = &program.schedule.problem;
        let Mismatch { index, actual, expected, tolerance, count } = mismatch;
        let place = program.schedule.blocked(Buffer::C).map_or(index, |it| it.stored(index));
        let (mut store, byte) = (None, place * problem.out_dtype.bytes());
        self.0.update_run(byte..byte + 1, &mut |_, cell| store = cell.store);
        let within = if tolerance > 0.0 { format!(" ± {tolerance:.1e}") } else { String::new() };
        let stored = store.map(|store| {
            format!(", in {} from {}", block_name(program, store), program.core(store.core).id)
        });
        let account = Account::new(format!(
            "{} is {actual}, not {expected}{within}{}; {count} of {} elements are wrong",
            element_name(problem, index),
            stored.unwrap_or_default(),
            problem.c_elements(),
        ));
        let side = |account: Account, store| {
            account.side(program.site(store), format!("{} stores it", program.actor(store)))
        };
        report.add(Fault::error(Code::Mismatch, "value"), || store.into_iter().fold(account, side));
    }
}

fn stale_output(program: &Program, origin: Option<Origin>, store: Place, element: u64) -> Account {
    let element = stored_name(program, element);
    let account = match origin {
        Some(Origin { memory, reader }) => {
            Account::new(format!("stale bytes of {memory} reach the output at {element}"))
                .side(reader, format!("reads bytes of {memory} that hold nothing defined"))
        }
        None => Account::new(format!("stale bytes reach the output at {element}")),
    };
    account.side(program.site(store), format!("{} stores the result", program.actor(store)))
}

/// The batch, row and column of an element of the output.
fn coordinates(problem: &Problem, index: u64) -> [u64; 3] {
    [index / problem.n / problem.m, index / problem.n % problem.m, index % problem.n]
}

fn element_name(problem: &Problem, index: u64) -> String {
    let [batch, row, column] = coordinates(problem, index);
    format!("C[{batch}, {row}, {column}]")
}

/// Names the element that is stored at `index`.
fn stored_name(program: &Program, index: u64) -> String {
    let blocked = program.schedule.blocked(Buffer::C);
    element_name(&program.schedule.problem, blocked.map_or(index, |it| it.row_major(index)))
}

/// The block of the output that a store covers, by its first and last element.
fn block_name(program: &Program, store: Place) -> String {
    let (problem, offset) = (&program.schedule.problem, program.gm_offset(store));
    let pattern = program.facts(store).gm().map(|access| &access.pattern);
    let ends = pattern.map_or([0; 2], |pattern| [pattern.start, pattern.end() - 1]);
    let [first, last] =
        ends.map(|byte| stored_name(program, (byte + offset) as u64 / problem.out_dtype.bytes()));
    format!("the block {first} to {last}")
}
