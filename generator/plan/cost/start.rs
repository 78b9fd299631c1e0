//! What a launch that is not repeated waits for before its first instruction.

use cubesmith_verify::L2State;

use crate::plan::target::Target;
use crate::rules::choice::Choice;
use crate::rules::shape::Shape;
use crate::rules::tiling::Tiling;

/// A, B, the bias, C and the workspace, which every kernel takes. Its scales add too few to matter.
const POINTER_BYTES: u64 = 5 * 8;
const PACKED_TILING_BYTES: u64 = 128;
const LIST_ENTRY_BYTES: u64 = 8;

fn argument_bytes(choice: &Choice, target: &Target) -> u64 {
    let has_one_axis = choice.tiling.layout.axis1.count == 1;
    let is_packed = has_one_axis && !target.api.uses_library(&choice.family);
    POINTER_BYTES + if is_packed { PACKED_TILING_BYTES } else { size_of::<Tiling>() as u64 }
}

/// From the launch to the first block's first instruction, in microseconds.
pub(super) fn head_us(choice: &Choice, target: &Target) -> f64 {
    let (chip, Shape { groups, .. }) = (&target.chip, choice.shape);
    if target.l2 == L2State::Warm {
        return chip.launch_us;
    }
    let at_once = chip.scalar_line_bytes * chip.scalar_misses_in_flight;
    let misses = argument_bytes(choice, target).div_ceil(at_once)
        + (groups * LIST_ENTRY_BYTES).div_ceil(at_once);
    let cycles = chip.cold_start_cycles + misses as f64 * chip.scalar_miss_cycles;
    chip.launch_us + cycles / chip.cycles_per_us()
}

/// How many cycles after the first the last of `cores` cube cores starts.
pub(super) fn lag(target: &Target, cores: f64) -> f64 {
    if target.l2 == L2State::Warm {
        0.0
    } else {
        target.chip.cold_block_cycles * (cores - 1.0).max(0.0)
    }
}

/// What L2 and GM lose while too few of `cores` cores have started to keep them busy. Each core
/// alone would need `own` cycles for its part of what takes them `shared`.
pub(super) fn ramp(target: &Target, cores: f64, own: f64, shared: f64) -> f64 {
    // Half the time until enough have started, and somewhat more for their uneven ends.
    const LOST_SHARE: f64 = 0.6;
    LOST_SHARE * lag(target, cores * (own / shared.max(1.0)).min(1.0))
}
