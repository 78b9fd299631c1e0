//! A schedule as text: one instruction a line, and everything needed to judge it again.

use std::fmt::{self, Write as _};
use std::io::{self, BufRead, Write};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::field::{Words, plain_fields, write_field};
use super::{ColumnBlocks, Controls, Schedule, SiteId, Sites, Step};
use super::{Core, CoreId, CoreKind, Frame, Instruction, KernelKind, Launch, Op, Pipe, Raised};
use crate::Problem;

const MAGIC: &str = "cubesmith-schedule";
/// Version 2 is for a problem with fields that readers of version 1 would ignore.
const VERSIONS: std::ops::RangeInclusive<u32> = 1..=2;
const MAX_LINE_BYTES: u64 = 1 << 16;
const MAX_BLOCKS: u32 = 65535;
/// Comes before the call stack, and between its frames.
const AT: &str = " @ ";

plain_fields!(KernelKind, ColumnBlocks = ColumnBlocks::default());

/// Why a listing cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct ListingError {
    /// Counted from 1.
    pub line: u64,
    /// What is wrong there.
    pub message: String,
}

/// The JSON of a `raised` line, which belongs to the `core` above it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RaisedLine {
    code: String,
    warning: bool,
    count: u64,
    message: String,
    at: String,
}

impl Schedule {
    /// Writes the listing that [`Schedule::read_listing`] reads.
    pub fn write_listing(&self, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        let Launch { kind, blocks, workspace_bytes, argument_bytes, column_blocks } = self.launch;
        let passed = fmt::from_fn(|f| write_field(f, "argument_bytes", &argument_bytes, 0));
        let blocked = fmt::from_fn(|f| write_field(f, "column_blocks", &column_blocks, 0));
        let problem = self.problem.canonical();
        let version = if problem.extensions().is_empty() { 1 } else { 2 };
        writeln!(out, "{MAGIC} {version}\nproblem {}", serde_json::to_string(&problem)?)?;
        self.controls.lines().try_for_each(|line| writeln!(out, "control {line}"))?;
        writeln!(
            out,
            "launch kind={kind} blocks={blocks} workspace_bytes={workspace_bytes}{passed}{blocked}"
        )?;
        self.write_raised(&mut out, None)?;
        // Each op is spelled once, cut where a step's GM offset goes.
        let mut lines: Vec<Option<(String, Option<String>)>> = vec![None; self.ops.len()];
        for core in &self.cores {
            writeln!(out, "\ncore {} {}", core.id.kind, core.id.index)?;
            self.write_raised(&mut out, Some(core.id))?;
            for &step in &core.steps {
                match lines[step.op as usize].get_or_insert_with(|| self.spell(self.op(step))) {
                    (head, Some(tail)) => writeln!(out, "{head}{}{tail}", { step.gm_offset })?,
                    (line, None) => writeln!(out, "{line}")?,
                }
            }
        }
        writeln!(out, "\nend")?;
        out.flush()
    }

    fn spell(&self, op: &Op) -> (String, Option<String>) {
        let pipe = op.instruction.pipe();
        let fields = format!("{pipe:<4} {}", op.instruction.display(i64::MIN));
        let stack = spell_stack(self.sites.frames(op.site));
        let stack = if stack.is_empty() { stack } else { format!("{AT}{stack}") };
        match fields.split_once(&format!("[{}]", i64::MIN)) {
            Some((head, tail)) => (format!("{head}["), Some(format!("]{tail}{stack}"))),
            None => (fields + &stack, None),
        }
    }

    fn write_raised(&self, out: &mut impl Write, core: Option<CoreId>) -> io::Result<()> {
        for raised in self.raised.iter().filter(|raised| raised.core == core) {
            let Raised { code, warning, count, message, site, .. } = raised.clone();
            let at = spell_stack(self.sites.frames(site));
            writeln!(
                out,
                "raised {}",
                serde_json::to_string(&RaisedLine { code, warning, count, message, at })?
            )?;
        }
        Ok(())
    }

    /// Reads a listing of at most `max_instructions`. Blank lines and `#` comments are skipped.
    pub fn read_listing(
        mut input: impl BufRead,
        max_instructions: u64,
    ) -> Result<Self, ListingError> {
        let mut reader = Reader { room: max_instructions, ..Reader::default() };
        let (mut bytes, mut line) = (Vec::new(), 0);
        loop {
            line += 1;
            let failed = move |message| ListingError { line, message };
            bytes.clear();
            let length = io::Read::take(&mut input, MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
            match length.map_err(|error| failed(error.to_string()))? as u64 {
                0 => return reader.finish().map_err(failed),
                MAX_LINE_BYTES => {
                    let limit = MAX_LINE_BYTES >> 10;
                    return Err(failed(format!(
                        "this line is too long: it must be under {limit} KiB"
                    )));
                }
                _ => {}
            }
            let text = str::from_utf8(&bytes).map_err(|_| failed("not UTF-8 text".into()))?;
            reader.line(text.trim_start_matches('\u{feff}').trim()).map_err(failed)?;
        }
    }
}

/// File names that could be mistaken for the syntax around them are written as JSON strings.
fn spell_stack(frames: &[Frame]) -> String {
    let mut text = String::new();
    for Frame { file, line, .. } in frames.iter().filter(|frame| !frame.is_called) {
        let is_plain = !file.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"');
        let quoted = || serde_json::Value::from(file.as_str()).to_string().replace('@', "\\u0040");
        let separator = if text.is_empty() { "" } else { AT };
        let _ =
            write!(text, "{separator}{}:{line}", if is_plain { file.clone() } else { quoted() });
    }
    text
}

fn parse_stack(text: &str) -> Result<Vec<Frame>, String> {
    let frame = |text: &str| {
        let (file, line) = text.trim().rsplit_once(':')?;
        let file =
            if file.starts_with('"') { serde_json::from_str(file).ok()? } else { file.to_owned() };
        Some(Frame::new(file, line.parse().ok()?))
    };
    let frames = text.split(AT).filter(|_| !text.is_empty());
    frames
        .map(|text| frame(text).ok_or_else(|| format!("expected `file:line`, found `{text}`")))
        .collect()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Expect {
    #[default]
    Magic,
    Problem,
    Launch,
    Body,
    Nothing,
}

#[derive(Default)]
struct Reader {
    expect: Expect,
    /// How many more instructions may follow.
    room: u64,
    problem: Option<Problem>,
    controls: Controls,
    launch: Launch,
    core_ids: Vec<CoreId>,
    cores: Vec<Core>,
    raised: Vec<Raised>,
    ops: Vec<Op>,
    op_ids: FxHashMap<Op, u32>,
    /// Lines without a GM operand, which repeat exactly.
    known_lines: FxHashMap<String, u32>,
    stacks: Vec<Vec<Frame>>,
    site_ids: FxHashMap<String, SiteId>,
}

fn invalid(what: &str, error: impl fmt::Display) -> String {
    format!("invalid {what}: {error}")
}

impl Reader {
    fn line(&mut self, text: &str) -> Result<(), String> {
        if text.is_empty() || text.starts_with('#') {
            return Ok(());
        }
        if let Some(&op) = self.known_lines.get(text).filter(|_| self.expect == Expect::Body) {
            return self.push(Step { op, gm_offset: 0 });
        }
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        match (self.expect, word) {
            (Expect::Magic, MAGIC)
                if rest.trim().parse().is_ok_and(|it| VERSIONS.contains(&it)) =>
            {
                self.expect = Expect::Problem
            }
            (Expect::Magic, MAGIC) if rest.contains('\r') => {
                return Err("the lines end in CR alone; save the listing with LF or CRLF".into());
            }
            (Expect::Magic, MAGIC) => {
                return Err(format!(
                    "this is a listing of version `{rest}`, and only 1 and 2 can be read"
                ));
            }
            (Expect::Magic, _) => return Err(format!("a listing begins with `{MAGIC} 1`")),
            (Expect::Problem, "problem") => self.problem(rest)?,
            (Expect::Problem, _) => return Err("expected `problem`".into()),
            (Expect::Launch, "control") => self.controls.read_line(rest)?,
            (Expect::Launch, "launch") => self.launch(rest)?,
            (Expect::Launch, _) => return Err("expected `launch`".into()),
            (Expect::Body, "core") => self.core(rest)?,
            (Expect::Body, "raised") => self.raised(rest)?,
            (Expect::Body, "end") => match self.core_ids.get(self.cores.len()) {
                Some(missing) => return Err(format!("the launch also has {missing}")),
                None => self.expect = Expect::Nothing,
            },
            (Expect::Body, pipe) => self.instruction(text, pipe, rest)?,
            (Expect::Nothing, _) => return Err("nothing may follow `end`".into()),
        }
        Ok(())
    }

    fn problem(&mut self, json: &str) -> Result<(), String> {
        let fields = serde_json::from_str(json).map_err(|error| invalid("problem", error))?;
        let problem = Problem::from_stored(&fields).map_err(|error| invalid("problem", error))?;
        (self.problem, self.expect) = (Some(problem), Expect::Launch);
        Ok(())
    }

    fn launch(&mut self, fields: &str) -> Result<(), String> {
        let mut words = Words::new(fields.split_whitespace())?;
        let (kind, blocks) = (words.take("kind")?, words.take("blocks")?);
        let workspace_bytes = words.take("workspace_bytes")?;
        let argument_bytes = words.take("argument_bytes")?;
        let column_blocks: ColumnBlocks = words.take("column_blocks")?;
        if let Some(problem) = &self.problem {
            column_blocks.check(problem)?;
            self.controls.check(problem)?;
        }
        self.launch = Launch { kind, blocks, workspace_bytes, argument_bytes, column_blocks };
        if blocks > MAX_BLOCKS {
            return Err(format!("a launch has at most {MAX_BLOCKS} blocks"));
        }
        (self.core_ids, self.expect) = (self.launch.core_ids().collect(), Expect::Body);
        words.finish()
    }

    fn core(&mut self, name: &str) -> Result<(), String> {
        let &id = self.core_ids.get(self.cores.len()).ok_or("the launch has no more cores")?;
        let named = name.trim().split_once(char::is_whitespace).and_then(|(kind, index)| {
            Some(CoreId { kind: kind.parse::<CoreKind>().ok()?, index: index.trim().parse().ok()? })
        });
        if named != Some(id) {
            return Err(format!("expected `core {} {}`", id.kind, id.index));
        }
        self.cores.push(Core { id, steps: Vec::new() });
        Ok(())
    }

    fn raised(&mut self, json: &str) -> Result<(), String> {
        let RaisedLine { code, warning, count, message, at } =
            serde_json::from_str(json).map_err(|error| invalid("finding", error))?;
        let (site, core) = (self.site(&at)?, self.cores.last().map(|core| core.id));
        self.raised.push(Raised { code, warning, message, site, core, count });
        Ok(())
    }

    fn instruction(&mut self, line: &str, pipe: &str, rest: &str) -> Result<(), String> {
        let pipe: Pipe = pipe.parse().map_err(|_| format!("`{pipe}` is not a pipe"))?;
        let (fields, stack) = rest.split_once(AT).unwrap_or((rest, ""));
        let (instruction, gm_offset) = Instruction::parse(fields)?;
        if instruction.pipe() != pipe {
            return Err(format!(
                "this `{}` runs on {}, not {pipe}",
                instruction.name(),
                instruction.pipe()
            ));
        }
        let op = Op { instruction, site: self.site(stack)? };
        let next = u32::try_from(self.ops.len()).map_err(|_| "too many different instructions")?;
        let id = *self.op_ids.entry(op.clone()).or_insert(next);
        if id == next {
            self.ops.push(op);
            if gm_offset == 0 {
                self.known_lines.insert(line.to_owned(), id);
            }
        }
        self.push(Step { op: id, gm_offset })
    }

    fn push(&mut self, step: Step) -> Result<(), String> {
        self.room = self
            .room
            .checked_sub(1)
            .ok_or("too many instructions; --max-instructions raises the limit")?;
        self.cores
            .last_mut()
            .ok_or("expected `core` before the first instruction")?
            .steps
            .push(step);
        Ok(())
    }

    fn site(&mut self, stack: &str) -> Result<SiteId, String> {
        if let Some(&site) = self.site_ids.get(stack) {
            return Ok(site);
        }
        let site = SiteId(self.stacks.len() as u32);
        self.stacks.push(parse_stack(stack)?);
        self.site_ids.insert(stack.to_owned(), site);
        Ok(site)
    }

    fn finish(self) -> Result<Schedule, String> {
        let Self { controls, launch, ops, cores, raised, .. } = self;
        match (self.expect, self.problem) {
            (Expect::Nothing, Some(problem)) => Ok(Schedule {
                problem,
                controls,
                launch,
                ops,
                cores,
                raised,
                sites: Sites::resolved(self.stacks),
                provenance: Default::default(),
            }),
            (Expect::Magic, _) => Err("the file is empty".into()),
            _ => Err("the listing stops before its `end` line".into()),
        }
    }
}
