//! Layouts and conversions.

use super::*;
use crate::schedule::KernelKind;

fn cube(problem: Problem) -> Kernel {
    Kernel::new(problem, KernelKind::Cube, 1)
}

/// The shape and the parameters of the vendor's `load_data_2dv2_l12l0` sample, m = 40, n = 50, k = 70.
#[test]
fn each_storage_order_of_the_vendors_sample_multiplies() {
    // Rows, columns and height of the copy; steps and strides of the load.
    let fp16_a = [(40, 70, 48, [3, 5], [3, 3]), (70, 40, 80, [5, 3], [5, 3])];
    let fp16_b = [(70, 50, 80, [5, 4], [5, 4]), (50, 70, 64, [4, 5], [4, 4])];
    let fp32_a = [(40, 70, 48, [3, 9], [3, 3]), (70, 40, 80, [5, 6], [5, 3])];
    let fp32_b = [(70, 50, 80, [5, 8], [5, 4]), (50, 70, 64, [4, 9], [4, 4])];
    let types = [(Dtype::Fp16, "f16", fp16_a, fp16_b), (Dtype::Fp32, "f32", fp32_a, fp32_b)];
    for (dtype, element, a, b) in types {
        for (trans_a, trans_b) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut kernel = cube(Problem { dtype, trans_a, trans_b, ..problem(40, 50, 70) });
            let sides =
                [("a", "L0A", a[usize::from(trans_a)]), ("b", "L0B", b[usize::from(trans_b)])];
            for (gm, l0, (rows, columns, height, steps, strides)) in sides {
                let [gm, l1, l0] = [gm, "L1", l0].map(|memory| format!("{memory}[0]:{element}"));
                kernel.in_turn(0, &to_nz(&l1, &gm, rows, columns, height));
                kernel.in_turn(0, &load(&l0, &l1, steps, strides, rows == 70));
            }
            kernel.in_turn(0, &mmad(element, [40, 50, 70], 0));
            kernel.in_turn(0, &fixpipe("c[0]:f32", "ND", [40, 50], 50, 0));
            assert_eq!(kernel.errors(), [], "{dtype} {trans_a} {trans_b}");
        }
    }
}

#[test]
fn dn2nz_transposes_on_the_way_to_l1() {
    let mut kernel = cube(Problem { trans_a: true, ..problem(40, 16, 56) });
    kernel.in_turn(
        0,
        "Dn2Nz dst=L1[0]:f16 src=a[0]:f16 nd_num=1 n_value=40 d_value=56 src_nd_matrix_stride=0 \
         src_d_value=40 dst_nz_c0_stride=48 dst_nz_n_stride=1 dst_nz_matrix_stride=0",
    );
    kernel.in_turn(0, &load("L0A[0]:f16", "L1[0]:f16", [3, 4], [3, 3], false));
    kernel.in_turn(0, &operand("L0B", "b", 16, 56)).in_turn(0, &mmad("f16", [40, 16, 56], 0));
    assert_eq!(kernel.in_turn(0, &fixpipe("c[0]:f32", "ND", [40, 16], 16, 0)).errors(), []);
}

#[test]
fn a_matrix_vector_product_reads_a_as_one_run() {
    let mut kernel = cube(problem(1, 32, 256));
    kernel.in_turn(0, &to_nz("L1[0]:f16", "a[0]:f16", 1, 256, 1));
    kernel.in_turn(0, &load("L0A[0]:f16", "L1[0]:f16", [1, 1], [1, 1], false));
    kernel.in_turn(0, &operand("L0B", "b", 32, 256)).in_turn(0, &mmad("f16", [1, 32, 256], 0));
    assert_eq!(kernel.in_turn(0, &fixpipe("c[0]:f32", "ND", [1, 32], 32, 0)).errors(), []);
}

#[test]
fn column_major_output_of_the_swapped_product_is_c() {
    let mut kernel = cube(problem(20, 35, 48));
    kernel.in_turn(0, &operand("L0A", "b", 35, 48)).in_turn(0, &operand("L0B", "a", 20, 48));
    kernel.in_turn(0, &mmad("f16", [35, 20, 48], 0));
    assert_eq!(kernel.in_turn(0, &fixpipe("c[0]:f32", "DN", [35, 20], 35, 0)).errors(), []);
}

#[test]
fn nz_output_is_row_major_only_for_one_column_block() {
    for (n, errors) in [(16, vec![]), (32, vec![Code::Mismatch])] {
        let mut kernel = cube(problem(24, n, 32));
        kernel.in_turn(0, &operands([24, n, 32])).in_turn(0, &mmad("f16", [24, n, 32], 0));
        assert_eq!(
            kernel.in_turn(0, &fixpipe("c[0]:f32", "NZ", [24, n], 24 * 16, 0)).errors(),
            errors
        );
    }
}

#[test]
fn zeros_from_a_fill_let_k_be_rounded_up_only_on_both_sides() {
    let fill = "Fill dst=L1[0]:f16 repeat_times=1 block_num=32 dst_gap=0 value_bits=0";
    for (fills_b, errors) in [(true, vec![]), (false, vec![Code::Uninitialised])] {
        let mut kernel = cube(problem(16, 16, 16));
        kernel.in_turn(0, fill).in_turn(0, &to_nz("L1[0]:f16", "a[0]:f16", 16, 16, 16));
        kernel.in_turn(0, &load("L0A[0]:f16", "L1[0]:f16", [1, 2], [1, 1], false));
        let l1 = if fills_b { "L1[0]:f16" } else { "L1[4096]:f16" };
        kernel.in_turn(0, &to_nz(l1, "b[0]:f16", 16, 16, 16));
        kernel.in_turn(0, &load("L0B[0]:f16", l1, [1, 2], [1, 1], false));
        kernel.in_turn(0, &mmad("f16", [16, 16, 32], 0));
        assert_eq!(kernel.in_turn(0, &fixpipe("c[0]:f32", "ND", [16, 16], 16, 0)).errors(), errors);
    }
}

#[test]
fn dual_destinations_give_each_vector_core_half_of_the_columns() {
    let mut kernel = Kernel::new(problem(16, 64, 16), KernelKind::Mix1To2, 1);
    let halves =
        fixpipe("UB[0]:f32", "ND", [16, 64], 32, 0).replace("dual_dst_ctl=0", "dual_dst_ctl=2");
    kernel.in_turn(0, &operands([16, 64, 16])).in_turn(0, &mmad("f16", [16, 64, 16], 0));
    kernel.in_turn(0, &halves).push(0, "CrossCoreSetFlag mode=2 pipe=FIX id=0");
    for (core, offset) in [(1, 0), (2, 128)] {
        let store = format!(
            "DataCopy dst=c[{offset}]:f32 src=UB[0]:f32 block_count=16 block_len=4 src_gap=0 dst_gap=4"
        );
        kernel.push(core, "CrossCoreWaitFlag mode=2 pipe=MTE3 id=0").in_turn(core, &store);
    }
    assert_eq!(kernel.errors(), []);
}

#[test]
fn random_inputs_tell_hf32_from_fp32() {
    let mut kernel = cube(Problem { dtype: Dtype::Fp32, ..problem(16, 16, 64) });
    for (gm, l0) in [("a[0]:f32", "L0A[0]:f32"), ("b[0]:f32", "L0B[0]:f32")] {
        kernel.in_turn(0, &to_nz("L1[0]:f32", gm, 16, 64, 16));
        kernel.in_turn(0, &load(l0, "L1[0]:f32", [1, 8], [1, 1], false));
    }
    kernel.push(0, "SetHf32 on=true").in_turn(0, &mmad("f32", [16, 16, 64], 0));
    kernel.push(0, "SetHf32").in_turn(0, &fixpipe("c[0]:f32", "ND", [16, 16], 16, 0));
    let options = Options { inputs: Inputs::Random, ..Options::default() };
    let verdict = judge(&kernel.schedule, &Chip::default(), &options).unwrap();
    assert!(verdict.findings.iter().any(|finding| finding.code == Code::Mismatch));
    kernel.schedule.problem.dtype = Dtype::Hf32;
    assert_eq!(kernel.errors(), []);
}
