//! One case to run, and what can be said of its size beforehand.

use cubesmith_verify::problem::Work;
use cubesmith_verify::record::RecordError;
use cubesmith_verify::{Chip, Controls, Problem};

use crate::bundle::Manifest;
use crate::catalog::Case;
use crate::rules::vector::VECTOR_MAX_ELEMENTS;
use crate::text::describe::PlanFields;

/// A step comes with at least a copy and a pair of flags each way.
const LEAST_INSTRUCTIONS_PER_STEP: f64 = 5.0;

#[derive(Debug, Clone)]
pub(crate) struct Job {
    pub name: String,
    pub problem: Problem,
    /// The lowest M of a range. A range is run at its top, unless it is made into its sizes.
    pub m_from: Option<u64>,
    /// The size of each group; `None` is an even split.
    pub group_rows: Option<Vec<u64>>,
    /// What to record with, where that is not just `group_rows`.
    pub controls: Option<Controls>,
    pub count: u64,
    pub measured_us: Option<f64>,
    /// Its index in the bundle's table. Without one, the host code is asked by shape.
    pub index: Option<u32>,
    /// For display and for sizing only; empty if unknown. A verdict never rests on it.
    pub plan: PlanFields,
}

impl Job {
    pub fn listed(manifest: &Manifest) -> Vec<Self> {
        let jobs = (0..).zip(&manifest.cases).map(|(index, case)| Self {
            name: case.name.clone(),
            problem: case.problem,
            m_from: case.m_from,
            group_rows: case.group_rows.clone(),
            controls: None,
            count: case.count,
            measured_us: case.measured_us,
            index: Some(index),
            plan: case.plan.clone(),
        });
        jobs.collect()
    }

    pub fn unlisted(case: &Case) -> Self {
        let Case { problem, m_from, count, measured_us, .. } = *case;
        Self {
            name: case.name.clone(),
            problem,
            m_from,
            group_rows: case.group_rows.clone(),
            controls: None,
            count,
            measured_us,
            index: None,
            plan: PlanFields::new(),
        }
    }

    /// The same case, with the routing and the scales of `controls`.
    pub fn with_controls(self, controls: Controls) -> Self {
        let counts = |work: Work| work.groups().iter().map(|it| it.end - it.start).collect();
        let group_rows =
            controls.work(&self.problem).ok().filter(|_| self.problem.groups.is_some());
        Self { group_rows: group_rows.map(counts), controls: Some(controls), ..self }
    }

    pub fn controls(&self) -> Result<Controls, RecordError> {
        let usual = || Controls::new(&self.problem, self.group_rows.as_deref());
        let controls = self.controls.clone().map_or_else(usual, Ok);
        controls.map_err(|error| RecordError::Input(format!("{}: {error}", self.name)))
    }

    /// The problem under its routing. [`Self::controls`] refuses one that does not fit.
    pub fn work(&self) -> Work {
        Work::new(&self.problem, self.group_rows.as_deref())
            .unwrap_or_else(|_| Work::even(&self.problem))
    }

    pub fn tensor_bytes(&self) -> u64 {
        self.problem.span_bytes()
    }

    /// The work of judging it, in arbitrary units, from the problem alone.
    pub fn cost(&self) -> u64 {
        // Filling, moving and comparing a byte takes about as long as 200 FLOP of the interpreter's,
        // and starting the recorder as long as 1e8.
        (self.problem.flop() + 200.0 * self.tensor_bytes() as f64 + 1e8) as u64
    }

    /// Steps of the planned kernel, each an `Mmad` or a block of the vector kernel.
    fn planned_steps(&self) -> Option<f64> {
        let problem = &self.problem;
        if self.plan.get("branch")? == "special" {
            return Some(problem.c_elements() as f64 / VECTOR_MAX_ELEMENTS as f64);
        }
        let planned = |key| self.plan.get(key)?.as_f64().filter(|&size| size > 0.0);
        let parts = |extent: f64, key| Some((extent / planned(key)?).max(1.0));
        let fold = planned("fold")?;
        Some(
            parts(problem.batch().count() as f64 / fold, "batch_l0")?
                * parts(problem.m as f64 * fold, "base_m")?
                * parts(problem.n as f64, "base_n")?
                * parts(problem.k as f64, "base_k")?,
        )
    }

    /// Refuses a case that is sure to pass the instruction limit, without recording it that far.
    pub(super) fn past_limit(&self, chip: &Chip, limit: u64) -> Option<RecordError> {
        // No Mmad can be larger than its three operands' buffers allow.
        let elements = [chip.l0a_bytes / 2, chip.l0b_bytes / 2, chip.l0c_bytes / 4];
        let most_macs = elements.iter().map(|&count| count as f64).product::<f64>().sqrt();
        let least = match self.planned_steps() {
            Some(steps) => LEAST_INSTRUCTIONS_PER_STEP * steps,
            None => self.problem.flop() / 2.0 / most_macs,
        }
        .ceil();
        (least > limit as f64).then(|| RecordError::Limit {
            message: format!(
                "this case needs at least {least:.0} instructions, and the limit is {limit}; raise \
                 it with --max-instructions"
            ),
            frames: Vec::new(),
        })
    }
}
