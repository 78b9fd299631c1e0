//! Runs the flags of a schedule, without data, to find what happens before what.
//!
//! Every wait is matched with one set, whatever the speeds of the pipes, so one run shows the order
//! that holds in all of them. Pipes have unbounded queues here; the real depths are not documented.

mod actions;
mod claim;
mod context;
mod cross_core;
mod events;
mod locks;
mod queues;
mod units;

use self::actions::Actions;
use self::claim::claims;
use self::context::{Context, flag_name};
use self::cross_core::CrossCore;
use self::queues::{CoreRun, Surroundings};
use super::clock::Horizons;
use super::execution::Turn;
use super::program::{Place, Program};
use super::race::{LocalCell, Races};
use super::report::{Account, Fault, Report};
use crate::Code;
use crate::schedule::Instruction;

/// The order in which the steps ran.
pub(super) struct Outcome {
    pub rounds: Vec<Vec<Turn>>,
    /// Whether every step did.
    pub is_complete: bool,
}

/// A block that has started and not finished.
struct BlockRun {
    index: usize,
    cores: Vec<CoreRun>,
    cells: Vec<LocalCell>,
}

pub(super) fn run<'a>(program: &'a Program, races: Races<'a>, report: &'a mut Report) -> Outcome {
    let (actions, claims) = (Actions::new(program), claims(program));
    let horizons = Horizons::new(program.blocks.len());
    let context = Context { program, actions: &actions, claims: &claims, horizons, report };
    Run { context, races, cross_core: CrossCore::default() }.all_rounds()
}

struct Run<'a> {
    context: Context<'a>,
    races: Races<'a>,
    cross_core: CrossCore,
}

impl Run<'_> {
    fn all_rounds(mut self) -> Outcome {
        let (mut rounds, mut round, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        for (index, members) in self.context.program.blocks.iter().enumerate() {
            let cores =
                members.iter().flatten().map(|&core| CoreRun::new(core, &self.context)).collect();
            waiting.extend(
                self.take_turn(
                    BlockRun { index, cores, cells: self.races.untouched() },
                    &mut round,
                ),
            );
        }
        while self.cross_core.end_round(&mut self.context) {
            rounds.push(std::mem::take(&mut round));
            waiting =
                waiting.into_iter().filter_map(|block| self.take_turn(block, &mut round)).collect();
        }
        rounds.push(round);
        match waiting.is_empty() {
            true => self.cross_core.exit(&mut self.context),
            false => self.context.report_hangs(&waiting),
        }
        Outcome { rounds, is_complete: waiting.is_empty() }
    }

    /// Runs a block as far as it can go alone, and returns it unless it has finished.
    fn take_turn(&mut self, mut block: BlockRun, round: &mut Vec<Turn>) -> Option<BlockRun> {
        let mut turn = Turn::new(block.index);
        let Self { context, races, cross_core } = self;
        let mut around =
            Surroundings { context, cross_core, races, cells: &mut block.cells, turn: &mut turn };
        while block
            .cores
            .iter_mut()
            .map(|core| core.advance(&mut around))
            .filter(|&moved| moved)
            .count()
            > 0
        {}
        let is_last = block.cores.iter().all(|core| core.waits().is_empty());
        if is_last {
            block.cores.iter().for_each(|core| core.exit(context));
        }
        turn.is_last = is_last;
        round.push(turn);
        (!is_last).then_some(block)
    }
}

impl Context<'_> {
    /// A core that hangs by itself also hangs those that wait for it; only the first kind is shown.
    fn report_hangs(&mut self, blocks: &[BlockRun]) {
        let program = self.program;
        let cores = blocks.iter().flat_map(|block| &block.cores);
        let hung: Vec<_> =
            cores.map(|core| (core, core.waits())).filter(|hung| !hung.1.is_empty()).collect();
        let distance = |waits: &[Place]| match program.op(waits[0]).instruction {
            Instruction::SyncAll(_) => 2,
            Instruction::CrossCoreWaitFlag(_) => 1,
            _ => 0,
        };
        let nearest = hung.iter().map(|hung| distance(&hung.1)).min();
        for (core, waits) in hung.iter().filter(|hung| Some(distance(&hung.1)) == nearest) {
            let first = program.op(waits[0]);
            if let Instruction::Mmad(_) | Instruction::Fixpipe(_) = first.instruction {
                core.units.hang(self);
                continue;
            }
            self.report.add(Fault::error(Code::Deadlock, "hang").at(first.site), || {
                let (actor, flag) = (program.actor(waits[0]), flag_name(&first.instruction));
                let account = Account::new(format!("{actor} waits for ever for {flag}"));
                let on_pipes = waits.iter().filter(|&&wait| {
                    !matches!(program.op(wait).instruction, Instruction::PipeBarrier(_))
                });
                on_pipes.fold(account, |account, &wait| {
                    let flag = flag_name(&program.op(wait).instruction);
                    account.side(
                        program.site(wait),
                        format!("{} waits for {flag}", program.facts(wait).pipe),
                    )
                })
            });
        }
    }
}
