//! The time that no kernel can beat.

use crate::{Chip, L2State, Problem};

/// A lower bound on the modelled time of any correct kernel for `problem`, in microseconds.
///
/// It is the launch overhead plus the largest of three times: the unpadded work at the cube's
/// peak; the inputs at the bandwidth of where they start, with whatever output L2 cannot hold; and
/// the output at the best rate at which cores can write. An empty output launches nothing.
pub fn bound_us(problem: &Problem, chip: &Chip, l2: L2State) -> f64 {
    let output = problem.c_bytes() as f64;
    if output == 0.0 {
        return 0.0;
    }
    let inputs = problem.a_bytes() as f64 + problem.b_bytes() as f64 + problem.bias_bytes() as f64;
    let cores = chip.cube_cores as f64;
    let capacity = chip.l2_bytes as f64;

    let compute = problem.flop() / 2.0 / (cores * chip.macs_per_cycle(problem.dtype));

    let resident = if l2 == L2State::Warm { inputs.min(capacity) } else { 0.0 };
    let gm_bytes = inputs - resident + (output - capacity).max(0.0);
    let read = (gm_bytes / chip.gm_bytes_per_cycle()).max(inputs / chip.l2_bytes_per_cycle());

    let ports = cores * (chip.fixpipe_bytes_per_cycle + chip.ub_write_bytes_per_cycle);
    let write = output / ports.min(chip.l2_bytes_per_cycle());

    chip.launch_us + compute.max(read).max(write) / chip.cycles_per_us()
}
