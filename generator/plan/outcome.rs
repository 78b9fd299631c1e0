//! A finished plan.

use cubesmith_verify::Problem;
use serde::ser::{Serialize, SerializeMap, Serializer};
use strum::VariantArray;

use super::branch::kind::Branch;
use super::cost::estimate::Estimate;
use super::family;
use super::pin::Pin;
use super::pins::Pins;
use super::request::Request;
use super::target::Api;
use super::variant::Variant;
use crate::rules::choice::Choice;
use crate::rules::shape::goes_through_ub;
use crate::rules::split::workspace_bytes;
use crate::rules::tiling::Tiling;

/// A branch and a tiling for one problem. It serialises as a flat map: every pin, the kernel's
/// name, the workspace and the times.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    problem: Problem,
    api: Api,
    /// `None` for an empty output, which launches nothing.
    pub(crate) choice: Option<Choice>,
    pub(crate) estimate: Estimate,
    bound_us: f64,
    note: Option<String>,
    /// Those of a range of M, ascending; the rest of the plan is then that of its top.
    pub(crate) intervals: Vec<Interval>,
}

/// Sizes of M that one plan is fitted to. Both ends are included.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub(crate) struct Interval {
    pub m_from: u64,
    pub m_to: u64,
    /// Whether a smaller M has fewer rows of blocks, and not lower blocks.
    pub keeps_height: bool,
    /// For `m_to`.
    #[serde(flatten)]
    pub plan: Plan,
}

impl Plan {
    pub(crate) fn new(request: &Request, choice: Choice) -> Self {
        Self::estimated(request, choice, family::estimate(&choice, request))
    }

    pub(crate) fn estimated(request: &Request, choice: Choice, estimate: Estimate) -> Self {
        Self { choice: Some(choice), estimate, ..Self::empty(request) }
    }

    pub(crate) fn empty(request: &Request) -> Self {
        let target = request.target;
        Self {
            problem: *request.problem,
            api: target.api,
            choice: None,
            estimate: Estimate::default(),
            bound_us: request.work().bound_us(&target.chip, target.l2),
            note: None,
            intervals: Vec::new(),
        }
    }

    pub(crate) fn with_note(self, note: String) -> Self {
        Self { note: Some(note), ..self }
    }

    pub(crate) fn with_intervals(self, intervals: Vec<Interval>) -> Self {
        Self { intervals, ..self }
    }

    /// Itself, and the plan of each interval.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.intervals.iter().map(|interval| &interval.plan))
    }

    /// Over all its sizes: fitting a plan to a smaller M never needs more.
    pub(crate) fn max_workspace_bytes(&self) -> u64 {
        self.all().map(Self::workspace_bytes).max().unwrap_or(0)
    }

    pub fn branch(&self) -> Branch {
        self.choice.as_ref().map_or(Branch::Special, Branch::of)
    }

    /// The planner's closed-form estimate of the kernel's time.
    pub fn estimate_us(&self) -> f64 {
        self.estimate.total_us
    }

    /// A time that no kernel for this problem can beat.
    pub fn bound_us(&self) -> f64 {
        self.bound_us
    }

    /// Bytes of GM scratch space that the kernel needs.
    pub fn workspace_bytes(&self) -> u64 {
        self.choice.as_ref().map_or(0, workspace_bytes)
    }

    /// The pins that reproduce this plan.
    pub fn pins(&self) -> Pins {
        self.choice.as_ref().map(Pins::of).unwrap_or_default()
    }

    /// Set where the policy could not serve the problem as asked.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    pub(crate) fn tiling(&self) -> Option<&Tiling> {
        self.choice.as_ref().map(|choice| &choice.tiling)
    }

    /// The block count of the launch; 0 if there is none.
    pub(crate) fn blocks(&self) -> u64 {
        self.tiling().map_or(0, |tiling| tiling.cores)
    }

    pub(crate) fn variant(&self) -> Option<Variant> {
        let choice = self.choice.as_ref()?;
        let mut problem = self.problem;
        (problem.trans_a, problem.trans_b) = (choice.shape.trans_a, choice.shape.trans_b);
        let variant = Variant::new(&problem, choice.family, choice.unit_flag, self.api);
        Some(variant.routed(goes_through_ub(&choice.shape)))
    }
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pins = self.pins().with(Pin::Branch, self.branch() as u64);
        let mut map = serializer.serialize_map(None)?;
        for &pin in Pin::VARIANTS {
            if pin.is_optional() && pins.get(pin).is_none() {
                continue;
            }
            // Every plan has every other field; one that does not apply reads as 0, false or `none`.
            let unset = u64::from(pin == Pin::GridK);
            map.serialize_entry(<&str>::from(pin), &pin.json(pins.get(pin).unwrap_or(unset)))?;
        }
        map.serialize_entry("kernel", &self.variant().map(|variant| variant.name()))?;
        map.serialize_entry("blocks", &self.blocks())?;
        map.serialize_entry("workspace_bytes", &self.workspace_bytes())?;
        let nanoseconds = |us: f64| (us * 1e3).round() / 1e3;
        map.serialize_entry("estimate_us", &nanoseconds(self.estimate_us()))?;
        map.serialize_entry("bound_us", &nanoseconds(self.bound_us))?;
        map.serialize_entry("limiting_pipe", &self.estimate.limiting_pipe())?;
        if let Some(note) = &self.note {
            map.serialize_entry("note", note)?;
        }
        if !self.intervals.is_empty() {
            map.serialize_entry("max_workspace_bytes", &self.max_workspace_bytes())?;
            map.serialize_entry("intervals", &self.intervals)?;
        }
        map.end()
    }
}
