//! Reads what `runtime/output.cpp` writes: records of a tag, a length and that many bytes.
//!
//! The kernel shares its address space with the writer and may have overwritten it, so every index
//! is checked here.

use std::collections::BTreeSet;
use std::io::{self, Read};

use rustc_hash::FxHashMap;
use strum::FromRepr;

use super::endless::LoopWatch;
use crate::schedule::{
    Core, CoreId, CoreKind, Instruction, KernelKind, Launch, Op, Origin, Raised, SiteId, Step,
};

const MAX_RECORD_BYTES: usize = 1 << 16;

#[derive(FromRepr)]
#[repr(u32)]
enum Tag {
    Site,
    Op,
    Launch,
    Core,
    Steps,
    Raised,
    Workspace,
    Stop,
    Done,
    Origin,
    Arguments,
    TilingWord,
}

/// Why the program stopped early.
#[derive(Clone, Copy, FromRepr)]
#[repr(u32)]
pub(super) enum Ending {
    Unsupported,
    Crash,
    Limit,
    Refused,
}

#[derive(Default)]
pub(super) struct Recording {
    pub launch: Launch,
    /// For a kernel without a qualifier, the units that it was seen to use.
    pub inferred_from: Option<u32>,
    pub ops: Vec<Op>,
    pub cores: Vec<Core>,
    pub raised: Vec<Raised>,
    /// Return addresses for each site. If the program stopped early, the last is where.
    pub stacks: Vec<Vec<u64>>,
    pub stopped: Option<(Ending, String)>,
    /// The sites that the last core kept returning to, if that ended the recording.
    pub endless: Option<BTreeSet<SiteId>>,
    pub origin: Option<Origin>,
    pub tiling: Vec<u64>,
    raised_at: FxHashMap<(SiteId, String), usize>,
}

/// Fails if the stream is cut short or makes no sense.
pub(super) fn read(mut stream: impl Read, watch: Option<&LoopWatch>) -> io::Result<Recording> {
    let mut recording = Recording::default();
    let mut buffer = vec![0; MAX_RECORD_BYTES];
    loop {
        let mut header = [0u32; 2];
        stream.read_exact(bytemuck::bytes_of_mut(&mut header))?;
        let tag = Tag::from_repr(header[0]).ok_or(io::ErrorKind::InvalidData)?;
        let body = buffer.get_mut(..header[1] as usize).ok_or(io::ErrorKind::InvalidData)?;
        stream.read_exact(body)?;
        let is_last = matches!(tag, Tag::Stop | Tag::Done);
        let before = recording.last_steps().len();
        let adds_steps = matches!(tag, Tag::Steps);
        recording.apply(tag, body).ok_or(io::ErrorKind::InvalidData)?;
        if let Some(watch) = watch.filter(|_| adds_steps) {
            let Recording { ops, launch, .. } = &recording;
            let stuck = watch.stuck(recording.last_steps(), before, ops, launch.workspace_bytes);
            recording.endless =
                stuck.map(|steps| steps.iter().map(|step| ops[step.op as usize].site).collect());
        }
        if is_last || recording.endless.is_some() {
            return Ok(recording);
        }
    }
}

/// `N` numbers, and the text after them.
fn split<const N: usize>(body: &[u8]) -> Option<([u32; N], String)> {
    let (numbers, text) = body.split_at_checked(4 * N)?;
    let numbers =
        std::array::from_fn(|index| bytemuck::pod_read_unaligned(&numbers[4 * index..][..4]));
    Some((numbers, String::from_utf8_lossy(text).into_owned()))
}

impl Recording {
    fn last_steps(&self) -> &[Step] {
        self.cores.last().map_or(&[], |core| &core.steps)
    }

    /// Adds the cores of the other build's recording. Its sites are numbered after the first `sites`.
    pub fn append(&mut self, other: Self, sites: usize) {
        let (ops, site) = (self.ops.len() as u32, |site: SiteId| SiteId(site.0 + sites as u32));
        self.ops.extend(other.ops.into_iter().map(|op| Op { site: site(op.site), ..op }));
        for mut core in other.cores {
            core.steps.iter_mut().for_each(|step| step.op += ops);
            self.cores.push(core);
        }
        // Both builds ran the same host code.
        let on_cores = other.raised.into_iter().filter(|raised| raised.core.is_some());
        self.raised.extend(on_cores.map(|raised| Raised { site: site(raised.site), ..raised }));
    }

    fn apply(&mut self, tag: Tag, body: &[u8]) -> Option<()> {
        match tag {
            Tag::Site => {
                self.stacks.push(body.chunks_exact(8).map(bytemuck::pod_read_unaligned).collect())
            }
            Tag::Op => {
                let ([site], text) = split(body)?;
                let (instruction, _) = Instruction::parse(&text).ok()?;
                self.ops.push(Op { instruction, site: SiteId(site) });
            }
            Tag::Launch => {
                let ([cubes, vectors, mixed, blocks, is_inferred, units], _) = split(body)?;
                self.inferred_from = (is_inferred == 1).then_some(units);
                self.launch.blocks = blocks;
                self.launch.kind = match (cubes, vectors, mixed) {
                    (1, 0, 0) => KernelKind::Cube,
                    (0, 1, 0) => KernelKind::Vector,
                    (1, 0, 1) => KernelKind::Mix1To0,
                    (0, 1, 1) => KernelKind::Mix0To1,
                    (1, 1, 1) => KernelKind::Mix1To1,
                    (1, 2, 1) => KernelKind::Mix1To2,
                    _ => return None,
                };
            }
            Tag::Arguments => {
                let ([bytes], _) = split(body)?;
                self.launch.argument_bytes = Some(bytes);
            }
            Tag::Core => {
                let ([is_cube, index], _) = split(body)?;
                let kind = if is_cube == 1 { CoreKind::Cube } else { CoreKind::Vector };
                // Most cores issue as much as the one before.
                let expected = self.cores.last_mut().map_or(0, |last| {
                    last.steps.shrink_to_fit();
                    last.steps.len()
                });
                self.cores
                    .push(Core { id: CoreId { kind, index }, steps: Vec::with_capacity(expected) });
            }
            Tag::Steps => {
                let steps = &mut self.cores.last_mut()?.steps;
                for step in
                    body.chunks_exact(size_of::<Step>()).map(bytemuck::pod_read_unaligned::<Step>)
                {
                    let in_range = step.gm_offset.unsigned_abs() <= Step::MAX_GM_OFFSET as u64;
                    steps.push(((step.op as usize) < self.ops.len() && in_range).then_some(step)?);
                }
            }
            Tag::Raised => {
                let ([site, warning], text) = split(body)?;
                let (code, message) = text.split_once(' ')?;
                self.raise(SiteId(site), warning == 1, code, message);
            }
            Tag::Workspace => {
                self.launch.workspace_bytes = bytemuck::try_pod_read_unaligned(body).ok()?
            }
            Tag::Origin => self.origin = Origin::from_repr(split::<1>(body)?.0[0]),
            Tag::TilingWord => self.tiling.push(bytemuck::try_pod_read_unaligned(body).ok()?),
            Tag::Stop => {
                let ([ending], message) = split(body)?;
                self.stopped = Some((Ending::from_repr(ending)?, message));
            }
            Tag::Done => {}
        }
        Some(())
    }

    fn raise(&mut self, site: SiteId, warning: bool, code: &str, message: &str) {
        let next = self.raised.len();
        let index = *self.raised_at.entry((site, code.to_owned())).or_insert(next);
        if index == next {
            let core = self.cores.last().map(|core| core.id);
            let (code, message) = (code.to_owned(), message.to_owned());
            self.raised.push(Raised { code, warning, message, site, core, count: 0 });
        }
        self.raised[index].warning &= warning;
        self.raised[index].count += 1;
    }
}
