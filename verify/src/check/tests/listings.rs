//! Listings: whatever is written reads back the same, and no text makes the reader or a check panic.

use fastrand::Rng;

use super::random::any_kernel;
use super::*;
use crate::schedule::{Frame, KernelKind, ListingError, Raised, Schedule, SiteId, Sites};

const FILES: [&str; 6] = [
    "k.asc",
    "my kernels/a @ b.h",
    "C:\\x:1\\\"é\".h",
    "@",
    "line\nbreak",
    "#[-9223372036854775808]",
];

fn listing(schedule: &Schedule) -> String {
    let mut bytes = Vec::new();
    schedule.write_listing(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn read(text: impl AsRef<[u8]>) -> Result<Schedule, ListingError> {
    Schedule::read_listing(text.as_ref(), 1000)
}

/// Everything that a verdict depends on.
fn content(schedule: &Schedule) -> impl PartialEq + std::fmt::Debug {
    let step = |&step| {
        let op = schedule.op(step);
        (op.instruction, step.gm_offset, schedule.sites.frames(op.site))
    };
    let cores =
        schedule.cores.iter().map(|core| (core.id, Vec::from_iter(core.steps.iter().map(step))));
    let raised = schedule.raised.iter().map(|raised| {
        (Raised { site: SiteId(0), ..raised.clone() }, schedule.sites.frames(raised.site))
    });
    (schedule.problem, schedule.launch, Vec::from_iter(cores), Vec::from_iter(raised))
}

fn right_kernel() -> Schedule {
    let (size, mut kernel) = ([20, 32, 48], Kernel::new(problem(20, 32, 48), KernelKind::Cube, 1));
    let store = fixpipe("c[0]:f32", "ND", [20, 32], 32, 0);
    kernel.in_turn(0, &format!("InitSocState;{};{};{store}", operands(size), mmad("f16", size, 0)));
    assert_eq!(kernel.errors(), []);
    kernel.schedule
}

#[test]
fn any_schedule_reads_back_the_same() {
    let mut rng = Rng::with_seed(3);
    for round in 0..500 {
        let mut schedule = any_kernel(round, &mut rng).schedule;
        let mut frame = |_| Frame::new(rng.choice(FILES).unwrap(), rng.u32(..));
        schedule.sites =
            Sites::resolved((0..4).map(|depth| (0..depth).map(&mut frame).collect()).collect());
        schedule.ops.iter_mut().for_each(|op| op.site = SiteId(rng.u32(..4)));
        schedule.launch.column_blocks = rng.choice(["a=8", "b=1,c=16"]).unwrap().parse().unwrap();
        schedule.raised.push(Raised {
            code: "bad-operand".into(),
            warning: rng.bool(),
            message: rng.choice(FILES).unwrap().into(),
            site: SiteId(rng.u32(..4)),
            core: rng.bool().then_some(schedule.cores[0].id),
            count: rng.u64(..),
        });
        let text = listing(&schedule);
        let replayed = read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(content(&replayed), content(&schedule), "{text}");
    }
}

#[test]
fn a_listing_survives_an_editor() {
    let schedule = right_kernel();
    let text = listing(&schedule);
    for edited in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        format!("# a note\n\n{}", text.replace('\n', "  \n\t")),
        text.replace(' ', "\t"),
        text.trim_end().to_owned(),
    ] {
        assert_eq!(content(&read(&edited).unwrap()), content(&schedule), "{edited}");
    }
}

#[test]
fn a_wrong_line_is_named() {
    let text = listing(&right_kernel());
    for (from, to, cause) in [
        ("schedule 1", "schedule 3", "only 1 and 2 can be read"),
        ("blocks=1", "blocks=70000", "at most 65535 blocks"),
        ("core cube 0", "core cube 1", "expected `core cube 0`"),
        ("m=20", "m=x", "`m` cannot be `x`"),
        ("m=20", "m=20 m=20", "`m` is unknown or repeated"),
        ("M    Mmad", "FIX  Mmad", "runs on M, not FIX"),
    ] {
        let error = read(text.replacen(from, to, 1)).unwrap_err();
        let line = text.lines().position(|line| line.contains(from)).unwrap() as u64 + 1;
        assert!(error.line == line && error.message.contains(cause), "{error}");
    }
    let cut = read(&text[..text.rfind("end").unwrap()]).unwrap_err();
    assert!(cut.message.contains("stops before its `end`"), "{cut}");
    let long = Schedule::read_listing(text.as_bytes(), 3).unwrap_err();
    assert!(long.message.contains("--max-instructions"), "{long}");
}

fn mangle(text: &str, rng: &mut Rng) -> Vec<u8> {
    let mut lines: Vec<Vec<u8>> = text.split_inclusive('\n').map(Into::into).collect();
    let (one, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
    let at = rng.usize(..lines[one].len());
    match rng.u8(..8) {
        0 => lines[one].clear(),
        1 => lines.swap(one, other),
        2 => lines.insert(other, lines[one].clone()),
        3 => lines[one].truncate(at),
        4 => lines[one][at] = rng.u8(..),
        _ => {
            let numbers: Vec<_> =
                regex::Regex::new(r"[=:\[]([0-9]+)").unwrap().captures_iter(text).collect();
            let digits = rng.choice(numbers).unwrap().get(1).unwrap().range();
            let number = (u64::MAX >> rng.u8(..64)) - rng.u64(..2);
            return format!("{}{number}{}", &text[..digits.start], &text[digits.end..]).into();
        }
    }
    lines.concat()
}

#[test]
fn mangled_text_gets_an_error_or_a_verdict() {
    let (mut rng, right) = (Rng::with_seed(4), listing(&right_kernel()));
    let options = Options { max_tensor_bytes: 4 << 20, ..Options::default() };
    let (mut refused, mut judged) = (0, 0);
    for round in 0..2000 {
        let text = match round % 4 {
            0 => listing(&any_kernel(round / 4, &mut rng).schedule),
            _ => right.clone(),
        };
        match read(mangle(&text, &mut rng)) {
            Ok(schedule) => {
                judged += u32::from(judge(&schedule, &Chip::default(), &options).is_ok())
            }
            Err(error) => refused += u32::from(error.line as usize <= text.lines().count() + 2),
        }
    }
    assert!(refused + judged == 2000 && refused.min(judged) > 400, "{refused} and {judged}");
}
