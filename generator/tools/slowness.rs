//! Why a kernel is slower than the bound, beside what `best` reaches on its problem.

use anyhow::Result;
use cubesmith_verify::timing::Cause;
use cubesmith_verify::{Chip, L2State, Verdict};
use serde::Serialize;

use crate::catalog::planned::plan_each;
use crate::catalog::{Case, Place};
use crate::plan::{Policy, Target};
use crate::run::{Job, Runner};
use crate::text::describe::{self, microseconds, percent};
use crate::text::printable;

/// At most this many causes are shown with their source, if each has this share of the time.
const MOST_QUOTED: usize = 3;
const SHARE_TO_QUOTE: f64 = 0.01;
/// A cause with less is not brought up unasked.
const SHARE_TO_MENTION: f64 = 0.1;

/// The kernel that `best` emits for a problem, simulated as the user's is.
#[derive(Clone, Serialize)]
pub(crate) struct Best {
    branch: String,
    tiling: String,
    time_us: f64,
}

impl Best {
    /// `None` where it has no plan, or its kernel passes a limit of the runner's.
    pub fn of_each(
        jobs: &[&Job],
        chip: &Chip,
        l2: L2State,
        runner: &Runner,
    ) -> Result<Vec<Option<Self>>> {
        let target = Target { chip: chip.clone(), l2, policy: Policy::Best, ..Target::default() };
        let case = |job: &&Job| Case {
            name: job.name.clone(),
            group_rows: job.group_rows.clone(),
            ..Case::new(job.problem, Place::new(&job.name))
        };
        let planned = plan_each(jobs.iter().map(case).collect(), &target).0;
        if planned.is_empty() {
            return Ok(vec![None; jobs.len()]);
        }
        let mut timed = planned.iter().zip(runner.simulate(&planned, &target)?).peekable();
        let best = |job: &&Job| {
            let (planned, timing) = timed.next_if(|it| it.0.case.name == job.name)?;
            let plan = planned.plan_fields();
            let (branch, tiling) = (describe::field(&plan, "branch"), describe::tiling(&plan));
            Some(Self { branch, tiling, time_us: timing.ok()?.time_us })
        };
        Ok(jobs.iter().map(best).collect())
    }

    fn beside(&self, time_us: f64) -> String {
        let Self { branch, tiling, time_us: own_us } = self;
        let plan = format!("{branch} {tiling}");
        format!(
            "`best` reaches {} us with {}; this kernel takes {:.2} times that",
            microseconds(*own_us),
            plan.trim_end(),
            time_us / own_us
        )
    }
}

/// One judged case. This is the JSON of `explain` on a source file.
#[derive(Serialize)]
pub(crate) struct Slowness<'a> {
    name: &'a str,
    #[serde(flatten)]
    problem: serde_json::Map<String, serde_json::Value>,
    #[serde(flatten)]
    verdict: &'a Verdict,
    bound_us: f64,
    best: Option<&'a Best>,
    #[serde(skip)]
    job: &'a Job,
}

impl<'a> Slowness<'a> {
    pub fn new(
        job: &'a Job,
        verdict: &'a Verdict,
        chip: &Chip,
        l2: L2State,
        best: Option<&'a Best>,
    ) -> Self {
        let (problem, bound_us) = (job.problem.spelled_out(), job.work().bound_us(chip, l2));
        Self { name: &job.name, problem, verdict, bound_us, best, job }
    }

    /// The time and its causes, largest first, if a launch was timed and attributed.
    fn timed(&self) -> Option<(f64, &'a [Cause])> {
        let time_us = Some(self.verdict.timing.as_ref()?.time_us).filter(|&us| us > 0.0)?;
        Some((time_us, &self.verdict.attribution.as_ref()?.causes))
    }

    /// The case's name and problem, and its [`Self::account`].
    pub fn page(&self, colour: bool) -> Option<String> {
        let problem = describe::problem(&self.job.problem, None);
        Some(format!("{}: {problem}\n{}", printable(self.name), self.account(colour)?))
    }

    /// The times, the largest causes as annotated source, and the others by name.
    pub fn account(&self, colour: bool) -> Option<String> {
        let (time_us, causes) = self.timed()?;
        let [time, bound] = [time_us, self.bound_us].map(microseconds);
        let mut text = format!("modelled at {time} us, against a bound of {bound} us\n");
        text.extend(self.best.map(|best| best.beside(time_us) + "\n"));
        if time_us < self.bound_us {
            text += "no correct kernel beats the bound, so this one leaves work out\n";
        }
        let large = causes.iter().take_while(|cause| cause.us >= SHARE_TO_QUOTE * time_us);
        let (quoted, rest) = causes.split_at(large.count().min(MOST_QUOTED));
        text.extend(
            quoted.iter().map(|it| format!("\n{}\n", it.render(time_us, colour).trim_end())),
        );
        let rest = rest.iter().map(|cause| (cause.kind, microseconds(cause.us)));
        let visible = rest.filter(|(_, us)| *us != microseconds(0.0));
        let named = Vec::from_iter(visible.map(|(kind, us)| format!("{kind} {us} us")));
        if !named.is_empty() {
            text += &format!("\nSmaller causes: {}.\n", named.join(", "));
        }
        Some(text)
    }

    /// The largest cause's share of the time and a sentence on it, unless that is small.
    pub fn largest_loss(&self) -> Option<(f64, String)> {
        let (time_us, causes) = self.timed()?;
        let cause = causes.first().filter(|cause| cause.us >= SHARE_TO_MENTION * time_us)?;
        let (name, share) = (printable(self.name), cause.us / time_us);
        Some((
            share,
            format!(
                "Case {name} loses {} of its time{}: {}",
                percent(share),
                place(cause),
                cause.message
            ),
        ))
    }
}

/// Such as ` at matmul.asc:91`; empty if no line is to blame.
fn place(cause: &Cause) -> String {
    let place = cause.file.as_ref().zip(cause.line);
    place.map(|(file, line)| format!(" at {}:{line}", printable(file))).unwrap_or_default()
}
