//! What the pins of a whole bundle mean for the sizes that its catalog does not list.

use serde::Serialize;

use crate::plan::pin::Pin;
use crate::plan::{Api, Branch, Pins};

/// `Limits` of `templates/host/catalog.h`, whose comments describe the fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Limits {
    most_slices: u64,
    without_stagger: bool,
    general_only: bool,
    pub(super) without_unit_flag: bool,
    single_l0c: bool,
    fixes_bypass: bool,
    bypass: u64,
    #[serde(skip)]
    pub(super) cores: Option<u64>,
}

impl Limits {
    /// Also returns a note on each pin that unlisted sizes do not keep as it is given.
    pub fn of(pins: &Pins, api: Api) -> (Self, Vec<String>) {
        let mut limits = Self::default();
        let mut notes = Vec::new();
        for (pin, value) in pins.values() {
            let given = format!("--pin {pin}={}", pin.text(value));
            if !limits.bind(pin, value, api) {
                notes.push(format!("{given} holds for the listed cases only, not at other sizes"));
            } else if pin == Pin::GridK && value > 1 {
                notes.push(format!("{given} is only an upper limit at sizes that are not listed"));
            }
        }
        (limits, notes)
    }

    /// Returns whether the run-time rules can keep the pin at every size.
    fn bind(&mut self, pin: Pin, value: u64, api: Api) -> bool {
        // The library has its own say in the pipeline.
        let owns_pipeline = api == Api::Basic;
        let is_general = [Branch::Asw, Branch::AswReduced].iter().any(|&it| it as u64 == value);
        match (pin, value) {
            (Pin::Cores, _) => self.cores = Some(value),
            (Pin::GridK, _) => self.most_slices = value,
            (Pin::L2Bypass, _) => (self.fixes_bypass, self.bypass) = (true, value),
            (Pin::Branch, _) if is_general => self.general_only = true,
            (Pin::BatchL1 | Pin::BatchL0, 1) => self.general_only = true,
            (Pin::UnitFlag, _) if owns_pipeline => {
                (self.general_only, self.without_unit_flag) = (true, value == 0);
            }
            (Pin::DbL0c, 1) if owns_pipeline => (self.general_only, self.single_l0c) = (true, true),
            (Pin::Stagger, 1) => self.without_stagger = true,
            // The run-time rules choose neither.
            (Pin::OutPath | Pin::KL1First, 0) => {}
            _ => return false,
        }
        true
    }
}
