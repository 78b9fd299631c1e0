//! Modelled times of emitted kernels, and their trace.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use cubesmith::Chip;
use fastrand::Rng;
use serde_json::Value;

use crate::support::{Scratch, number};

const STATES: [&str; 3] = ["cold", "warm", "dirty"];

/// Seeded problems of every kind of batch, and a few that come close to one term of the bound.
fn problems(random: &mut Rng) -> String {
    let mut catalog = "name,m,n,k,batch_a,batch_b\ncube,1024,1024,4096,1,1\n\
        read,16,4096,4096,1,1\nwrite,4096,4096,16,1,1\nzeros,900,900,0,1,1\nouter,700,700,1,3,3\n"
        .to_owned();
    for index in 0..20 {
        let batch = random.choice([1, 1, 5, 70]).unwrap();
        let bits = if batch > 5 { 7.5 } else { 11.0 };
        let [m, n, k] = [(); 3].map(|()| (bits * random.f64().sqrt()).exp2() as u64);
        let [a, b] = random.choice([[batch, batch], [batch, 1], [1, batch]]).unwrap();
        writeln!(catalog, "shape_{index},{m},{n},{k},{a},{b}").unwrap();
    }
    catalog
}

/// A chip file with every rate and latency moved by up to a factor of 4, and a small L2.
fn random_chip(random: &mut Rng) -> String {
    let cores = random.choice([8, 8, 12]).unwrap();
    let mut file = format!("cube_cores = {cores}\nl2_bytes = {}\n", 1 << random.u32(20..27));
    for constant in Chip::default().timing_constants() {
        let value = constant.value * (4.0 * random.f64() - 2.0).exp2();
        let value = value.clamp(*constant.range.start(), *constant.range.end());
        writeln!(file, "{} = {value:?}", constant.name).unwrap();
    }
    file
}

#[test]
fn times_repeat_exactly_and_never_beat_the_bound() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(11));
    scratch.write("shapes.csv", problems(&mut random));
    scratch.write("chip.toml", "cube_cores = 8");
    scratch.run("generate shapes.csv --out kernels --chip chip.toml").exits(0);
    let mut closest: f64 = 0.0;
    for l2 in STATES.repeat(4) {
        let chip = random_chip(&mut random);
        scratch.write("chip.toml", &chip);
        let verify = format!(
            "verify kernels --timing-only --no-cache --chip chip.toml --l2 {l2} --format json"
        );
        let cases = scratch.run(&verify).exits(0).cases();
        for case in &cases {
            let share = number(case, "bound_us") / number(case, "time_us");
            assert!(share <= 1.0, "{case} from a {l2} L2 on\n{chip}");
            closest = closest.max(share);
        }
        if l2 == "dirty" {
            assert_eq!(scratch.run(&format!("{verify} --jobs 1")).cases(), cases);
        }
    }
    assert!(closest > 0.95, "no case comes near enough to the bound to test it: {closest}");
}

/// The times are cases 8 and 1 of `matmul_high_performance` in the vendor's `asc-devkit`.
#[test]
fn the_vendors_fastest_kernel_and_its_one_core_kernel_take_their_published_times() {
    let scratch = Scratch::new();
    let header = "name,m,n,k,trans_b,base_m,base_n,base_k,unit_flag,cores,k_l1_a,k_l1_b,l1_stages";
    let case = "8192,8192,8192,1,256,256,64";
    scratch
        .write("c.csv", format!("{header}\nfastest,{case},1,,,,\none_core,{case},0,1,64,64,1\n"));
    scratch.run("generate c.csv --out kernels").exits(0);
    let cases = scratch.run("verify kernels --timing-only --format json").exits(0).cases();
    for (case, (measured, share)) in cases.iter().zip([(2558.155, 0.03), (130560.475, 0.05)]) {
        assert!((number(case, "time_us") / measured - 1.0).abs() < share, "{case}");
    }
    assert_eq!([&cases[0]["limiting_pipe"], &cases[1]["limiting_pipe"]], ["mac", "mte2"]);
}

#[test]
fn the_state_of_l2_decides_the_traffic_that_the_table_shows() {
    let scratch = Scratch::new();
    let shape = "m=2048,n=2048,k=256,base_m=256,base_n=256,unit_flag=1,resident=none,\
                 k_l1_a=64,k_l1_b=64,slots_a=2,slots_b=2,l2_bypass=none";
    scratch.run(&format!("generate --shape {shape} --out kernels")).exits(0);
    // Eight blocks read each of the 2 MiB of inputs. With the output, 10 MiB displace dirty lines.
    for (l2, cells) in [
        ("cold", "2.00 MiB 88% 1.00 1.00"),
        ("warm", "0 B 100% 0.00 0.00"),
        ("dirty", "9.50 MiB 88% 1.00 1.00"),
    ] {
        let table = scratch.run(&format!("verify kernels --timing-only --l2 {l2}")).exits(0).stdout;
        let table = Vec::from_iter(table.split_whitespace()).join(" ");
        assert!(table.contains("limit GM traffic L2 hits A reads B reads"), "{table}");
        assert!(table.contains(cells), "{l2}: {table}");
    }
}

#[test]
fn the_planner_takes_the_double_buffer_where_unit_flag_leaves_fixpipe_exposed() {
    let scratch = Scratch::new();
    let case = "4096,4096,512,fp32,128,256,64";
    let header = "name,m,n,k,out_dtype,base_m,base_n,base_k,unit_flag,db_l0c";
    scratch.write("c.csv", format!("{header}\nfree,{case},,\nsingle,{case},1,1\n"));
    assert_eq!(scratch.run("plan c.csv --l2 warm --format json").cases()[0]["db_l0c"], 2);
    scratch.run("generate c.csv --l2 warm --out kernels").exits(0);
    let cases =
        scratch.run("verify kernels --l2 warm --timing-only --format json").exits(0).cases();
    assert!(number(&cases[0], "time_us") < 0.97 * number(&cases[1], "time_us"), "{cases:?}");
}

/// The slices of a trace, which must keep to the Trace Event format. Perfetto drops slices that
/// overlap on one thread, and counts in whole nanoseconds.
fn slices(trace: &Value) -> Vec<&Value> {
    let (mut processes, mut ends, mut slices) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
    for event in trace["traceEvents"].as_array().unwrap() {
        let (process, thread) = (event["pid"].as_u64().unwrap(), event["tid"].as_u64());
        let is_named = event["args"]["name"].is_string();
        match (event["ph"].as_str().unwrap(), event["name"].as_str().unwrap()) {
            ("M", "process_name") => assert!(is_named && processes.insert(process), "{event}"),
            ("M", "process_sort_index") => assert!(event["args"]["sort_index"].is_u64(), "{event}"),
            ("M", "thread_name") => {
                assert!(is_named && processes.contains(&process), "{event}");
                assert!(ends.insert((process, thread.unwrap()), 0.0).is_none(), "{event}");
            }
            ("X", _) => {
                let [start, length] = ["ts", "dur"].map(|key| (number(event, key) * 1e3).round());
                let end = ends.get_mut(&(process, thread.unwrap())).expect("the thread is named");
                assert!(start >= *end && length >= 0.0, "{event}");
                *end = start + length;
                slices.push(event);
            }
            _ => panic!("unexpected event {event}"),
        }
    }
    slices
}

#[test]
fn a_trace_is_well_formed_and_each_slice_names_the_line_that_issues_it() {
    let scratch = Scratch::new();
    scratch.run("generate --shape m=300,n=300,k=3000,branch=stream_k --out kernels").exits(0);
    let verify = "verify kernels --timing-only --trace trace.json --format json";
    let time = number(&scratch.run(verify).exits(0).cases()[0], "time_us");
    let trace: Value = serde_json::from_str(&scratch.read("trace.json")).unwrap();
    let slices = slices(&trace);
    let end = slices.iter().map(|it| number(it, "ts") + number(it, "dur")).fold(0.0, f64::max);
    // Only the kernel's closing waits come after its last slice.
    assert!((-0.001..0.02).contains(&(time - end)), "the trace ends at {end} us, not {time}");

    let names = BTreeSet::from_iter(slices.iter().map(|it| it["name"].as_str().unwrap()));
    assert!(names.len() >= 7, "{names:?}");
    for name in names {
        let (instruction, place) = name.split_once(' ').unwrap();
        let (file, line) = place.rsplit_once(':').unwrap();
        let source = scratch.read(&format!("kernels/{file}"));
        let line = source.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
        let calls = match instruction {
            "Nd2Nz" | "Fixpipe" => [instruction, "DataCopy"],
            "Vector" => ["Add", "Cast"],
            _ => [instruction; 2],
        };
        assert!(calls.iter().any(|it| line.contains(&format!("AscendC::{it}"))), "{name}: {line}");
    }
}
