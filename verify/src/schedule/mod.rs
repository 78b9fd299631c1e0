//! What a kernel issued on each core, as plain data.
//!
//! A loop issues the same instruction from the same call stack many times, and only its place in
//! GM moves. So each distinct pair is kept once, as an [`Op`], and a core holds 12-byte [`Step`]s
//! that point at them. Whatever depends on the operands alone can be worked out once an op.
//!
//! Nothing here is validated: a schedule holds what the kernel asked for, legal or not.

mod buffer;
mod column_blocks;
mod controls;
mod element;
mod field;
mod footprint;
mod instruction;
mod listing;
mod operand;
mod pattern;
mod placement;
mod provenance;
mod quant;
mod site;
#[cfg(test)]
pub(crate) mod sketch;
mod vector_op;

use std::fmt;

pub use buffer::Buffer;
pub use column_blocks::ColumnBlocks;
pub use controls::Controls;
pub use element::{Element, Round};
pub use footprint::{Access, AccessKind};
pub use instruction::*;
pub use listing::ListingError;
pub(crate) use operand::L0_BYTES_PER_SCALE;
pub use operand::{Memory, Operand, Pipe};
pub use pattern::{Axis, Pattern};
pub use placement::Placement;
pub(crate) use provenance::UnitFiles;
pub use provenance::{Origin, Provenance};
pub use quant::Quant;
pub(crate) use quant::ScaleWord;
pub use site::{Frame, SiteId, Sites};
pub use vector_op::{Repeat, VectorOp};

use crate::Problem;
use crate::problem::{Role, Work};

/// One launch of one kernel on one problem.
#[derive(Debug)]
#[non_exhaustive]
pub struct Schedule {
    /// What the kernel should compute. It fixes the sizes of the tensors.
    pub problem: Problem,
    /// The group list and the per-tensor scales that it was recorded with.
    pub controls: Controls,
    /// How the kernel was started.
    #[doc(hidden)]
    pub launch: Launch,
    /// The distinct instructions. Every [`Step::op`] is an index into this.
    #[doc(hidden)]
    pub ops: Vec<Op>,
    /// Every launched core, idle ones included: cube cores first, each kind by index.
    /// Empty if the host code launched nothing.
    #[doc(hidden)]
    pub cores: Vec<Core>,
    /// Faults found while recording, one for each code and site.
    #[doc(hidden)]
    pub raised: Vec<Raised>,
    /// The call stacks that `ops` and `raised` refer to.
    #[doc(hidden)]
    pub sites: Sites,
    /// The plan's origin, and the files that were compiled.
    #[doc(hidden)]
    pub provenance: Provenance,
}

impl Schedule {
    /// The number of instructions over all cores.
    pub fn instruction_count(&self) -> u64 {
        self.cores.iter().map(|core| core.steps.len() as u64).sum()
    }

    /// The size of a kernel argument; 0 for a tensor that the problem lacks.
    #[doc(hidden)]
    pub fn buffer_bytes(&self, buffer: Buffer) -> u64 {
        match buffer.role() {
            Some(role) => self.problem.tensor(role).map_or(0, |tensor| tensor.span_bytes()),
            None => self.launch.workspace_bytes,
        }
    }

    /// Where the elements of a tensor lie, if the problem has it.
    #[doc(hidden)]
    pub fn placement(&self, role: Role) -> Option<Placement> {
        Some(Placement::new(self.problem.tensor(role)?, self.launch.column_blocks.width(role)))
    }

    /// The same for every tensor.
    pub(crate) fn placements(&self) -> impl Iterator<Item = Placement> {
        self.problem.tensors().filter_map(|tensor| self.placement(tensor.role))
    }

    /// What the launch should compute; nothing is defined for a broken group list.
    #[doc(hidden)]
    pub fn work(&self) -> Option<Work> {
        self.controls.work(&self.problem).ok()
    }

    /// The sources whose code this recording ran, some more than once. It reads debug information.
    #[doc(hidden)]
    pub fn files_run(&self) -> impl Iterator<Item = &str> {
        self.provenance.files_run(self.launch_file())
    }

    /// The source that launches the kernel. It reads debug information.
    #[doc(hidden)]
    pub fn launch_file(&self) -> Option<&str> {
        Some(&self.sites.frames(self.ops.first()?.site).last()?.file)
    }

    /// The op that `step` issues.
    #[doc(hidden)]
    pub fn op(&self, step: Step) -> &Op {
        &self.ops[step.op as usize]
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Which cores a block has.
    pub kind: KernelKind,
    /// The first launch argument. It may exceed the chip's core count.
    pub blocks: u32,
    /// The size of [`Buffer::Workspace`].
    pub workspace_bytes: u64,
    /// What the launch passes by value, pointers included, if that is known.
    pub argument_bytes: Option<u32>,
    /// The tensors that are not row-major.
    pub column_blocks: ColumnBlocks,
}

/// The core qualifier on a kernel's entry function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[non_exhaustive]
pub enum KernelKind {
    /// `__cube__`: no cross-core flags.
    #[default]
    #[strum(serialize = "cube")]
    Cube,
    /// `__vector__`: no cross-core flags.
    #[strum(serialize = "vector")]
    Vector,
    /// `__mix__(1, 0)`.
    #[strum(serialize = "mix-1-0")]
    Mix1To0,
    /// `__mix__(0, 1)`.
    #[strum(serialize = "mix-0-1")]
    Mix0To1,
    /// `__mix__(1, 1)`.
    #[strum(serialize = "mix-1-1")]
    Mix1To1,
    /// `__mix__(1, 2)`.
    #[strum(serialize = "mix-1-2")]
    Mix1To2,
}

impl KernelKind {
    /// How many cores of `kind` one block has.
    pub fn cores_per_block(self, kind: CoreKind) -> u32 {
        let (cube, vector) = match self {
            Self::Cube | Self::Mix1To0 => (1, 0),
            Self::Vector | Self::Mix0To1 => (0, 1),
            Self::Mix1To1 => (1, 1),
            Self::Mix1To2 => (1, 2),
        };
        match kind {
            CoreKind::Cube => cube,
            CoreKind::Vector => vector,
        }
    }

    /// Whether the kernel is `__mix__`, which cross-core flags need.
    pub fn is_mixed(self) -> bool {
        !matches!(self, Self::Cube | Self::Vector)
    }
}

impl Launch {
    /// The block that `core` belongs to, and its `GetSubBlockIdx()` there.
    pub fn place_of(&self, core: CoreId) -> (u32, u32) {
        let per_block = self.kind.cores_per_block(core.kind).max(1);
        (core.index / per_block, core.index % per_block)
    }

    /// The cores of this launch, in the order of [`Schedule::cores`].
    pub fn core_ids(&self) -> impl Iterator<Item = CoreId> + use<> {
        let Self { kind, blocks, .. } = *self;
        [CoreKind::Cube, CoreKind::Vector].into_iter().flat_map(move |core_kind| {
            (0..blocks.saturating_mul(kind.cores_per_block(core_kind)))
                .map(move |index| CoreId { kind: core_kind, index })
        })
    }
}

/// The two kinds of core.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
pub enum CoreKind {
    /// An AIC.
    Cube,
    /// An AIV.
    Vector,
}

impl CoreKind {
    /// Whether a core of this kind has `pipe`.
    pub fn has(self, pipe: Pipe) -> bool {
        match pipe {
            Pipe::S | Pipe::Mte2 => true,
            Pipe::Mte1 | Pipe::M | Pipe::Fix => self == Self::Cube,
            Pipe::V | Pipe::Mte3 => self == Self::Vector,
        }
    }
}

/// Names a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CoreId {
    /// Cube or vector.
    pub kind: CoreKind,
    /// What `GetBlockIdx()` returns there.
    pub index: u32,
}

impl fmt::Display for CoreId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} core {}", self.kind, self.index)
    }
}

/// What one core issued, in program order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Core {
    /// Which core.
    pub id: CoreId,
    /// Its instructions.
    pub steps: Vec<Step>,
}

/// An instruction together with where the source issues it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Op {
    /// The instruction. Its GM operand, of which it has at most one, has offset 0.
    pub instruction: Instruction,
    /// The call stack.
    pub site: SiteId,
}

/// One issue of an [`Op`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed(4))]
pub struct Step {
    /// Index into [`Schedule::ops`].
    pub op: u32,
    /// Bytes from the start of its buffer to the GM operand; 0 if there is none.
    /// Its magnitude is at most [`Step::MAX_GM_OFFSET`].
    pub gm_offset: i64,
}

impl Step {
    /// Offsets saturate here, far outside any buffer, so that sums with them cannot overflow.
    pub const MAX_GM_OFFSET: i64 = 1 << 60;
}

/// A fault that the recording program reported: by the sanitizer, by a field that could not hold
/// its value, or by a header that checks a library's own rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Raised {
    /// The finding's code, such as `bad-operand` or `undefined-behaviour`.
    pub code: String,
    /// Whether this is a warning and not an error.
    pub warning: bool,
    /// What went wrong the first time.
    pub message: String,
    /// Where.
    pub site: SiteId,
    /// The first core to raise it; `None` in host code.
    pub core: Option<CoreId>,
    /// How often it was raised.
    pub count: u64,
}

impl Raised {
    /// The code of a note on what the verdict covers.
    pub(crate) const SCOPE: &str = "scope";

    /// Whether this only says what the verdict covers, and is no finding.
    pub(crate) fn marks_scope(&self) -> bool {
        self.code == Self::SCOPE || self.code == "matmul-model"
    }
}
