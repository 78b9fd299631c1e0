//! The cold start.

use super::*;
use crate::timing::start::Start;

/// What `blocks` blocks of one `Mmad` each take longer cold than warm, in cycles.
fn cold_cycles(problem: Problem, blocks: u32, argument_bytes: u32) -> f64 {
    let mut kernel = Kernel::new(problem, KernelKind::Cube, blocks);
    kernel.schedule.launch.argument_bytes = Some(argument_bytes);
    for core in 0..blocks {
        kernel.push(core.into(), &mmad(0, "f16", [16, 16, 16], 0));
    }
    let [cold, warm] = [L2State::Cold, L2State::Warm].map(|l2| kernel.timing(l2).time_us);
    ((cold - warm) * Chip::default().cycles_per_us()).round()
}

#[test]
fn a_cold_launch_waits_for_its_code_its_arguments_its_list_and_its_turn() {
    let (chip, dense) = (Chip::default(), Problem::new(16, 16, 16));
    let miss = chip.scalar_miss_cycles;
    let least = chip.cold_start_cycles + miss;
    assert_eq!(cold_cycles(dense, 1, 128), least);
    assert_eq!(cold_cycles(dense, 1, 129), least + miss);
    assert_eq!(cold_cycles(dense, 1, 640), least + 4.0 * miss);
    assert_eq!(cold_cycles(Problem { groups: Some(32), ..dense }, 1, 128), least + 2.0 * miss);
    assert_eq!(cold_cycles(dense, 32, 128), least + 31.0 * chip.cold_block_cycles);
}

#[test]
fn work_is_shared_only_among_the_cores_that_start_in_time() {
    let start = Start { first: 0.0, step: 100.0 };
    assert_eq!(start.shared_out(80.0, 32), 80.0);
    // 250 + 150 + 50.
    assert_eq!(start.shared_out(450.0, 32), 250.0);
    assert_eq!(start.shared_out(450.0, 2), 275.0);
    assert_eq!(Start::default().shared_out(640.0, 32), 20.0);
}
