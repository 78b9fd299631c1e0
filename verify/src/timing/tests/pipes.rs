//! Issue, queues, flags and rates within and between cores.

use super::*;
use crate::timing::ProfiledPipe;

const STEP: [u64; 3] = [256, 256, 64];
const ADD: &str = "Vector op=Add dst=UB[0]:f32 src0=UB[0]:f32 src1=UB[0]:f32 count=6400";

fn cycles_of(text: &str) -> f64 {
    Kernel::cubes(1).push(0, text).cycles()
}

#[test]
fn latency_is_paid_once_unless_a_barrier_exposes_it() {
    let (chip, step) = (Chip::default(), mmad(0, "f16", STEP, 0));
    let one = cycles_of(&step);
    assert_near(one, chip.issue_cycles + 1026.0 + chip.mmad_latency_cycles, 1e-9);
    assert_near(cycles_of(&format!("{step};{step}")), one + 1026.0, 1e-9);
    let apart = cycles_of(&format!("{step};PipeBarrier pipe=M;{step}"));
    assert_near(apart, one + 1026.0 + chip.mmad_latency_cycles, 1e-9);
}

#[test]
fn the_cube_rate_follows_the_type_and_the_mode_at_issue() {
    let busy = |text: &str| {
        let chip = Chip::default();
        let busy = Kernel::cubes(1).push(0, text).timing(L2State::Cold).busy_us.mmad;
        busy * chip.cycles_per_us() - chip.mmad_latency_cycles - chip.mmad_gap_cycles
    };
    assert_near(busy(&mmad(0, "bf16", [250, 241, 49], 0)), 1024.0, 1e-9);
    let fp32 = mmad(0, "f32", STEP, 0);
    assert_near(busy(&fp32), 16384.0, 1e-9);
    assert_near(busy(&format!("SetHf32 on=true;{fp32};SetHf32 on=false")), 2048.0, 1e-9);
}

#[test]
fn a_full_queue_holds_back_other_pipes() {
    let chip = Chip::default();
    let start_of_load = |mmads: u64| {
        let mut kernel = Kernel::cubes(1);
        for _ in 0..mmads {
            kernel.push(0, &mmad(0, "f16", STEP, 0));
        }
        kernel.push(0, &load("a[0]:f16", 16, 256, 256));
        let timing = simulate(&kernel.schedule, &chip, L2State::Warm, true).unwrap();
        let lanes = timing.timeline.unwrap().lanes;
        assert_eq!(lanes[0].pipe, ProfiledPipe::Mte2);
        (lanes[0].slices[0].start_us - chip.launch_us) * chip.cycles_per_us()
    };
    assert_near(start_of_load(33), 34.0 * chip.issue_cycles, 1e-9);
    assert_near(start_of_load(36), 3.0 * 1026.0 + 2.0 * chip.issue_cycles, 1e-9);
}

#[test]
fn a_wait_may_be_issued_before_its_set() {
    let (step, copy) = (mmad(0, "f16", STEP, 0), load("a[0]:f16", 256, 256, 256));
    let (set, wait) = (set("MTE2", "M", 0), wait("MTE2", "M", 0));
    let early = cycles_of(&format!("{wait};{step};{copy};{set}"));
    assert_near(early, cycles_of(&copy) + cycles_of(&step), 0.01);
}

#[test]
fn a_mutex_orders_two_pipes_as_a_flag_does() {
    let (step, copy) = (mmad(0, "f16", STEP, 0), load("a[0]:f16", 256, 256, 256));
    let locked = |pipe, work| format!("Lock pipe={pipe} id=3;{work};Unlock pipe={pipe} id=3");
    let both = cycles_of(&format!("{};{}", locked("MTE2", &copy), locked("M", &step)));
    assert_near(both, cycles_of(&copy) + cycles_of(&step), 0.01);
}

#[test]
fn a_mutex_that_does_not_block_holds_up_only_the_next_that_does() {
    let (step, copy) = (mmad(0, "f16", STEP, 0), load("a[0]:f16", 256, 256, 256));
    let pair = |pipe, passes| {
        let fields = format!("pipe={pipe} id=3 non_blocking={passes}");
        format!("Lock {fields};Unlock {fields}")
    };
    let copied = format!("{copy};{};{}", pair("MTE2", true), pair("MTE1", true));
    let [waits, passes] =
        [false, true].map(|passes| cycles_of(&format!("{copied};{};{step}", pair("M", passes))));
    assert_near(waits, cycles_of(&copy) + cycles_of(&step), 0.01);
    assert_near(passes, cycles_of(&copy).max(cycles_of(&step)), 0.01);
}

#[test]
fn a_load_from_l1_is_slower_while_l1_is_being_filled() {
    let chip = Chip::default();
    let to_l0 = "LoadData dst=L0A[0]:f16 src=L1[0]:f16 m_start_position=0 k_start_position=0 \
                 m_step=16 k_step=4 src_stride=16 dst_stride=16";
    let busy = |text: &str| {
        let busy = Kernel::cubes(1).push(0, text).timing(L2State::Warm).busy_us.mte1;
        busy * chip.cycles_per_us() - chip.mte1_latency_cycles
    };
    assert_near(busy(to_l0), 128.0, 1e-9);
    let beside = format!("{};{to_l0}", load("a[0]:f16", 256, 256, 256));
    assert_near(busy(&beside), 128.0 * (1.0 + chip.l1_contention), 1e-9);
}

#[test]
fn vector_cores_start_after_the_last_cube_core_signals() {
    let chip = Chip::default();
    let mut kernel = Kernel::new(Problem::new(256, 256, 64), KernelKind::Mix1To2, 2);
    kernel.push(1, &mmad(0, "f16", STEP, 0));
    for cube in 0..2 {
        kernel
            .push(cube, "CrossCoreSetFlag mode=4 pipe=M id=8;CrossCoreSetFlag mode=4 pipe=M id=24");
    }
    for vector in 2..6 {
        kernel.push(vector, "CrossCoreWaitFlag mode=4 pipe=MTE3 id=8;SyncAll aiv_only=true");
    }
    kernel.push(2, ADD);
    let cube = chip.issue_cycles + 1026.0 + chip.mmad_latency_cycles;
    let add =
        chip.issue_cycles + 25600.0 / chip.vector_bytes_per_cycle + chip.vector_latency_cycles;
    assert_near(kernel.cycles(), cube + 2.0 * chip.cross_core_cycles + add, 1e-9);
}

#[test]
fn a_cube_core_in_mode_2_waits_for_both_its_vector_cores() {
    let mut kernel = Kernel::new(Problem::new(1, 1, 1), KernelKind::Mix1To2, 1);
    kernel.push(0, "CrossCoreWaitFlag mode=2 pipe=S id=1");
    kernel.push(1, "CrossCoreSetFlag mode=2 pipe=V id=1");
    let stuck = TimingError::Deadlock { core: "cube core 0".to_owned(), step: 0 };
    assert_eq!(kernel.simulate(L2State::Cold), Err(stuck));
    kernel.push(2, ADD).push(2, "CrossCoreSetFlag mode=2 pipe=V id=1");
    assert!(kernel.cycles() > Chip::default().cross_core_cycles + 100.0);
}

#[test]
fn a_wait_without_a_set_is_a_deadlock() {
    let mut kernel = Kernel::cubes(2);
    kernel.push(1, "InitSocState").push(1, &wait("MTE2", "MTE1", 0)).push(1, "PipeBarrier");
    let stuck = TimingError::Deadlock { core: "cube core 1".to_owned(), step: 1 };
    assert_eq!(kernel.simulate(L2State::Cold), Err(stuck));
}

#[test]
fn blocks_beyond_the_cores_run_in_waves() {
    let waves = |blocks: u32| {
        let mut kernel = Kernel::cubes(blocks);
        for core in 0..blocks {
            kernel.push(core.into(), &mmad(0, "f16", STEP, 0));
        }
        kernel.cycles() / cycles_of(&mmad(0, "f16", STEP, 0))
    };
    assert_near(waves(32), 1.0, 1e-9);
    assert_near(waves(33), 2.0, 1e-9);
    assert_near(waves(96), 3.0, 1e-9);
}

#[test]
fn a_trace_has_a_thread_for_each_pipe_and_slices_that_do_not_overlap() {
    let mut kernel = Kernel::cubes(2);
    for core in 0..2 {
        kernel.push(core, &mmad(0, "f16", STEP, 2)).push(core, &mmad(0, "f16", STEP, 3));
        kernel.push(core, &store("c[0]:f16", 0, [256, 256, 256], 3));
    }
    let timing = simulate(&kernel.schedule, &Chip::default(), L2State::Cold, true).unwrap();
    let timeline = timing.timeline.unwrap();
    let shares = timeline.lanes[0].occupancy(timing.time_us, 7);
    assert_near(shares.iter().sum::<f64>() / 7.0 * timing.time_us, timing.busy_us.mmad, 1e-9);

    let mut text = Vec::new();
    timeline.write_perfetto(&kernel.schedule, &mut text).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&text).unwrap();
    let events = json["traceEvents"].as_array().unwrap();
    let threads = events.iter().filter(|event| event["name"] == "thread_name");
    let threads: Vec<_> = threads.map(|event| event["args"]["name"].as_str().unwrap()).collect();
    assert_eq!(threads, ["mac", "fixpipe", "mac", "fixpipe"]);
    let mmads: Vec<_> = events.iter().filter(|event| event["name"] == "Mmad").collect();
    let us = |index: usize, key: &str| mmads[index][key].as_f64().unwrap();
    assert_eq!(mmads.len(), 4);
    assert_near(us(0, "ts") + us(0, "dur"), us(1, "ts"), 1e-9);
}
