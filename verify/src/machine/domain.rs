//! What the machine leaves to its user: the meaning of bytes.

use super::bytes::OnChip;
use super::mode::Mode;
use crate::schedule::{Buffer, Element, Mmad, Round, VectorOp};

/// A change of type. From `f32` to itself, any `round` but `None` gives whole numbers.
#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    pub from: Element,
    pub to: Element,
    pub round: Round,
    /// Whether what is out of range becomes the largest number, and NaN zero. Otherwise floats
    /// overflow and integers wrap.
    pub saturates: bool,
    /// Whether the 8-bit floats that have a choice keep NaN even so.
    pub keeps_nan: bool,
}

impl Conversion {
    /// Exact, or to nearest even.
    pub fn plain(from: Element, to: Element) -> Self {
        Self { from, to, round: Round::None, saturates: false, keeps_nan: false }
    }
}

/// Everything that is not addressing. A zero byte is a defined zero in every domain.
pub(crate) trait Domain {
    /// The byte for memory whose content the hardware does not define.
    const GARBAGE: u8;

    /// The bytes of an immediate operand.
    fn constant(bits: u64) -> [u8; 8];

    /// A byte for each of the two nibbles of `byte`, the low one first.
    fn split_nibbles(byte: u8) -> [u8; 2];

    fn join_nibbles(nibbles: [u8; 2]) -> u8;

    fn convert(&mut self, conversion: Conversion, src: &[u8], dst: &mut [u8]);

    /// Turns Fixpipe's `sums` of type `from` into the floats that become `to`. Its 8-byte `words`
    /// of scale serve the sums in turn, and start again when they run out.
    fn scale(&mut self, from: Element, sums: &mut [u8], words: &[u8], to: Element);

    /// `left = op(left, right)`, element by element.
    fn combine(
        &mut self,
        op: VectorOp,
        element: Element,
        left: &mut [u8],
        right: &[u8],
        mode: Mode,
    );

    /// Folds all of `src` into the one element of `dst`.
    fn reduce(&mut self, op: VectorOp, element: Element, src: &[u8], dst: &mut [u8]);

    /// May leave its result out of L0C until [`Domain::settle`].
    fn mmad(&mut self, chip: &mut OnChip, params: &Mmad, mode: Mode);

    fn settle(&mut self, _chip: &mut OnChip) {}

    fn load(&mut self, buffer: Buffer, at: u64, dst: &mut [u8]);

    fn store(&mut self, buffer: Buffer, at: u64, src: &[u8], mode: Mode);
}
