//! How the cube hands L0C to Fixpipe: by UnitFlag, by a second buffer, or by waiting.

use serde::Serialize;

use super::rounding::{rounded, serialize_rounded};
use crate::plan::family;
use crate::plan::pin::Pin;
use crate::plan::request::Request;
use crate::plan::target::Policy;
use crate::rules::choice::Choice;

#[derive(Serialize)]
pub(super) struct Handover {
    pub reason: String,
    pub options: Vec<HandoverOption>,
}

/// The plan with only these two settings changed.
#[derive(Serialize)]
pub(super) struct HandoverOption {
    pub unit_flag: bool,
    pub db_l0c: u64,
    pub chosen: bool,
    /// What the cube waits for L0C in all.
    pub stall_us: Option<f64>,
    #[serde(serialize_with = "serialize_rounded")]
    pub estimate_us: Option<f64>,
    pub rejection: Option<String>,
}

pub(super) fn of(request: &Request, choice: &Choice) -> Option<Handover> {
    if !choice.family.on_cube {
        return None;
    }
    let options = [(true, 1), (false, 2), (true, 2), (false, 1)].map(|(unit_flag, db_l0c)| {
        let mut variant = Choice { unit_flag, ..*choice };
        variant.tiling.db_l0c = db_l0c;
        let rejection = request
            .backend
            .check(&variant, &request.limits())
            .and(family::check(&variant, &request.resources))
            .err();
        let estimate = rejection.is_none().then(|| family::estimate(&variant, request));
        HandoverOption {
            unit_flag,
            db_l0c,
            chosen: variant == *choice,
            stall_us: estimate.map(|it| rounded(it.l0c_stall_us)),
            estimate_us: estimate.map(|it| it.total_us),
            rejection: rejection.map(|it| it.to_string()),
        }
    });
    let reason = format!("{} {}", effect(choice), ground(request));
    Some(Handover { reason, options: options.into() })
}

fn effect(choice: &Choice) -> &'static str {
    match (choice.unit_flag, choice.tiling.db_l0c) {
        (true, 1) => {
            "UnitFlag lets Fixpipe trail a block's last Mmad and lead the next block's first, \
             so one block can have all of L0C."
        }
        (true, _) => {
            "UnitFlag starts Fixpipe during a block's last Mmad, and a second L0C buffer lets it \
             run through the next block."
        }
        (false, 1) => {
            "With neither UnitFlag nor a second L0C buffer, each block waits for Fixpipe."
        }
        (false, _) => {
            "With two L0C buffers, Fixpipe drains one block during the whole K loop of the next."
        }
    }
}

fn ground(request: &Request) -> &'static str {
    if [Pin::UnitFlag, Pin::DbL0c].iter().any(|&pin| request.pins.get(pin).is_some()) {
        return "A pin limits the choice.";
    }
    match request.target.policy {
        Policy::Best => {
            "The best policy goes by the estimates, but never takes both: no device is known to have run that."
        }
        Policy::Analysis => {
            "The analysis takes UnitFlag wherever it is allowed, and two buffers elsewhere."
        }
        Policy::Vendor => {
            "The vendor never has both: StreamK takes UnitFlag, and the rest two buffers if they fit."
        }
    }
}
