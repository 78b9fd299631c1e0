//! Which bytes of each tensor take part in a launch, as against gaps, unused rows and empty groups.

use super::plane::{Area, Plane};
use super::program::Program;
use super::report::{Account, Fault, Report};
use crate::Code;
use crate::problem::{Piece, Role, Work};
use crate::schedule::{Buffer, Pattern, Placement};

/// The most separate rectangles that a tensor is followed in.
const MAX_AREAS: u64 = 1 << 25;

pub(super) struct Extents {
    pub work: Work,
    /// By buffer. The workspace's is empty.
    tensors: [Extent; Buffer::ALL.len()],
}

#[derive(Default)]
struct Extent {
    /// With the zeros that pad NZ.
    taking_part: Vec<Pattern>,
    needed: Vec<Pattern>,
    /// Whether each byte takes part; `None` if all do.
    plane: Option<Plane<bool>>,
}

impl Extents {
    /// `None` if the group list is broken, or a layout too intricate to follow.
    pub fn new(program: &Program, report: &mut Report) -> Option<Self> {
        let mut extents = Self { work: program.schedule.work()?, tensors: Default::default() };
        for placement in program.schedule.placements() {
            let (tensor, work) = (&placement.tensor, &extents.work);
            let patterns = |piece: Piece| Vec::from_iter(placement.patterns(&piece));
            let padded = work.pieces(tensor).into_iter().map(|piece| placement.padded(piece));
            let taking_part = Vec::from_iter(padded.flat_map(patterns));
            let needed = Vec::from_iter(work.needed(tensor).into_iter().flat_map(patterns));
            let mut plane = Plane::new(program, tensor.role.into());
            let areas = taking_part.iter().chain(&needed).map(|pattern| plane.area_count(pattern));
            if areas.fold(0, u64::saturating_add) > MAX_AREAS {
                report.add(Fault::error(Code::Unsupported, "layout"), || {
                    let role = tensor.role;
                    Account::new(format!("`{role}` lies in more than {MAX_AREAS} separate pieces"))
                });
                return None;
            }
            let is_all = matches!(&taking_part[..], [only] if only.run == tensor.span_bytes());
            let plane = (!is_all && !work.problem.is_control(tensor.role)).then(|| {
                taking_part.iter().for_each(|it| plane.update(it, 0, |_, cell| *cell = true));
                plane
            });
            extents.tensors[Buffer::from(tensor.role) as usize] =
                Extent { taking_part, needed, plane };
        }
        Some(extents)
    }

    /// See [`Work::pieces`].
    pub fn taking_part(&self, role: Role) -> &[Pattern] {
        &self.tensors[Buffer::from(role) as usize].taking_part
    }

    /// See [`Work::needed`].
    pub fn needed(&self, role: Role) -> &[Pattern] {
        &self.tensors[Buffer::from(role) as usize].needed
    }

    /// Whether any byte of a buffer takes no part.
    pub fn has_outside(&self, buffer: Buffer) -> bool {
        self.tensors[buffer as usize].plane.is_some()
    }

    /// Visits the bytes of an access that take no part.
    pub fn outside(
        &self,
        buffer: Buffer,
        pattern: &Pattern,
        offset: i64,
        mut visit: impl FnMut(&Area),
    ) {
        let Some(plane) = &self.tensors[buffer as usize].plane else { return };
        plane.visit(pattern, offset, |area, &takes_part| {
            if !takes_part {
                visit(area);
            }
        });
    }
}

/// Bytes that should have been read, or written, and were not.
pub(super) struct Shortfall {
    bytes: u64,
    pub first: u64,
}

impl Shortfall {
    pub fn find<T: Clone + Default>(
        plane: &Plane<T>,
        needed: &[Pattern],
        is_missed: impl Fn(&T) -> bool,
    ) -> Option<Self> {
        let (mut bytes, mut first) = (0, u64::MAX);
        for pattern in needed {
            plane.visit(pattern, 0, |area, cell| {
                if is_missed(cell) {
                    (bytes, first) = (bytes + area.bytes(), first.min(area.first_run().start));
                }
            });
        }
        (bytes > 0).then_some(Self { bytes, first })
    }

    pub fn elements(&self, placement: &Placement) -> u64 {
        self.bytes.saturating_mul(8).div_ceil(placement.tensor.dtype.bits())
    }
}

/// Names the value that holds a byte, by its matrix and its stored row and column.
pub(super) fn element_name(placement: &Placement, byte: u64) -> String {
    let role = placement.tensor.role;
    placement
        .locate(byte)
        .map_or_else(|| format!("byte {byte} of `{role}`"), |it| place_name(role, it))
}

pub(super) fn place_name(role: Role, [matrix, row, column]: [u64; 3]) -> String {
    let name: &str = role.into();
    let name = if name.len() == 1 { name.to_uppercase() } else { name.to_owned() };
    format!("{name}[{matrix}, {row}, {column}]")
}
