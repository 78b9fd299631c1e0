//! asw_reduced: a small output. Blocks fine enough to fill the cores would copy more, in shorter
//! rows, than the extra cores repay, so some cores stay idle. It runs the asw kernel.

use super::asw;
use super::kind::Branch;
use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::blocks::Blocks;
use crate::plan::search::refine::Candidate;

pub(super) fn offer(request: &Request, blocks: &Blocks) -> Result<Vec<Candidate>, Rejection> {
    let cores = request.resources.cores;
    let none = Rejection::FillsCores(cores);
    let reduced = asw::candidates(request, blocks, Branch::AswReduced, |count| count < cores, none);
    if request.pins.get(Pin::Branch).is_none() {
        return reduced;
    }
    // Idle cores are what makes the branch pay, not a limit of it.
    reduced.or_else(|_| asw::candidates(request, blocks, Branch::AswReduced, |_| true, none))
}
