//! The values that fill the inputs.

mod exact;
mod fill;

use self::exact::Positions;
use self::fill::Filler;
use super::shared::GARBAGE;
use crate::machine::Bytes;
use crate::problem::{Role, Work};
use crate::schedule::Placement;
use crate::{Dtype, Inputs, Scale, scales};

/// One in this many elements of an fp32 bias, or of C, is too long for a 16-bit type.
const LONG_ADDEND_PERIOD: usize = 8;

pub(super) struct Generator<'a> {
    work: &'a Work,
    /// `None` for random inputs.
    positions: Option<Positions>,
    rng: fastrand::Rng,
    /// Whether the weights of empty groups get values too, and not zeros.
    fills_all: bool,
}

impl<'a> Generator<'a> {
    pub fn new(work: &'a Work, inputs: Inputs, seed: u64, fills_all: bool) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let positions = (inputs == Inputs::Exact).then(|| Positions::new(work, &mut rng));
        Self { work, positions, rng, fills_all }
    }

    /// The bytes of a tensor that is not a control; `None` for one that starts as garbage.
    pub fn tensor(&mut self, placement: &Placement) -> Option<Bytes> {
        let (problem, tensor) = (&self.work.problem, &placement.tensor);
        let mut rng = self.rng.fork();
        let filler = Filler::new(placement, (!self.fills_all).then(|| self.work.pieces(tensor)));
        let seed = rng.u64(..);
        Some(match (tensor.role, &self.positions) {
            (Role::ScaleC | Role::GroupList, _) => return None,
            (Role::C, _) if !problem.accumulate => return None,
            (Role::ScaleA | Role::ScaleB, _) if problem.scale_a != Scale::Mx => {
                let words = scales::draw(problem, tensor, &mut rng);
                let mut bytes = Bytes::filled(tensor.span_bytes() as usize, GARBAGE);
                let size = tensor.dtype.bytes() as usize;
                for (element, word) in bytes.chunks_exact_mut(size).zip(words) {
                    element.copy_from_slice(&word.to_le_bytes()[..size]);
                }
                bytes
            }
            (Role::ScaleA | Role::ScaleB, Some(positions)) => positions.mx_scales(&filler, rng),
            (Role::ScaleA | Role::ScaleB, None) => {
                filler.drawn(seed, |_, rng| exact::mx_scale(rng.u32(..)))
            }
            (Role::A | Role::B, Some(positions)) => positions.operand(&filler, rng),
            (Role::Bias | Role::C, Some(_)) => {
                let may_be_long = tensor.dtype == Dtype::Fp32
                    && !problem.is_quantised()
                    && !problem.epilogue.is_gated();
                filler.drawn(seed, |index, rng| {
                    let is_long = may_be_long && (index + 1) % LONG_ADDEND_PERIOD == 0;
                    let magnitude = if is_long { rng.u16(2048..2304) | 1 } else { rng.u16(1..=32) };
                    f32::from(magnitude) * if rng.bool() { 1.0 } else { -1.0 }
                })
            }
            (Role::A | Role::B | Role::Bias | Role::C, None) => {
                let reach = match tensor.dtype {
                    Dtype::Int8 => 128.0,
                    Dtype::Int32 => 32768.0,
                    Dtype::Fp4E2m1 => 6.0,
                    Dtype::Fp4E1m2 => 1.75,
                    _ => 1.0,
                };
                filler.drawn(seed, |_, rng| (rng.f32() * 2.0 - 1.0) * reach)
            }
        })
    }
}
