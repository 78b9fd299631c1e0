//! Tells an endless loop from a long kernel, and finds its line.
//!
//! However large a problem is, a kernel keeps coming to new places in its tensors. A core that for a
//! long while only returns to the same ones, or strays outside them, is taken to be stuck.

use rustc_hash::FxHashSet;

use super::RecordLimits;
use crate::Problem;
use crate::schedule::{Buffer, Frame, Memory, Op, Step};

/// The shortest stretch of a core's steps that is judged.
const LEAST_STRETCH: u64 = 1 << 20;
/// A raised limit on instructions lengthens the stretch, for a kernel that repeats its work on purpose.
const STRETCHES_IN_LIMIT: u64 = 128;
/// A block's loop over K may read only what other blocks have read. None takes more steps than this
/// for each element of K.
const STEPS_PER_K: u64 = 8;

pub(super) struct LoopWatch {
    stretch: usize,
    /// No tensor reaches past this.
    tensor_bytes: u64,
}

impl LoopWatch {
    pub fn new(problem: &Problem, limits: &RecordLimits) -> Self {
        let least = LEAST_STRETCH.max(limits.instructions / STRETCHES_IN_LIMIT);
        Self {
            stretch: least.saturating_add(STEPS_PER_K.saturating_mul(problem.k)) as usize,
            tensor_bytes: problem.tensors().map(|tensor| tensor.span_bytes()).max().unwrap_or(0),
        }
    }

    /// The last of a core's `steps`, if they got nowhere. The first `before` were here at the last call.
    pub fn stuck<'a>(
        &self,
        steps: &'a [Step],
        before: usize,
        ops: &[Op],
        workspace_bytes: u64,
    ) -> Option<&'a [Step]> {
        let pair = self.stretch.saturating_mul(2);
        if steps.len() / pair == before / pair {
            return None;
        }
        let (earlier, later) = steps[steps.len() - pair..].split_at(self.stretch);
        let buffer_of = |op: &Op| {
            op.instruction.accesses().iter().find_map(|access| match access.operand.memory {
                Memory::Gm(buffer) => Some(buffer),
                _ => None,
            })
        };
        let buffers: Vec<Option<Buffer>> = ops.iter().map(buffer_of).collect();
        let place = |step: &Step| {
            let (buffer, offset) =
                (buffers[step.op as usize]?, u64::try_from(step.gm_offset).ok()?);
            let size =
                if buffer == Buffer::Workspace { workspace_bytes } else { self.tensor_bytes };
            (offset < size).then_some((buffer, offset))
        };
        let visited: FxHashSet<_> = earlier.iter().filter_map(place).collect();
        later.iter().filter_map(place).all(|place| visited.contains(&place)).then_some(later)
    }
}

/// Moves `inside`, a stack that ends in the function with the loop, to the first line of the innermost
/// loop there that holds all the `repeated` calls. Stacks are innermost first.
pub(super) fn enclosing_loop<'a>(
    mut inside: Vec<Frame>,
    repeated: &[Vec<Frame>],
    source: impl Fn(&str) -> Option<&'a str>,
) -> Vec<Frame> {
    let depth = inside.len();
    let Some(call) = inside.first_mut() else { return inside };
    let lines: Vec<&str> = source(&call.file).unwrap_or_default().lines().collect();
    let calls = repeated.iter().filter_map(|stack| stack.get(stack.len().checked_sub(depth)?));
    let holds_all =
        |header: &u32| calls.clone().all(|call| loops_around(&lines, call.line).contains(header));
    call.line = loops_around(&lines, call.line).into_iter().find(holds_all).unwrap_or(call.line);
    inside
}

/// The lines on which the loops around `line` begin, innermost first, going by indentation.
fn loops_around(lines: &[&str], line: u32) -> Vec<u32> {
    let (mut headers, mut least_indent) = (Vec::new(), usize::MAX);
    for (index, text) in lines.iter().enumerate().take(line as usize).rev() {
        let code = text.trim_start();
        let indent = text.len() - code.len();
        if indent < least_indent && code.starts_with(|first: char| first.is_alphabetic()) {
            least_indent = indent;
            let word = code.split(|it: char| !it.is_alphanumeric() && it != '_').next();
            if matches!(word, Some("for" | "while" | "do")) {
                headers.push(index as u32 + 1);
            }
        }
    }
    headers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::{Instruction, SiteId};

    #[test]
    fn only_a_core_that_comes_to_no_new_place_is_stuck() {
        let copy =
            "DataCopy dst=L1[0]:f16 src=a[0]:f16 block_count=1 block_len=1 src_gap=0 dst_gap=0";
        let ops = [Op { instruction: Instruction::parse(copy).unwrap().0, site: SiteId(0) }];
        let watch = LoopWatch { stretch: 100, tensor_bytes: 1000 };
        let is_stuck = |count: i64, offset: fn(i64) -> i64| {
            let steps: Vec<_> =
                (0..count).map(|at| Step { op: 0, gm_offset: offset(at) }).collect();
            watch.stuck(&steps, steps.len() - 1, &ops, 0).is_some()
        };
        assert!(is_stuck(200, |at| at % 70));
        assert!(is_stuck(200, |at| at * 10), "it runs on past the tensor's end");
        assert!(!is_stuck(199, |_| 0));
        assert!(!is_stuck(200, |at| at));
        assert!(!is_stuck(400, |at| if at == 350 { 999 } else { at % 70 }));
    }

    #[test]
    fn the_loop_is_the_innermost_that_holds_every_call() {
        let source = "void Run()\n{\n  while (x) {\n    for (;;)\n      Load();\n    if (y) {\n      \
                      Store();\n    }\n  }\n  Finish();\n}";
        let blamed = |lines: &[u32]| {
            let stack = |line| [line, 99].map(|line| Frame::new("k", line)).to_vec();
            let repeated: Vec<_> = lines.iter().copied().map(stack).collect();
            enclosing_loop(stack(lines[0]), &repeated, |_| Some(source))[0].line
        };
        assert_eq!([&[5][..], &[5, 7], &[7], &[10]].map(blamed), [4, 3, 3, 10]);
    }
}
