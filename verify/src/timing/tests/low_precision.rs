//! The rates of the vendor's table of the cube's performance, and what NZ and accumulation cost.

use super::*;

/// The cycles that each further `instruction` adds on one core.
fn occupancy(instruction: &str) -> f64 {
    let cycles = |count| {
        let mut kernel = Kernel::cubes(1);
        (0..count).for_each(|_| _ = kernel.push(0, instruction));
        kernel.cycles()
    };
    (cycles(110) - cycles(10)) / 100.0
}

#[test]
fn the_cube_takes_a_fractal_of_any_width_in_a_cycle() {
    for (element, k) in [("f16", 64), ("i8", 128), ("e4m3", 128), ("hif8", 128), ("e2m1", 256)] {
        assert_near(occupancy(&mmad(0, element, [256, 256, k], 0)), 1026.0, 1e-6);
    }
}

#[test]
fn scales_move_at_32_bytes_a_cycle() {
    let mx = "LoadMxScales dst=L0A[0]:e2m1 src=L1[0]:e8m0 x_start_position=0 y_start_position=0 \
              x_step=16 y_step=4 src_stride=4 dst_stride=4";
    let columns =
        "DataCopy dst=FB[0]:b64 src=L1[0]:b64 block_count=1 block_len=64 src_gap=0 dst_gap=0";
    [mx, columns].into_iter().for_each(|load| assert_near(occupancy(load), 64.0, 1e-6));
}

#[test]
fn fixpipe_converts_at_most_64_elements_a_cycle() {
    for destination in ["L1[0]:i8", "c[0]:i8"] {
        assert_near(occupancy(&store(destination, 0, [128, 256, 256], 0)), 512.0, 1e-6);
    }
}

#[test]
fn nz_weights_escape_the_cost_of_short_rows() {
    let nz = "DataCopyPad dst=L1[0]:f16 src=b[0]:f16 block_count=4 block_len=8192 \
              src_stride=516096 dst_stride=0 left_padding=0 right_padding=0 padding_bits=0";
    let full_rate = 256.0 * 64.0 * 2.0 / Chip::default().mte2_bytes_per_cycle;
    assert_near(occupancy(nz), full_rate, 1e-6);
    assert!(occupancy(&load("b[0]:f16", 256, 64, 16384)) > 1.25 * full_rate);
}

#[test]
fn an_atomic_addition_fetches_what_l2_lacks() {
    let fetched = |modes: [&str; 2]| {
        let mut kernel = Kernel::cubes(1);
        for mode in modes {
            kernel.push(0, mode).push(0, &store("c[0]:f32", 0, [128, 256, 16384], 0));
        }
        kernel.timing(L2State::Cold).gm_read_bytes
    };
    let (plain, adding) = ("SetAtomicAdd", "SetAtomicAdd element=f32");
    assert_eq!([fetched([adding; 2]), fetched([plain, adding])], [128 * 256 * 4, 0]);
}
