//! What writing C costs beyond its bytes.

use cubesmith_verify::Chip;

use crate::rules::shape::{STEP_ADD_TO_OUTPUT, Shape, has_step};

/// Of `output` bytes, those that L2 must fetch first. C is never there at the launch.
pub(super) fn added_to(shape: &Shape, output: f64) -> f64 {
    if has_step(shape, STEP_ADD_TO_OUTPUT) { output } else { 0.0 }
}

/// How many times longer Fixpipe takes for rows of `row` bytes than if they were aligned. They lie
/// `pitch` apart, and one block's start `step` from the next one's; either is 0 if there is only
/// one. It is the figure of the block that starts worst, as the slowest core may get only such.
pub(super) fn slowdown(chip: &Chip, row: u64, pitch: u64, step: u64) -> f64 {
    let sector = chip.sector_bytes;
    let spacing_of = |bytes: u64| 1 << (bytes | sector).trailing_zeros();
    let (spacing, finest): (u64, u64) = (spacing_of(pitch), spacing_of(pitch | step));
    // Rows start at these places in a sector, and are harmless at 0 or if they end within it.
    let (places, first) = (sector / spacing, spacing - finest);
    let room = sector.saturating_sub(row);
    let harmless = if first > room { 0 } else { ((room - first) / spacing + 1).min(places) };
    1.0 + (1.0 - harmless as f64 / places as f64) * (chip.fixpipe_unaligned_factor - 1.0)
}
