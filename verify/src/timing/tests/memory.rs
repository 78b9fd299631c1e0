//! L2 and GM. Times in microseconds are the vendor's, from its `data_copy` sample on a 950.

use super::*;

const SIDE: u64 = 12288;

/// Each core reads its own rows of a 12288-row matrix in tiles of 64 rows. The columns are cut into
/// `slices`, and each slice is read `passes` times before the next.
fn stream(pitch: u64, tile: u64, slices: u64, passes: u64) -> Kernel {
    let mut kernel = Kernel::new(Problem::new(SIDE, 1, pitch), KernelKind::Cube, 32);
    for (core, pass) in (0..32).flat_map(|core| (0..slices * passes).map(move |it| (core, it))) {
        let first = pass / passes * SIDE / slices;
        for row in (core * 384..(core + 1) * 384).step_by(64) {
            for column in (first..first + SIDE / slices).step_by(tile as usize) {
                let source = format!("a[{}]:f16", (row * pitch + column) * 2);
                kernel.push(core, &load(&source, 64, tile.min(pitch - column), pitch));
            }
        }
    }
    kernel
}

#[test]
fn short_and_unaligned_rows_cost_what_was_measured() {
    for (pitch, tile, measured) in [(SIDE, 256, 190.5), (SIDE, 64, 245.1), (SIDE - 1, 256, 206.6)] {
        let timing = stream(pitch, tile, 1, 1).timing(L2State::Cold);
        assert_near(timing.time_us, measured, 0.03);
        assert_eq!((timing.gm_reads_of_a, timing.l2_hit_rate), (1.0, 0.0));
    }
}

#[test]
fn fixpipe_slows_for_the_rows_that_start_inside_a_sector_and_cross_it() {
    let chip = Chip::default();
    let slowed_share = |offset: u64, columns: u64, pitch: u64| {
        let copy = store(&format!("c[{offset}]:f32"), 0, [256, columns, pitch], 0);
        let cycles = Kernel::cubes(1).push(0, &copy).cycles();
        let storing = cycles - chip.issue_cycles - chip.write_latency_cycles;
        let slowdown = storing * chip.fixpipe_bytes_per_cycle / (256 * columns * 4) as f64;
        (16.0 * (slowdown - 1.0) / (chip.fixpipe_unaligned_factor - 1.0)).round() / 16.0
    };
    assert_eq!(slowed_share(0, 256, 2048), 0.0);
    assert_eq!(slowed_share(0, 256, 2038), 15.0 / 16.0);
    assert_eq!(slowed_share(0, 256, 2064), 0.5);
    assert_eq!(slowed_share(64, 256, 2048), 1.0);
    // Two such rows share a sector, and neither leaves it.
    assert_eq!(slowed_share(0, 16, 16), 0.0);
}

#[test]
fn a_second_pass_hits_only_if_the_first_fits_l2() {
    let whole = stream(SIDE, 1024, 1, 4).timing(L2State::Cold);
    assert_near(whole.time_us, 732.8, 0.04);
    assert_eq!((whole.gm_reads_of_a, whole.l2_hit_rate), (4.0, 0.0));
    let sliced = stream(SIDE, 1024, 4, 4).timing(L2State::Cold);
    // The model is 11% fast here. Copies to UB took 355.
    assert_near(sliced.time_us, 390.3, 0.12);
    assert_eq!((sliced.gm_reads_of_a, sliced.l2_hit_rate), (1.0, 0.75));
}

#[test]
fn cores_that_read_the_same_address_together_take_twice_as_long() {
    let time = |stagger: u64| {
        let mut kernel = Kernel::new(Problem::new(8192, 1, 512), KernelKind::Cube, 32);
        for (core, tile) in (0..32).flat_map(|core| (0..256).map(move |tile| (core, tile))) {
            let band = (tile / 8 + core * stagger) % 32;
            let source = format!("a[{}]:f16:no-l2", (band * 256 * 512 + tile % 8 * 64) * 2);
            kernel.push(core, &load(&source, 256, 64, 512));
        }
        kernel.timing(L2State::Cold).time_us
    };
    assert_near(time(0) / time(1), 370.0 / 187.4, 0.05);
}

#[test]
fn the_state_of_l2_at_launch_decides_the_gm_traffic() {
    let (chip, kernel) = (Chip::default(), stream(SIDE, 1024, 1, 1));
    let [cold, warm, dirty] =
        [L2State::Cold, L2State::Warm, L2State::Dirty].map(|l2| kernel.timing(l2));
    assert_eq!(warm.gm_read_bytes, cold.gm_read_bytes - chip.l2_bytes);
    assert_eq!(cold.gm_write_bytes, 0);
    assert_near(dirty.gm_write_bytes as f64, chip.l2_bytes as f64 * chip.dirty_share, 1e-6);
    let write_back_us =
        dirty.gm_write_bytes as f64 / (chip.gm_tbps * chip.gm_sustained_share) / 1e6;
    assert_near(dirty.time_us - cold.time_us, write_back_us, 0.01);
}

#[test]
fn bypassing_reads_evict_nothing_and_leave_nothing() {
    let copy = load("a[0]:f16:no-l2", 256, 256, 16384);
    let timing = Kernel::cubes(1).push(0, &copy).push(0, &copy).timing(L2State::Dirty);
    assert_eq!((timing.gm_read_bytes, timing.gm_write_bytes), (2 * 256 * 512, 0));
}

#[test]
fn output_reaches_gm_only_if_it_bypasses_or_overflows_l2() {
    let written = |hint: &str| {
        let mut kernel = Kernel::cubes(32);
        for tile in 0..2048 {
            let destination =
                format!("c[{}]:f16{hint}", (tile / 64 * 256 * 16384 + tile % 64 * 256) * 2);
            kernel.push(tile % 32, &store(&destination, 0, [256, 256, 16384], 0));
        }
        kernel.timing(L2State::Cold).gm_write_bytes
    };
    assert_eq!(written(""), 128 << 20);
    assert_eq!(written(":no-l2"), 256 << 20);
}

#[test]
fn copies_of_different_shapes_share_what_they_overlap() {
    let missed = |second: &str| {
        let first = load("a[0]:f16", 128, 256, 1024);
        let timing = Kernel::cubes(1).push(0, &first).push(0, second).timing(L2State::Cold);
        timing.gm_read_bytes - 128 * 512
    };
    assert_eq!(missed(&load("a[2304]:f16", 16, 64, 1024)), 0);
    assert_eq!(missed(&load("a[256]:f16", 128, 256, 1024)), 128 * 256);
    // Two and a half rows in one run.
    assert_eq!(missed(&load("a[0]:f16", 1, 2560, 2560)), 5120 - 3 * 512);
    // Each row runs over the end of the first copy's pitch.
    assert_eq!(missed(&load("a[1792]:f16", 8, 256, 1024)), 8 * 256);
}

#[test]
fn a_workspace_that_was_just_written_is_read_from_l2() {
    let mut kernel = Kernel::cubes(1);
    kernel.push(0, &store("workspace[0]:f16", 0, [128, 128, 256], 0)).push(0, "PipeBarrier");
    let timing = kernel.push(0, &load("workspace[0]:f16", 64, 128, 256)).timing(L2State::Cold);
    assert_eq!((timing.gm_read_bytes, timing.l2_hit_rate), (0, 1.0));
}

#[test]
fn a_tile_that_another_core_is_fetching_is_no_sooner_there() {
    let copy = load("a[0]:f16", 256, 256, 16384);
    let alone = Kernel::cubes(1).push(0, &copy).timing(L2State::Cold);
    let shared = Kernel::cubes(2).push(0, &copy).push(1, &copy).timing(L2State::Cold);
    assert_eq!(shared.gm_read_bytes, alone.gm_read_bytes);
    // Both copies end together, so the second is shorter only by its later start.
    let lag_us = Chip::default().cold_block_cycles / Chip::default().cycles_per_us();
    assert_near(shared.busy_us.mte2, alone.busy_us.mte2 - lag_us / 2.0, 1e-9);
}

#[test]
fn small_copies_take_their_least_interval() {
    let cycles = |copies: u64| {
        let mut kernel = Kernel::cubes(1);
        for row in 0..copies {
            kernel.push(0, &load(&format!("a[{}]:f16", row * 32768), 1, 64, 16384));
        }
        kernel.cycles()
    };
    assert_near(cycles(11) - cycles(1), 10.0 * Chip::default().l1_copy_min_cycles, 1e-9);
}

#[test]
fn a_copy_outside_its_buffer_still_gets_a_time() {
    for source in ["a[-512]:f16", "a[536870400]:f16", "bias[0]:f16"] {
        assert!(Kernel::cubes(1).push(0, &load(source, 16, 256, 1024)).cycles() > 0.0);
    }
}
