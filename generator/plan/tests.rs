use cubesmith_verify::{Batch, Dtype, Problem};

use super::branch::kind::Branch;
use super::outcome::Plan;
use super::pins::Pins;
use super::plan;
use super::policy::best::survey;
use super::rejection::{Buffer, Bytes, Rejection};
use super::request::Request;
use super::target::Target;
use crate::rules::tiling::Tiling;

fn pins(text: &str) -> Pins {
    let mut pins = Pins::default();
    for (key, value) in text.split(',').filter_map(|pair| pair.split_once('=')) {
        pins.set(key, value).unwrap();
    }
    pins
}

fn planned(problem: &Problem, text: &str) -> Plan {
    plan(problem, &pins(text), &Target::default()).unwrap()
}

fn tiling(problem: &Problem, text: &str) -> Tiling {
    *planned(problem, text).tiling().unwrap()
}

fn rejection(problem: &Problem, text: &str, branch: Branch) -> Rejection {
    let (pins, target) = (pins(text), Target::default());
    let offers = survey(&Request::new(problem, &pins, &target));
    offers.into_iter().find(|offer| offer.branch == branch).unwrap().candidates.unwrap_err()
}

fn broadcast(mut problem: Problem, a: &str, b: &str) -> Problem {
    (problem.batch_a, problem.batch_b) = (a.parse().unwrap(), b.parse().unwrap());
    problem
}

fn random_problem(random: &mut fastrand::Rng) -> Problem {
    let mut size = |bits: u32| {
        let bits = random.u32(0..=bits);
        random.u64(1..=1 << bits)
    };
    let (m, n, k, outer, inner) = (size(13), size(13), size(15), size(5), size(6));
    let dtype = random.choice([Dtype::Fp16, Dtype::Bf16, Dtype::Fp32, Dtype::Hf32]).unwrap();
    let mut problem = Problem::new(m, n, k).with_dtype(dtype);
    let mut batch =
        || Batch::new(&[outer, inner].map(|axis| if random.u8(..4) == 0 { 1 } else { axis }));
    (problem.batch_a, problem.batch_b) = (batch().unwrap(), batch().unwrap());
    (problem.trans_a, problem.trans_b, problem.bias) =
        (random.bool(), random.bool(), random.bool());
    problem
}

#[test]
fn each_branch_wins_its_kind_of_shape() {
    let kinds = [
        (Problem::new(130, 70, 0), Branch::Special),
        (broadcast(Problem::new(49, 288, 96), "512", "1"), Branch::ToMatmul),
        (Problem::new(4096, 4096, 4096), Branch::Asw),
        (Problem::new(16, 64, 64), Branch::AswReduced),
        (Problem::new(64, 64, 1 << 17), Branch::StreamK),
    ];
    for (problem, branch) in kinds {
        assert_eq!(planned(&problem, "").branch(), branch, "{problem:?}");
    }
    let tiny = planned(&Problem::new(4, 8, 8).with_batch(1 << 14), "");
    assert!(matches!(tiny.branch(), Branch::IterBatch | Branch::MergeBatch));
    assert!(tiny.tiling().unwrap().batch_l1 > 1);
}

#[test]
fn an_empty_output_launches_nothing() {
    let plan = planned(&Problem::new(0, 9, 7), "base_m=256");
    assert_eq!((plan.branch(), plan.blocks(), plan.variant()), (Branch::Special, 0, None));
}

#[test]
fn a_large_product_keeps_its_block_rather_than_win_two_l0c_buffers() {
    let choice = planned(&Problem::new(8192, 8192, 8192), "").choice.unwrap();
    assert_eq!((choice.tiling.base_m, choice.tiling.base_n), (256, 256));
    assert_eq!((choice.unit_flag, choice.tiling.db_l0c), (true, 1));
}

#[test]
fn two_l0c_buffers_win_where_unit_flag_leaves_fixpipe_exposed() {
    let mut problem = Problem::new(4096, 4096, 1024);
    problem.out_dtype = Dtype::Fp32;
    let choice = planned(&problem, "base_m=256,base_n=128").choice.unwrap();
    assert_eq!((choice.unit_flag, choice.tiling.db_l0c), (false, 2));
}

#[test]
fn an_inner_or_outer_axis_that_shares_b_folds_into_m() {
    let grouped = tiling(&broadcast(Problem::new(1, 2048, 128), "16x4", "16x1"), "").layout;
    assert_eq!((grouped.m, grouped.batches), (4, 16));
    let beams = tiling(&broadcast(Problem::new(1, 1500, 64), "5x20", "1x20"), "").layout;
    assert_eq!((beams.m, beams.batches, beams.pitch_a), (5, 20, 20 * 64));
}

#[test]
fn a_pinned_branch_keeps_its_name() {
    let small = Problem::new(32, 32, 64).with_batch(3);
    for name in ["asw", "asw_reduced", "iter_batch", "merge_batch", "stream_k"] {
        assert_eq!(planned(&small, &format!("branch={name},cores=2")).branch().to_string(), name);
    }
}

#[test]
fn batches_stay_unfolded_where_only_that_lets_the_pins_hold() {
    let grouped = broadcast(Problem::new(27, 11, 40), "3x16", "3x1");
    let merged = tiling(&grouped, "branch=merge_batch,batch_l0=3,base_k=32");
    assert_eq!((merged.layout.m, merged.batch_l0), (27, 3));
}

#[test]
fn a_pin_that_cannot_hold_says_why() {
    let problem = Problem::new(1024, 1024, 1024);
    let overflow = |buffer, need: u64, have: u64| Rejection::Overflow {
        buffer,
        need: Bytes(need << 10),
        have: Bytes(have << 10),
    };
    let reasons = [
        ("base_m=256,base_n=256,db_l0c=2", overflow(Buffer::L0C, 512, 256)),
        ("base_m=256,base_n=256,base_k=256", overflow(Buffer::L0A, 128, 64)),
        (
            "base_m=256,base_n=256,k_l1_a=512,k_l1_b=512,l1_stages=2,grid_k=1",
            overflow(Buffer::L1, 1024, 512),
        ),
    ];
    for (text, reason) in reasons {
        assert_eq!(rejection(&problem, &format!("branch=asw,{text}"), Branch::Asw), reason);
        let error = plan(&problem, &pins(text), &Target::default()).unwrap_err();
        assert!(error.to_string().contains(&reason.to_string()), "{error}");
    }
    let merged = Problem::new(16, 16, 64).with_batch(256);
    assert_eq!(
        rejection(&merged, "unit_flag=1", Branch::MergeBatch),
        Rejection::UnitFlagWithBatches
    );
    assert_eq!(rejection(&problem, "grid_k=1", Branch::StreamK), Rejection::SplitForbidden);
    assert_eq!(rejection(&merged, "", Branch::ToMatmul), Rejection::BNotShared);
}

#[test]
fn a_plan_is_reproduced_by_its_pins_and_never_beats_the_bound() {
    let mut random = fastrand::Rng::with_seed(2);
    let target = Target::default();
    for _ in 0..2000 {
        let problem = random_problem(&mut random);
        let free = plan(&problem, &Pins::default(), &target).unwrap();
        assert!(free.estimate_us() >= free.bound_us(), "{free:?}");
        let pinned =
            plan(&problem, &free.pins(), &target).map_err(|error| format!("{problem:?}: {error}"));
        assert_eq!(pinned.unwrap().choice, free.choice);
    }
}

#[test]
fn any_one_pin_of_a_plan_can_hold_alone() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let problem = random_problem(&mut random);
        for (key, value) in planned(&problem, "").pins().entries().take(12) {
            let alone = pins(&format!("{key}={value}"));
            let plan = plan(&problem, &alone, &Target::default());
            let choice = plan.map_err(|error| format!("{problem:?}: {error}")).unwrap().choice;
            assert_eq!(alone.admit(&choice.unwrap()), Ok(()));
        }
    }
}

#[test]
fn extreme_pins_and_sizes_never_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let values = [
        "1",
        "2",
        "3",
        "16",
        "48",
        "256",
        "4096",
        "16384",
        "4294967295",
        "ab",
        "diagonal",
        "runs",
        "stream_k",
        "iter_batch",
        "merge_batch",
    ];
    let extremes = [1, 17, 65_537, (1 << 31) - 1];
    let (mut planned, mut refused) = (0, 0);
    for _ in 0..3000 {
        let mut problem = random_problem(&mut random);
        if random.u8(..4) == 0 {
            [problem.m, problem.n, problem.k] = [(); 3].map(|()| random.choice(extremes).unwrap());
        }
        let mut pins = Pins::default();
        for _ in 0..random.u8(..8) {
            let (key, value) = (random.choice(Pins::KEYS).unwrap(), random.choice(values).unwrap());
            pins.set(key, value).ok();
        }
        match plan(&problem, &pins, &Target::default()) {
            Ok(plan) => {
                assert!(plan.estimate_us().is_finite(), "{plan:?}");
                planned += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(planned > 500 && refused > 500, "{planned} planned, {refused} refused");
}

#[test]
fn pins_may_call_for_a_branch_that_would_not_pay() {
    let few = Problem::new(64, 64, 64).with_batch(4);
    assert_eq!(planned(&few, "batch_l1=2").branch(), Branch::IterBatch);
    assert_eq!(tiling(&few, "batch_l0=2").batch_l0, 2);
    assert_eq!(tiling(&Problem::new(64, 64, 64), "resident=ab").a.k, 64);
}
