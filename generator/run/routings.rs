//! The routings that a grouped case is tried on beside its own, since only the device sees them.

use cubesmith_verify::{Code, Controls, Finding, GroupList, Options, Problem, Verdict};

use super::job::Job;

/// One more launch of a case.
pub(super) struct Trial {
    pub job: Job,
    /// What is hostile about it.
    what: &'static str,
    /// Its counts; `None` for a list that is no routing at all.
    group_rows: Option<Vec<u64>>,
}

/// `takes_broken_lists` says that the kernel promises to stay in its tensors on any list.
pub(super) fn trials(job: &Job, takes_broken_lists: bool) -> Vec<Trial> {
    let problem = &job.problem;
    let Some(groups) = problem.groups.filter(|_| !problem.is_empty()) else { return Vec::new() };
    let Ok(own) = job.controls() else { return Vec::new() };
    let mut tried = vec![own.clone()];
    let mut trials = Vec::new();
    let mut add = |what, group_rows, controls: Controls| {
        if !tried.contains(&controls) {
            tried.push(controls.clone());
            trials.push(Trial {
                job: Job { controls: Some(controls), ..job.clone() },
                what,
                group_rows,
            });
        }
    };
    for (what, counts) in hostile(groups, problem.capacity()) {
        let controls = Controls::new(problem, Some(&counts)).expect("the counts fit the capacity");
        add(what, Some(counts), controls);
    }
    for (what, entries) in broken(problem, groups).into_iter().filter(|_| takes_broken_lists) {
        add(what, None, own.clone().with_list(&entries));
    }
    trials
}

fn hostile(groups: u64, capacity: u64) -> [(&'static str, Vec<u64>); 4] {
    let within = |capacity: u64, count: &dyn Fn(u64) -> u64| {
        let take = |room: &mut u64, group| {
            let taken = count(group).min(*room);
            *room -= taken;
            Some(taken)
        };
        Vec::from_iter((0..groups).scan(capacity, take))
    };
    // Odd sizes and a hole in every three, so that groups start at any row.
    let ragged = |group: u64| match group % 3 {
        1 => 0,
        phase => (capacity * (1 + phase) / groups / 2) | 1,
    };
    [
        ("every group empty", within(0, &|_| 0)),
        (
            "one group with everything",
            within(capacity, &|it| capacity * u64::from(it + 1 == groups)),
        ),
        ("single rows", within(capacity, &|_| 1)),
        ("groups that fall short of the capacity", within(capacity.saturating_sub(1), &ragged)),
    ]
}

fn broken(problem: &Problem, groups: u64) -> [(&'static str, Vec<i64>); 2] {
    let capacity = problem.capacity() as i64;
    let cycled =
        |entries: &[i64]| Vec::from_iter(entries.iter().copied().cycle().take(groups as usize));
    let falling = match problem.group_list {
        GroupList::Cumulative => [-3, capacity / 2, 1, i64::MIN, capacity],
        _ => [-3, capacity / 2, -capacity, i64::MIN, capacity],
    };
    [
        ("a group list that is negative or falls", cycled(&falling)),
        ("a group list that passes the capacity", cycled(&[capacity + 1, i64::MAX, 1 << 32])),
    ]
}

impl Trial {
    /// Adds to a case's verdict what this launch found and the case's own did not.
    pub fn amend(&self, verdict: &mut Verdict, mut outcome: Verdict, options: &Options) {
        let is_known = |new: &Finding| {
            verdict.findings.iter().any(|old| {
                let lines = |finding: &Finding| {
                    Vec::from_iter(finding.labels.iter().map(|it| it.stack.clone()))
                };
                (old.code, old.severity, lines(old)) == (new.code, new.severity, lines(new))
            })
        };
        // What a broken list computes is not defined, so neither is the order of its stores.
        let counts = |finding: &Finding| self.group_rows.is_some() || finding.code != Code::Race;
        outcome.findings.retain(|finding| counts(finding) && !is_known(finding));
        for finding in &mut outcome.findings {
            finding.message = format!("with {}: {}", self.what, finding.message);
            if let Some(counts) = &self.group_rows {
                let counts = Vec::from_iter(counts.iter().map(u64::to_string)).join(" ");
                let repeat =
                    format!("to repeat this routing, put group_rows=\"{counts}\" in --shape");
                finding.help = Some(
                    finding.help.iter().fold(repeat, |repeat, help| format!("{help}; {repeat}")),
                );
            }
        }
        let findings = [std::mem::take(&mut verdict.findings), outcome.findings].concat();
        let amended = Verdict::from_findings(findings, options);
        (verdict.status, verdict.findings) = (amended.status, amended.findings);
    }
}
