//! Pipes, memories and the tensors that instructions name.

use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumString};

use super::buffer::Buffer;
use super::element::Element;

/// L0A and L0B are this many times as large as the buffers of their scales.
pub(crate) const L0_BYTES_PER_SCALE: u32 = 16;

/// An in-order instruction queue of a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Pipe {
    /// The scalar unit, which issues to the others.
    S,
    /// Vector arithmetic.
    V,
    /// `Mmad`.
    M,
    /// Copies out of L1.
    Mte1,
    /// Copies out of GM.
    Mte2,
    /// Copies out of UB.
    Mte3,
    /// Copies out of L0C.
    Fix,
}

impl Pipe {
    /// Every pipe, such that `ALL[pipe as usize] == pipe`.
    pub const ALL: [Self; 7] =
        [Self::S, Self::V, Self::M, Self::Mte1, Self::Mte2, Self::Mte3, Self::Fix];
}

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    /// One buffer in global memory.
    Gm(Buffer),
    /// A cube core's staging buffer.
    L1,
    /// The left operand of `Mmad`.
    L0A,
    /// The right operand of `Mmad`.
    L0B,
    /// The accumulator.
    L0C,
    /// The bias table.
    Bt,
    /// The MX scales of the left operand.
    L0AMx,
    /// The MX scales of the right operand.
    L0BMx,
    /// Fixpipe's scales, one for each column.
    Fb,
    /// A vector core's unified buffer.
    Ub,
}

impl Memory {
    const ON_CHIP: [(Self, &str); 9] = [
        (Self::L1, "L1"),
        (Self::L0A, "L0A"),
        (Self::L0B, "L0B"),
        (Self::L0C, "L0C"),
        (Self::Bt, "BT"),
        (Self::L0AMx, "L0A_MX"),
        (Self::L0BMx, "L0B_MX"),
        (Self::Fb, "FB"),
        (Self::Ub, "UB"),
    ];

    /// Whether this is a buffer in GM.
    pub fn is_gm(self) -> bool {
        matches!(self, Self::Gm(_))
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Gm(buffer) = self {
            return buffer.fmt(f);
        }
        let named = Self::ON_CHIP.iter().find(|(memory, _)| memory == self);
        f.pad(named.map_or("", |(_, name)| name))
    }
}

impl FromStr for Memory {
    type Err = strum::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match Self::ON_CHIP.iter().find(|(_, name)| *name == text) {
            Some((memory, _)) => Ok(*memory),
            None => text.parse().map(Self::Gm),
        }
    }
}

/// A tensor as an instruction sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Operand {
    /// Where it lies.
    pub memory: Memory,
    /// Its byte address on chip. In GM this is 0, and the step's `gm_offset` has the address.
    pub offset: u32,
    /// Its element type.
    pub element: Element,
    /// Whether `SetL2CacheHint` disabled L2 for it. GM only.
    pub bypass_l2: bool,
}

impl Operand {
    /// An operand without a cache hint.
    pub fn new(memory: Memory, offset: u32, element: Element) -> Self {
        Self { memory, offset, element, bypass_l2: false }
    }

    /// The MX scales of an operand in L0A or L0B. They have no tensor: their address follows its.
    pub fn mx_scales(self) -> Self {
        let memory = if self.memory == Memory::L0B { Memory::L0BMx } else { Memory::L0AMx };
        Self::new(memory, self.offset / L0_BYTES_PER_SCALE, Element::E8m0)
    }
}
