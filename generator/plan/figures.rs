//! The chip as the run-time rules see it.

use cubesmith_verify::{Chip, Dtype};

use crate::rules::analysis_terms::{CubeRatios, Figures, THOUSANDTHS};
use crate::rules::search_cost::Rates;
use crate::rules::shape::ACCUMULATOR_BYTES;
use crate::rules::vector::UB_KERNEL_BYTES;

/// The analysis's figures for `chip`, in the integers that the rules take.
pub(crate) fn figures_of(chip: &Chip) -> Figures {
    let thousandths = |ratio: f64| (ratio * THOUSANDTHS as f64).round() as u64;
    // A partial sum is written to L2, read back and added. In picoseconds, as rates are in tera.
    let reduce_time =
        2.0 * ACCUMULATOR_BYTES as f64 / chip.l2_tbps + 1.0 / chip.analysis_vector_tflops;
    let ratios = |dtype| {
        // The analysis gives only the 16-bit peak; the other types keep their share of it.
        let tflops =
            chip.analysis_cube_tflops * chip.macs_per_cycle(dtype) / chip.fp16_macs_per_cycle;
        let core_macs = tflops / 2.0 / chip.cube_cores as f64;
        // Beyond any K, and small enough that no rule overflows.
        let bounded = |ratio: f64| thousandths(ratio.min(u32::MAX.into()));
        CubeRatios {
            flop_per_byte: bounded(tflops / chip.gm_tbps),
            reduce_steps: bounded(core_macs * reduce_time),
        }
    };
    Figures {
        narrow: ratios(Dtype::Fp16),
        fp32: ratios(Dtype::Fp32),
        hf32: ratios(Dtype::Hf32),
        min_tile_bytes: chip.analysis_min_tile_bytes,
        min_core_bytes: chip.analysis_min_core_bytes,
        min_balance: thousandths(chip.analysis_min_balance),
        vector_buffers_fit: chip.ub_bytes >= UB_KERNEL_BYTES,
    }
}

/// The rates by which the run-time search ranks its cuts.
pub(crate) fn rates_of(chip: &Chip) -> Rates {
    let whole = |rate: f64| rate.round().max(1.0) as u64;
    let latencies = chip.read_latency_cycles + chip.write_latency_cycles;
    Rates {
        fp16_macs: whole(chip.fp16_macs_per_cycle),
        hf32_macs: whole(chip.hf32_macs_per_cycle),
        fp32_macs: whole(chip.fp32_macs_per_cycle),
        copy_bytes: whole(chip.mte2_bytes_per_cycle),
        store_bytes: whole(chip.fixpipe_bytes_per_cycle),
        l2_bytes: whole(chip.l2_bytes_per_cycle()),
        gm_bytes: whole(chip.sustained_gm_bytes_per_cycle()),
        sector_bytes: chip.sector_bytes.next_power_of_two(),
        unaligned_row_bytes: whole(chip.unaligned_row_bytes),
        short_row_bytes: whole(chip.short_row_bytes),
        reduce_cycles: whole(2.0 * chip.cross_core_cycles + latencies),
    }
}
