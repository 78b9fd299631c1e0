//! Every access to GM lies inside its buffer, and no input is written.

use super::program::Program;
use super::report::{Account, Fault, Report};
use crate::Code;
use crate::schedule::{AccessKind, Buffer, Memory};

/// An op's access to GM, reduced to what a step needs.
#[derive(Clone, Copy)]
struct Reach {
    buffer: Buffer,
    writes: bool,
    start: i64,
    end: i64,
    size: i64,
}

pub(super) fn check(program: &mut Program, report: &mut Report) {
    let schedule = program.schedule;
    let reaches = program.ops.iter().map(|facts| {
        let access = facts.gm()?;
        let Memory::Gm(buffer) = access.operand.memory else { return None };
        Some(Reach {
            buffer,
            writes: access.kind != AccessKind::Read,
            start: access.pattern.start,
            end: access.pattern.end(),
            size: schedule.buffer_bytes(buffer).try_into().unwrap_or(i64::MAX),
        })
    });
    let reaches: Vec<Option<Reach>> = reaches.collect();
    for core in &schedule.cores {
        for &step in &core.steps {
            let Some(Reach { buffer, writes, start, end, size }) = reaches[step.op as usize] else {
                continue;
            };
            let (start, end) = (start + step.gm_offset, end + step.gm_offset);
            let writes_input = writes && buffer.is_read_only();
            if start >= 0 && end <= size && !writes_input {
                continue;
            }
            program.ops[step.op as usize].outside_gm();
            let op = schedule.op(step);
            report.add(Fault::error(Code::OutOfBounds, "gm").at(op.site), || {
                let verb = if writes { "writes" } else { "reads" };
                let why = match writes_input {
                    true => "which is an input".to_owned(),
                    false => format!("which has {size} bytes"),
                };
                let name = op.instruction.name();
                Account::new(format!("{name} {verb} bytes {start}..{end} of `{buffer}`, {why}"))
                    .side(op.site, format!("{} on {}", op.instruction.pipe(), core.id))
            });
        }
    }
}
