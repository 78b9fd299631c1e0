//! The vector instructions that move elements, followed by giving each byte a label of poison.

use crate::check::poison::Poison;
use crate::machine::{Issue, Machine, Space};
use crate::schedule::Instruction;

/// UB from byte 512 on, after `text` has run on a UB whose first bytes count up from 0.
fn results(text: &str) -> Vec<u8> {
    let mut machine = Machine::new([1024; Space::COUNT], Poison::default());
    machine.chip[Space::Ub0].iter_mut().zip(0..=u8::MAX).for_each(|(byte, label)| *byte = label);
    machine.execute(&Instruction::parse(text).unwrap().0, Issue::default());
    machine.chip[Space::Ub0][512..].to_vec()
}

#[test]
fn interleaving_fills_the_first_destination_and_then_the_second() {
    let operands = "dst0=UB[512]:b8 dst1=UB[544]:b8 src0=UB[0]:b8 src1=UB[32]:b8 count=4";
    let ends = |ub: Vec<u8>| [&ub[..4], &ub[32..36]].concat();
    assert_eq!(ends(results(&format!("Interleave {operands}"))), [0, 32, 1, 33, 2, 34, 3, 35]);
    let inverse = results(&format!("Interleave {operands} inverse=true"));
    assert_eq!(ends(inverse), [0, 2, 32, 34, 1, 3, 33, 35]);
}

#[test]
fn a_reduction_reads_its_mask_and_strides_by_its_results() {
    let reduced = |by_block: bool| {
        let ub = results(&format!(
            "Reduce op=Max dst=UB[512]:f32 src=UB[0]:f32 by_block={by_block} mask=12 \
             repeat_times=2 dst_rep_stride=2 src_blk_stride=2 src_rep_stride=4"
        ));
        Vec::from_iter(ub.into_iter().step_by(4))
    };
    assert_eq!(reduced(false)[..3], [79, 1, 207]);
    let by_block = reduced(true);
    assert_eq!([&by_block[..3], &by_block[16..19]], [[31, 79, 1], [159, 207, 1]]);
}
