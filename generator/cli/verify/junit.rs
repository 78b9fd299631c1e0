//! Verdicts as JUnit XML, which CI systems display.

use std::io::{self, Write};

use askama::Template;
use cubesmith_verify::Status;

use crate::run::Judged;
use crate::text::printable;

#[derive(Template)]
#[template(path = "report/junit.xml")]
struct Suite {
    cases: Vec<TestCase>,
    failures: usize,
    errors: usize,
    unjudged: Option<String>,
}

struct TestCase {
    name: String,
    /// `failure` or `error`, with the first finding's code and message.
    problem: Option<(&'static str, String, String)>,
    findings: String,
    time_us: Option<f64>,
}

/// XML 1.0 has no way to write control characters or the two non-characters.
fn xml_safe(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(printable).collect();
    lines.join("\n").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub(super) fn write(
    judged: &[Judged],
    unjudged: Option<String>,
    file: &mut impl Write,
) -> io::Result<()> {
    let case = |Judged { job, verdict, .. }: &Judged| {
        let element = if verdict.status == Status::Fail { "failure" } else { "error" };
        let first = verdict.findings.first().filter(|_| verdict.status != Status::Pass);
        let findings: Vec<_> = verdict.findings.iter().map(|it| it.render(false)).collect();
        TestCase {
            name: xml_safe(&printable(&job.name)),
            problem: first.map(|it| (element, it.code.to_string(), xml_safe(&it.message))),
            findings: xml_safe(&findings.join("\n")),
            time_us: verdict.timing.as_ref().map(|timing| timing.time_us),
        }
    };
    let count = |status| judged.iter().filter(|case| case.verdict.status == status).count();
    let (failures, errors) = (count(Status::Fail), count(Status::Unsupported));
    Suite {
        cases: judged.iter().map(case).collect(),
        failures,
        errors,
        unjudged: unjudged.as_deref().map(xml_safe),
    }
    .write_into(file)
}
