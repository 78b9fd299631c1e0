//! The time that no kernel can beat.

use super::start::Start;
use crate::problem::{Role, Work};
use crate::{Chip, L2State, Problem};

/// A lower bound on the modelled time of any correct kernel for `problem`, in microseconds. Groups
/// share their capacity evenly.
///
/// It is the launch overhead, the cold start that any kernel pays and the latency of its first
/// read, plus the largest of three times: the unpadded work at the cube's peak; the inputs at the
/// sustained bandwidth of where they start, with whatever output L2 cannot hold; and the output at
/// the best rate at which cores can write. A core works only once it has started. An empty output
/// launches nothing.
pub fn bound_us(problem: &Problem, chip: &Chip, l2: L2State) -> f64 {
    Work::even(problem).bound_us(chip, l2)
}

impl Work {
    /// [`bound_us`] for this routing.
    pub fn bound_us(&self, chip: &Chip, l2: L2State) -> f64 {
        let problem = &self.problem;
        if problem.is_empty() {
            return 0.0;
        }
        let (mut inputs, mut output, mut added_to) = (0.0, 0.0, 0.0);
        for tensor in problem.tensors() {
            let bytes = self.needed_bytes(&tensor) as f64;
            *if tensor.role.is_output() { &mut output } else { &mut inputs } += bytes;
            added_to += if tensor.role == Role::C && problem.accumulate { bytes } else { 0.0 };
        }
        let start = Start::least(chip, l2);
        let on_cores = |cycles: f64| start.shared_out(cycles, chip.cube_cores);
        let capacity = chip.l2_bytes as f64;

        let compute = on_cores(self.flop() / 2.0 / chip.macs_per_cycle(problem.dtype));

        // An atomic addition brings C as far as L2, and not to a core.
        let fetched = inputs + added_to;
        let resident = if l2 == L2State::Warm { fetched.min(capacity) } else { 0.0 };
        let at_gm = |bytes: f64| bytes / chip.sustained_gm_bytes_per_cycle();
        let through_gm = at_gm(fetched - resident + (output - capacity).max(0.0));
        let from_gm = at_gm((inputs - resident).max(0.0));
        let from_l2 = inputs / chip.l2_bytes_per_cycle();

        let ports = chip.fixpipe_bytes_per_cycle + chip.ub_write_bytes_per_cycle;
        let write = on_cores(output / ports).max(output / chip.l2_bytes_per_cycle());

        // No product is formed or written before the first read lands, and the last lands as late.
        let is_multiplied = self.flop() > 0.0;
        let hit = if is_multiplied { chip.read_latency_cycles } else { 0.0 };
        let miss =
            if is_multiplied && resident == 0.0 { hit + chip.gm_latency_cycles } else { hit };
        let cycles = (miss + compute.max(from_gm).max(write)).max(hit + from_l2).max(through_gm);
        chip.launch_us + (start.first + cycles) / chip.cycles_per_us()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dtype;

    #[test]
    fn the_bound_counts_the_bytes_that_must_come_from_gm() {
        let mut chip = Chip::default();
        (chip.read_latency_cycles, chip.gm_latency_cycles, chip.cold_block_cycles) =
            (0.0, 0.0, 0.0);
        let bytes = |work: Work| {
            let us = work.bound_us(&chip, L2State::Cold) - bound_floor(&chip);
            (us * chip.cycles_per_us() * chip.sustained_gm_bytes_per_cycle() / 1024.0).round()
        };
        let dense = Problem { out_dtype: Dtype::Fp32, ..Problem::new(1, 1024, 1024) }.with_batch(4);
        let [a, b, c] = [2.0, 2048.0, 4.0];
        assert_eq!(bytes(Work::even(&dense)), 4.0 * (a + b));
        assert_eq!(bytes(Work::even(&Problem { ldb: Some(4096), ..dense })), 4.0 * (a + b));
        assert_eq!(bytes(Work::even(&Problem { stride_b: Some(0.into()), ..dense })), 4.0 * a + b);
        assert_eq!(bytes(Work::even(&Problem { accumulate: true, ..dense })), 4.0 * (a + b + c));
        let grouped = Problem { groups: Some(4), m: 9, ..dense.with_batch(1) };
        assert_eq!(bytes(Work::new(&grouped, Some(&[2, 0, 0, 1])).unwrap()), 3.0 * a + 2.0 * b);
    }

    #[test]
    fn only_a_launch_that_is_not_repeated_pays_the_cold_start() {
        let (chip, problem) = (Chip::default(), Problem::new(1, 1, 1));
        let [cold, warm, dirty] = [L2State::Cold, L2State::Warm, L2State::Dirty]
            .map(|l2| (bound_us(&problem, &chip, l2) - chip.launch_us) * chip.cycles_per_us());
        let start = chip.cold_start_cycles + chip.scalar_miss_cycles + chip.gm_latency_cycles;
        assert_eq!([warm, cold - warm].map(f64::round), [chip.read_latency_cycles, start]);
        assert_eq!(dirty, cold);
    }

    /// The bound of a launch that has nothing to do.
    fn bound_floor(chip: &Chip) -> f64 {
        let problem = Problem { groups: Some(1), ..Problem::new(1, 1, 1) };
        Work::new(&problem, Some(&[0])).unwrap().bound_us(chip, L2State::Cold)
    }
}
