//! The time that no kernel can beat.

use crate::problem::{Role, Work};
use crate::{Chip, L2State, Problem};

/// A lower bound on the modelled time of any correct kernel for `problem`, in microseconds. Groups
/// share their capacity evenly.
///
/// It is the launch overhead plus the largest of three times: the unpadded work at the cube's
/// peak; the inputs at the bandwidth of where they start, with whatever output L2 cannot hold; and
/// the output at the best rate at which cores can write. An empty output launches nothing.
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
        let cores = chip.cube_cores as f64;
        let capacity = chip.l2_bytes as f64;

        let compute = self.flop() / 2.0 / (cores * chip.macs_per_cycle(problem.dtype));

        // An atomic addition brings C as far as L2, and not to a core.
        let fetched = inputs + added_to;
        let resident = if l2 == L2State::Warm { fetched.min(capacity) } else { 0.0 };
        let gm_bytes = fetched - resident + (output - capacity).max(0.0);
        let read = (gm_bytes / chip.gm_bytes_per_cycle()).max(inputs / chip.l2_bytes_per_cycle());

        let ports = cores * (chip.fixpipe_bytes_per_cycle + chip.ub_write_bytes_per_cycle);
        let write = output / ports.min(chip.l2_bytes_per_cycle());

        chip.launch_us + compute.max(read).max(write) / chip.cycles_per_us()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dtype;

    #[test]
    fn the_bound_counts_the_bytes_that_must_come_from_gm() {
        let chip = Chip::default();
        let bytes = |work: Work| {
            let us = work.bound_us(&chip, L2State::Cold) - bound_floor(&chip);
            (us * chip.cycles_per_us() * chip.gm_bytes_per_cycle() / 1024.0).round()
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

    /// The bound of a launch that has nothing to do.
    fn bound_floor(chip: &Chip) -> f64 {
        let problem = Problem { groups: Some(1), ..Problem::new(1, 1, 1) };
        Work::new(&problem, Some(&[0])).unwrap().bound_us(chip, L2State::Cold)
    }
}
