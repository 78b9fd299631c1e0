//! Orders of execution that differ from the order of issue.

use super::*;
use crate::schedule::KernelKind;

const SHAPE: [u64; 3] = [64, 64, 32];

fn loaded(kind: KernelKind, blocks: u32) -> Kernel {
    let mut kernel = Kernel::new(problem(64, 64, 32), kind, blocks);
    kernel.in_turn(0, &operands(SHAPE));
    kernel
}

fn store(dst: &str, unit_flag: u8) -> String {
    fixpipe(&format!("{dst}[0]:f32"), "ND", [64, 64], 64, unit_flag)
}

/// Copies the output from the workspace, on a vector core.
const RELAY: &str = "DataCopy dst=UB[0]:f32 src=workspace[0]:f32 block_count=1 block_len=512 src_gap=0 dst_gap=0;\
                     DataCopy dst=c[0]:f32 src=UB[0]:f32 block_count=1 block_len=512 src_gap=0 dst_gap=0";

#[test]
fn a_store_may_be_issued_before_the_mmad_that_it_waits_for() {
    let mut by_event = loaded(KernelKind::Cube, 1);
    by_event.push(0, "WaitFlag from=M to=FIX id=0").push(0, &store("c", 0));
    by_event.push(0, &mmad("f16", SHAPE, 0)).push(0, "SetFlag from=M to=FIX id=0");
    assert_eq!(by_event.errors(), []);

    let mut by_unit_flag = loaded(KernelKind::Cube, 1);
    by_unit_flag.push(0, &store("c", 3)).push(0, &mmad("f16", SHAPE, 3));
    assert_eq!(by_unit_flag.errors(), []);
}

#[test]
fn a_wait_of_the_scalar_unit_orders_only_what_is_issued_after_it() {
    let (wait, store) = ("SetFlag from=M to=S id=0; WaitFlag from=M to=S id=0", &*store("c", 0));
    for (steps, errors) in [([wait, store], vec![]), ([store, wait], vec![Code::Race])] {
        // FIX is held, by a vector core, until both have been issued.
        let mut kernel = loaded(KernelKind::Mix1To1, 1);
        kernel.push(0, "CrossCoreWaitFlag mode=2 pipe=FIX id=0").push(0, &mmad("f16", SHAPE, 0));
        kernel.push(0, &steps.join(";")).push(1, "CrossCoreSetFlag mode=2 pipe=V id=0");
        assert_eq!(kernel.errors(), errors);
    }
}

#[test]
fn a_mutex_passes_from_pipe_to_pipe() {
    for (id, errors) in [(0, vec![]), (1, vec![Code::Race])] {
        let mut kernel = loaded(KernelKind::Cube, 1);
        kernel
            .push(0, "Lock pipe=M id=0")
            .push(0, &mmad("f16", SHAPE, 0))
            .push(0, "Unlock pipe=M id=0");
        kernel
            .push(0, &format!("Lock pipe=FIX id={id}; {}; Unlock pipe=FIX id={id}", store("c", 0)));
        assert_eq!(kernel.errors(), errors);
    }
}

#[test]
fn clearing_the_unit_flags_forgives_a_partial_store() {
    for (clears, errors) in [(true, vec![]), (false, vec![Code::UnitFlag])] {
        let mut kernel = loaded(KernelKind::Cube, 1);
        kernel.push(0, &mmad("f16", SHAPE, 3)).push(0, &store("c", 2));
        if clears {
            kernel.push(0, "ClearUnitFlags");
        }
        assert_eq!(kernel.errors(), errors);
    }
}

/// Block 0's cube core writes the workspace, and the last vector core of block 1 reads it.
#[test]
fn order_passes_through_a_chain_of_cross_core_flags() {
    let all_cubes = "CrossCoreSetFlag mode=0 pipe=FIX id=1; CrossCoreWaitFlag mode=0 pipe=FIX id=1";
    for (meets, errors) in [(true, vec![]), (false, vec![Code::Race])] {
        let mut kernel = loaded(KernelKind::Mix1To2, 2);
        kernel.in_turn(0, &mmad("f16", SHAPE, 0)).push(0, &store("workspace", 0));
        if meets {
            kernel.push(0, all_cubes).push(1, all_cubes);
        }
        kernel.push(1, "CrossCoreSetFlag mode=4 pipe=FIX id=2");
        kernel.push(
            4,
            "CrossCoreWaitFlag mode=4 pipe=MTE3 id=2; CrossCoreSetFlag mode=1 pipe=MTE3 id=3",
        );
        kernel.push(5, "CrossCoreSetFlag mode=1 pipe=V id=3");
        for core in [4, 5] {
            kernel.push(core, "CrossCoreWaitFlag mode=1 pipe=S id=3");
        }
        assert_eq!(kernel.in_turn(5, RELAY).errors(), errors);
    }
}

#[test]
fn sync_all_includes_the_cube_cores_only_when_asked() {
    for (aiv_only, errors) in [(false, vec![]), (true, vec![Code::Race])] {
        let mut kernel = loaded(KernelKind::Mix1To1, 2);
        kernel.in_turn(0, &mmad("f16", SHAPE, 0)).push(0, &store("workspace", 0));
        for core in 0..4 {
            kernel.push(core, &format!("SyncAll aiv_only={aiv_only}"));
        }
        assert_eq!(kernel.in_turn(3, RELAY).errors(), errors);
    }
}

#[test]
fn atomic_additions_of_several_cores_do_not_race_with_each_other() {
    let mut kernel = Kernel::new(problem(64, 64, 48), KernelKind::Mix1To0, 3);
    let meet = "CrossCoreSetFlag mode=0 pipe=FIX id=0; CrossCoreWaitFlag mode=0 pipe=S id=0";
    for core in 0..3 {
        let slice = format!("a=L0A[{0}]:f16 b=L0B[{0}]:f16", core * 2048);
        let product = mmad("f16", [64, 64, 16], 0).replace("a=L0A[0]:f16 b=L0B[0]:f16", &slice);
        kernel.in_turn(core, &operands([64, 64, 48])).in_turn(core, &product);
        match core {
            0 => kernel.push(core, &store("c", 0)).push(core, meet),
            _ => kernel
                .push(core, meet)
                .push(core, "SetAtomicAdd element=f32")
                .push(core, &store("c", 0)),
        };
    }
    assert_eq!(kernel.errors(), []);
}

#[test]
fn a_mutex_that_does_not_block_orders_only_the_next_that_does() {
    let pair = |pipe, locks: bool, unlocks: bool| {
        format!(
            "Lock pipe={pipe} id=0 non_blocking={locks}; Unlock pipe={pipe} id=0 non_blocking={unlocks}"
        )
    };
    let errors = |between: &[String]| {
        let mut kernel = loaded(KernelKind::Cube, 1);
        kernel.push(0, &mmad("f16", SHAPE, 0)).push(0, &between.join("; "));
        kernel.push(0, &store("c", 0)).errors()
    };
    let (passes, waits) = (|pipe| pair(pipe, true, true), |pipe| pair(pipe, false, false));
    assert_eq!(errors(&[passes("M"), waits("FIX")]), []);
    assert_eq!(errors(&[passes("M"), passes("MTE2"), waits("FIX")]), []);
    assert_eq!(errors(&[waits("M"), passes("FIX")]), [Code::Race]);
    assert_eq!(errors(&[passes("MTE2"), waits("FIX")]), [Code::Race]);
    assert_eq!(errors(&[pair("M", false, true), waits("FIX")]).first(), Some(&Code::Deadlock));
}
