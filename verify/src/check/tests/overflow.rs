//! What a number too large for its type becomes, under each setting of CTRL.

use super::*;
use crate::schedule::KernelKind;

/// The errors of a kernel whose K is 0, so that C should be 0. It stores `x - x`, where `x` is 10⁹
/// after a trip through `element`.
fn errors_with(modes: &str, element: &str) -> Vec<Code> {
    let mut kernel = Kernel::new(problem(1, 8, 0), KernelKind::Vector, 1);
    let (wide, narrow, large) = ("UB[0]:f32", format!("UB[32]:{element}"), 1e9f32.to_bits());
    let program = format!(
        "{modes};Vector op=Duplicate dst={wide} scalar_bits={large} count=8;\
         Vector op=Cast dst={narrow} src0={wide} round=rint count=8;\
         Vector op=Cast dst={wide} src0={narrow} round=none count=8;\
         Vector op=Sub dst={wide} src0={wide} src1={wide} count=8;\
         DataCopy dst=c[0]:f32 src={wide} block_count=1 block_len=1 src_gap=0 dst_gap=0"
    );
    kernel.in_turn(0, &program).errors()
}

#[test]
fn a_cast_overflows_unless_bit_48_or_bit_60_is_off() {
    for element in ["f16", "e4m3", "e5m2"] {
        assert_eq!(errors_with("InitSocState", element), [Code::Mismatch]);
        assert_eq!(errors_with("SetInfNan on=false;InitSocState", element), []);
        assert_eq!(errors_with("InitSocState;SetControlBit bit=60", element), []);
        assert_eq!(errors_with("SetControlBit bit=60;InitSocState", element), [Code::Mismatch]);
    }
}
