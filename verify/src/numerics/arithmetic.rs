//! Element-wise arithmetic on floats and integers.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::machine::with_simd;
use crate::schedule::{Element, VectorOp};

#[inline(always)]
fn each<T: Copy>(left: &mut [T], right: &[T], op: impl Fn(T, T) -> T) {
    left.iter_mut().zip(right).for_each(|(left, &right)| *left = op(*left, right));
}

/// The larger or the smaller of two. NaN wins, as the vendor documents for reductions.
#[inline(always)]
pub(super) fn extreme(op: VectorOp, left: f32, right: f32) -> f32 {
    let keeps_left = if op == VectorOp::Max { left > right } else { left < right };
    if keeps_left || left.is_nan() { left } else { right }
}

pub(super) fn on_floats(op: VectorOp, left: &mut [f32], right: &[f32]) {
    with_simd(
        #[inline(always)]
        || match op {
            VectorOp::Add => each(left, right, |a, b| a + b),
            VectorOp::Sub => each(left, right, |a, b| a - b),
            VectorOp::Mul => each(left, right, |a, b| a * b),
            VectorOp::Div => each(left, right, |a, b| a / b),
            VectorOp::LeakyRelu => {
                each(left, right, |a, slope| if a < 0.0 { a * slope } else { a })
            }
            VectorOp::Abs => each(left, right, |a, _| a.abs()),
            VectorOp::Exp => each(left, right, |a, _| a.exp()),
            VectorOp::Max | VectorOp::Min => each(left, right, |a, b| extreme(op, a, b)),
            _ => unreachable!("the operand checks allow no {op} on floats"),
        },
    );
}

pub(super) fn on_integers(
    op: VectorOp,
    element: Element,
    left: &mut [u8],
    right: &[u8],
    saturates: bool,
) {
    macro_rules! on {
        ($type:ty) => {{
            let (left, right) = (cast_slice_mut::<u8, $type>(left), cast_slice::<u8, $type>(right));
            // The sign bit of a signed type, which by the vendor's page a left shift keeps.
            const SIGN: $type = <$type>::MIN;
            match op {
                VectorOp::Add if saturates => each(left, right, <$type>::saturating_add),
                VectorOp::Sub if saturates => each(left, right, <$type>::saturating_sub),
                VectorOp::Mul if saturates => each(left, right, <$type>::saturating_mul),
                VectorOp::Add => each(left, right, <$type>::wrapping_add),
                VectorOp::Sub => each(left, right, <$type>::wrapping_sub),
                VectorOp::Mul => each(left, right, <$type>::wrapping_mul),
                VectorOp::Max => each(left, right, <$type>::max),
                VectorOp::Min => each(left, right, <$type>::min),
                VectorOp::And => each(left, right, |a, b| a & b),
                VectorOp::Or => each(left, right, |a, b| a | b),
                VectorOp::ShiftLeft => {
                    each(left, right, |a, by| a.unbounded_shl(by as u32) & !SIGN | a & SIGN)
                }
                VectorOp::ShiftRight => each(left, right, |a, by| a.unbounded_shr(by as u32)),
                _ => unreachable!("the operand checks allow no {op} on integers"),
            }
        }};
    }
    match element {
        Element::I8 => on!(i8),
        Element::U8 => on!(u8),
        Element::I16 => on!(i16),
        Element::U16 => on!(u16),
        Element::I32 => on!(i32),
        _ => on!(u32),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifts_and_overflow_follow_the_vendors_examples() {
        let on = |op, element, mut left: u16, right: u16, saturates| {
            let bytes = bytemuck::bytes_of_mut(&mut left);
            on_integers(op, element, bytes, bytemuck::bytes_of(&right), saturates);
            left
        };
        assert_eq!(on(VectorOp::ShiftRight, Element::U16, 0xaaaa, 1, false), 0x5555);
        assert_eq!(on(VectorOp::ShiftRight, Element::I16, 0xaaaa, 3, false), 0xf555);
        assert_eq!(on(VectorOp::ShiftLeft, Element::U16, 0xaaaa, 1, false), 0x5554);
        assert_eq!(on(VectorOp::ShiftLeft, Element::I16, 0xaaaa, 3, false), 0xd550);
        assert_eq!(on(VectorOp::Add, Element::I16, 0x7fff, 1, false), 0x8000);
        assert_eq!(on(VectorOp::Add, Element::I16, 0x7fff, 1, true), 0x7fff);
    }
}
