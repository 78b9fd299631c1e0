//! The operations of the vector unit, and how one is repeated.

use std::fmt;

use strum::{Display, EnumString};

/// What a vector instruction computes. The binary ones take `src1`, or else the scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, strum::IntoStaticStr)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum VectorOp {
    Duplicate,
    Cast,
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    LeakyRelu,
    Abs,
    Exp,
    And,
    Or,
    ShiftLeft,
    ShiftRight,
}

/// The repeat form of a vector call. A repeat is 8 blocks of each operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Repeat {
    /// How many repeats.
    pub times: u8,
    /// Blocks from one block to the next, for `dst`, `src0` and `src1`.
    pub block_strides: [u16; 3],
    /// Blocks from one repeat to the next, for `dst`, `src0` and `src1`.
    pub repeat_strides: [u16; 3],
}

/// `times/block strides/repeat strides`, as in `4/1,1,0/8,8,1`.
impl fmt::Display for Repeat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([a, b, c], [x, y, z]) = (self.block_strides, self.repeat_strides);
        write!(f, "{}/{a},{b},{c}/{x},{y},{z}", self.times)
    }
}

impl std::str::FromStr for Repeat {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let strides = |text: &str| {
            let parsed: Result<Vec<u16>, _> = text.split(',').map(str::parse).collect();
            <[u16; 3]>::try_from(parsed.map_err(drop)?).map_err(drop)
        };
        let [times, blocks, repeats] = text.split('/').collect::<Vec<_>>()[..] else {
            return Err(());
        };
        Ok(Self {
            times: times.parse().map_err(drop)?,
            block_strides: strides(blocks)?,
            repeat_strides: strides(repeats)?,
        })
    }
}
