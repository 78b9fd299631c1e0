//! A schedule with what is worked out once: each op's footprint and use, and each block's cores.

use smallvec::SmallVec;

use crate::schedule::{Access, Core, CoreId, CoreKind, Memory, Op, Pipe, Schedule, SiteId};

/// A block has at most a cube core and two vector cores, in this order.
pub(super) const MEMBERS: usize = 3;

/// How often an op is issued on one kind of core, and the first core to do so.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub count: u64,
    pub core: CoreId,
}

pub(super) struct OpFacts {
    pub pipe: Pipe,
    /// Empty if the op touches nothing, or is too wrong to execute.
    pub accesses: SmallVec<[Access; 4]>,
    /// The index of the access to GM, if there is one.
    gm_access: Option<usize>,
    leaves_gm: bool,
    /// On cube cores, and on vector cores.
    pub usage: [Option<Usage>; 2],
    /// Whether the op is too wrong to execute.
    pub is_void: bool,
}

impl OpFacts {
    pub fn gm(&self) -> Option<&Access> {
        self.accesses.get(self.gm_access?)
    }

    pub fn uses(&self) -> u64 {
        self.usage.iter().flatten().map(|usage| usage.count).sum()
    }

    /// Forgets the access to GM, which has left its buffer. The op still counts on chip.
    pub fn outside_gm(&mut self) {
        (self.gm_access, self.leaves_gm) = (None, true);
    }

    /// Whether the op moves data, and the machine can do so.
    pub fn is_executable(&self) -> bool {
        !self.accesses.is_empty() && !self.leaves_gm
    }

    pub fn void(&mut self) {
        self.accesses.clear();
        self.is_void = true;
    }
}

/// One issue of an instruction: a core's index in the schedule, and a position in its steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub core: u32,
    pub step: u32,
}

pub(super) struct Program<'a> {
    pub schedule: &'a Schedule,
    pub ops: Vec<OpFacts>,
    /// The index in the schedule of each member of each block.
    pub blocks: Vec<[Option<u32>; MEMBERS]>,
    /// The block and member of each core.
    pub seats: Vec<(usize, usize)>,
}

impl<'a> Program<'a> {
    pub fn new(schedule: &'a Schedule) -> Self {
        let facts = |op: &Op| {
            let accesses = op.instruction.accesses();
            let in_gm = |access: &Access| matches!(access.operand.memory, Memory::Gm(_));
            let gm_access = accesses.iter().position(in_gm);
            OpFacts {
                pipe: op.instruction.pipe(),
                accesses,
                gm_access,
                leaves_gm: false,
                usage: [None; 2],
                is_void: false,
            }
        };
        let mut ops: Vec<OpFacts> = schedule.ops.iter().map(facts).collect();
        let (mut blocks, mut seats) = (Vec::new(), Vec::new());
        for (index, core) in schedule.cores.iter().enumerate() {
            for step in &core.steps {
                let usage = &mut ops[step.op as usize].usage[core.id.kind as usize];
                usage.get_or_insert(Usage { count: 0, core: core.id }).count += 1;
            }
            let (block, sub_block) = schedule.launch.place_of(core.id);
            let member = if core.id.kind == CoreKind::Cube { 0 } else { 1 + sub_block as usize };
            blocks.resize(blocks.len().max(block as usize + 1), [None; MEMBERS]);
            blocks[block as usize][member] = Some(index as u32);
            seats.push((block as usize, member));
        }
        Self { schedule, ops, blocks, seats }
    }

    pub fn core(&self, index: u32) -> &'a Core {
        &self.schedule.cores[index as usize]
    }

    pub fn op_index(&self, place: Place) -> usize {
        self.core(place.core).steps[place.step as usize].op as usize
    }

    pub fn op(&self, place: Place) -> &'a Op {
        &self.schedule.ops[self.op_index(place)]
    }

    pub fn facts(&self, place: Place) -> &OpFacts {
        &self.ops[self.op_index(place)]
    }

    pub fn site(&self, place: Place) -> SiteId {
        self.op(place).site
    }

    pub fn gm_offset(&self, place: Place) -> i64 {
        self.core(place.core).steps[place.step as usize].gm_offset
    }

    /// Names the pipe and core of a step, as in "MTE2 on cube core 3".
    pub fn actor(&self, place: Place) -> String {
        format!("{} on {}", self.facts(place).pipe, self.core(place.core).id)
    }
}
