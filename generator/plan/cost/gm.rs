//! How much of what the cores copy reaches GM, given what L2 can keep.

use cubesmith_verify::L2State;

use super::operand::Operand;
use crate::plan::Target;
use crate::rules::choice::Choice;
use crate::rules::split::workspace_bytes;
use crate::rules::tiling::DEAL_RUNS;

/// Bytes that cross GM.
#[derive(Debug, Clone, Copy)]
pub(super) struct GmTraffic {
    pub total: f64,
    /// The part that the first wave waits for.
    pub first_wave: f64,
    pub workspace_in_l2: bool,
}

/// `copied` is each operand's bytes into all cores, over `waves` waves.
pub(super) fn gm_traffic(
    choice: &Choice,
    target: &Target,
    operands: &[Operand; 2],
    copied: [f64; 2],
    waves: f64,
) -> GmTraffic {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let l2 = target.chip.l2_bytes as f64;
    let output = (layout.batches * layout.m * layout.n * choice.shape.out_bytes) as f64;
    let cached_output = if tiling.bypass.c == 1 { 0.0 } else { output };
    let cached = |bytes: fn(&Operand) -> f64| {
        operands.iter().filter(|it| !it.bypass).map(bytes).sum::<f64>()
    };
    let inputs = cached(|it| it.bytes);

    // What lies between two uses of a panel decides whether the second still finds it in L2.
    let evicted = |distance: f64| (1.0 - l2 / distance).max(0.0);
    let wave = cached(|it| it.panel_bytes * it.panels_per_wave) + cached_output / waves;
    let regions = operands[0].passes * operands[1].passes;
    let in_runs = tiling.order.deal == DEAL_RUNS;
    let batches_at_once = if in_runs { layout.batches.min(tiling.cores) } else { 1 };
    let region = (cached(|it| it.bytes * it.passes) + cached_output) / regions;
    let pass = region * batches_at_once as f64 / layout.batches as f64;

    let all_inputs = operands[0].bytes + operands[1].bytes;
    let cold = if target.l2 == L2State::Warm { evicted(all_inputs) } else { 1.0 };
    let (mut total, mut first_wave) = (0.0, 0.0);
    for (operand, copied) in operands.iter().zip(copied) {
        let in_wave = operand.panel_bytes * operand.panels_per_wave;
        let every_wave = (in_wave * waves).min(copied).max(operand.bytes);
        let every_pass =
            if in_runs { every_wave } else { (operand.bytes * operand.passes).min(every_wave) };
        let again = evicted(pass) * (every_pass - operand.bytes)
            + evicted(wave) * (every_wave - every_pass);
        let (read, at_first) = if operand.bypass {
            (copied, copied / waves)
        } else {
            (cold * operand.bytes + again, cold * in_wave.min(operand.bytes))
        };
        total += read * operand.charge.gm;
        first_wave += at_first * operand.charge.gm;
    }

    let workspace = workspace_bytes(choice) as f64;
    let allocated = inputs + cached_output + workspace;
    let stale =
        if target.l2 == L2State::Dirty { target.chip.dirty_share * allocated.min(l2) } else { 0.0 };
    // A single wave writes only at its end, so it evicts inputs and not its own output.
    let written_back = if waves > 1.0 {
        cached_output * evicted(allocated)
    } else {
        (cached_output - l2).max(0.0)
    };
    first_wave += stale * (first_wave / allocated.max(1.0)).min(1.0);
    total += output - cached_output + written_back + stale;
    GmTraffic { total, first_wave, workspace_in_l2: workspace <= l2 }
}
