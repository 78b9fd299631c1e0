//! The model cannot tell plans a percent apart, so of those `best` takes the one that loses least
//! if the model is wrong.

use cubesmith_verify::L2State;

use crate::plan::family;
use crate::plan::request::Request;
use crate::plan::search::refine::Candidate;
use crate::plan::target::Target;

/// How much slower than the fastest a plan may be estimated, and how many such are compared.
const NEAR: f64 = 1.01;
const MOST: usize = 3;

/// The ways to be wrong that most often change which plan is faster. Each starts from the one before.
const ERRORS: [fn(&mut Target); 3] = [
    // The launch is repeated, or is not.
    |it| it.l2 = if it.l2 == L2State::Warm { L2State::Cold } else { L2State::Warm },
    |it| it.l2 = L2State::Dirty,
    // What only some plans do, and little measures, is dearer.
    |it| {
        it.l2 = L2State::Cold;
        it.chip.part_line_bytes *= 2.0;
        it.chip.unaligned_row_bytes *= 1.3;
        it.chip.fixpipe_unaligned_factor *= 1.3;
        it.chip.read_latency_cycles *= 1.3;
        it.chip.cross_core_cycles *= 1.3;
    },
];

/// Of `ranked`, which is fastest first, the near tie whose worst loss to the others is least.
pub(super) fn steadiest<'a>(request: &Request, ranked: &[&'a Candidate]) -> Option<&'a Candidate> {
    let fastest_us = ranked.first()?.estimate.total_us;
    let close = ranked.partition_point(|it| it.estimate.total_us <= NEAR * fastest_us);
    let near = &ranked[..close.clamp(1, MOST)];
    if let [only] = near {
        return Some(only);
    }
    let mut losses = Vec::from_iter(near.iter().map(|it| it.estimate.total_us / fastest_us));
    let mut target = request.target.clone();
    for make_wrong in ERRORS {
        make_wrong(&mut target);
        let wrong = Request { target: &target, ..*request };
        let times =
            Vec::from_iter(near.iter().map(|it| family::estimate(&it.choice, &wrong).total_us));
        let least = times.iter().copied().fold(f64::INFINITY, f64::min);
        losses.iter_mut().zip(times).for_each(|(loss, time)| *loss = loss.max(time / least));
    }
    near.iter().zip(losses).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(&steadiest, _)| steadiest)
}
