//! Modelled times of emitted kernels, their trace, and `calibrate`.

use std::fmt::Write;

use serde_json::Value;

use crate::support::Scratch;

const STATES: [&str; 3] = ["cold", "warm", "dirty"];

fn number(value: &Value, key: &str) -> f64 {
    value[key].as_f64().unwrap_or_else(|| panic!("no {key} in {value}"))
}

/// Seeded fp16 shapes from launch-bound to cube-bound, on one kernel variant.
fn shapes(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(11);
    let mut catalog = "name,m,n,k,branch,unit_flag\n".to_owned();
    for index in 0..count {
        let [m, n, k] =
            [12.0, 12.0, 11.0].map(|bits| 2 + (4.0 + random.f64() * (bits - 4.0)).exp2() as u64);
        writeln!(catalog, "shape_{index},{m},{n},{k},asw,1").unwrap();
    }
    catalog
}

#[test]
fn times_repeat_exactly_and_never_beat_the_bound() {
    let scratch = Scratch::new();
    scratch.write("shapes.csv", shapes(12) + "spills,8192,8192,64,asw,1\n");
    scratch.write("small.toml", "l2_bytes = 2097152\ncube_cores = 8");
    for chip in ["950pr", "small.toml"] {
        scratch.run(&format!("generate shapes.csv --out kernels --force --chip {chip}")).exits(0);
        for l2 in STATES {
            let bounds =
                scratch.run(&format!("plan shapes.csv --chip {chip} --l2 {l2} --format json"));
            let verify = format!("verify kernels --timing-only --l2 {l2} --format json");
            let times = scratch.run(&verify).exits(0).cases();
            for (time, bound) in times.iter().zip(bounds.cases()) {
                assert!(number(time, "time_us") >= number(&bound, "bound_us"), "{time} {bound}");
            }
            if l2 == "dirty" {
                assert_eq!(scratch.run(&format!("{verify} --jobs 1")).cases(), times);
            }
        }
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

#[test]
fn each_slice_of_a_trace_names_a_line_of_the_bundle_that_issues_it() {
    let scratch = Scratch::new();
    scratch.run("generate --shape m=300,n=300,k=300,branch=asw,unit_flag=1 --out kernels").exits(0);
    scratch.run("verify kernels --timing-only --trace trace.json").exits(0);
    let trace: Value = serde_json::from_str(&scratch.read("trace.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let slices = events.iter().filter(|event| event["ph"] == "X");
    let names: std::collections::BTreeSet<_> =
        slices.map(|it| it["name"].as_str().unwrap()).collect();
    assert!(names.len() >= 4, "{names:?}");
    for name in names {
        let (instruction, place) = name.split_once(' ').unwrap();
        let (file, line) = place.rsplit_once(':').unwrap();
        let source = scratch.read(&format!("kernels/{file}"));
        let line = source.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
        assert!(line.contains(&instruction.replace("Nd2Nz", "DataCopy")), "{name}: {line}");
    }
}

/// Plans on the default chip, as pins, with their times on `device.toml` and 1% of noise.
fn measure(scratch: &Scratch, count: usize) -> String {
    scratch.write("shapes.csv", shapes(count));
    let pinned = scratch.run("plan shapes.csv --format csv").exits(0).stdout;
    scratch.run("generate shapes.csv --out kernels").exits(0);
    let mut random = fastrand::Rng::with_seed(3);
    let (header, rows) = pinned.split_once('\n').unwrap();
    let mut measured = format!("{header},l2,clock,time_us\n");
    for (l2, clock, offset) in
        [("cold", "task", 0.0), ("warm", "task", 0.0), ("dirty", "host", 9.0)]
    {
        let verify =
            format!("verify kernels --timing-only --chip device.toml --l2 {l2} --format json");
        for (row, case) in rows.lines().zip(scratch.run(&verify).exits(0).cases()) {
            let time = (number(&case, "time_us") + offset) * (0.99 + 0.02 * random.f64());
            writeln!(measured, "{l2}_{row},{l2},{clock},{time}").unwrap();
        }
    }
    measured
}

#[test]
fn calibrate_recovers_perturbed_constants_from_noisy_times() {
    let scratch = Scratch::new();
    let device = [
        ("launch_us", 2.0),
        ("fixpipe_bytes_per_cycle", 55.0),
        ("unaligned_row_bytes", 90.0),
        ("gm_latency_cycles", 700.0),
        ("dirty_share", 0.4),
    ];
    scratch
        .write("device.toml", device.map(|(name, value)| format!("{name} = {value}\n")).concat());
    scratch.write("measured.csv", measure(&scratch, 30));
    let run = scratch.run("calibrate measured.csv --out fitted/lab.toml --format json").exits(0);

    let chip: toml::Table = scratch.read("fitted/lab.toml").parse().unwrap();
    for (name, value) in device {
        let found = chip["measured"][name].as_float().unwrap();
        assert!((found / value - 1.0).abs() < 0.1, "{name} is {found}, not {value}");
    }
    let report = run.json();
    assert!((number(&report["offsets_us"], "host") - 9.0).abs() < 0.3, "{}", report["offsets_us"]);
    let all = report["families"].as_array().unwrap().last().unwrap();
    assert!(number(&all["before"], "median") > 0.1, "{all}");
    assert!(number(&all["held_out"], "median") < 0.01, "{all}");
    scratch.run("plan --shape m=64,n=64,k=64 --chip fitted/lab.toml").exits(0);
}

#[test]
fn calibrate_refuses_rows_that_cannot_carry_a_fit() {
    let scratch = Scratch::new();
    let refuses = |rows: &str, message: &str| {
        scratch.write("m.csv", format!("m,n,k,branch,unit_flag,time_us,clock\n{rows}"));
        scratch.run("calibrate m.csv --out lab.toml").exits(2).says(message);
        assert!(!scratch.path("lab.toml").exists());
    };
    refuses(&"256,256,256,asw,1,4.5,\n".repeat(3), "too few rows to fit: 3 usable rows");
    refuses(&"256,256,256,asw,1,30,host\n".repeat(9), "cannot tell it apart from the host clock's");
    refuses("256,256,256,asw,1,,\n", "no row has a measured time");
    refuses("256,256,256,asw,1,0,\n", "must be above 0");
    refuses("256,256,256,asw,1,fast,\n", "`fast` is not a time");
    refuses("256,256,256,asw,1,5,wall\n", "`wall` is not one of task, first_launch, host");
    scratch.run("calibrate m.csv --out m.csv").exits(2).says("would overwrite the measurements");
}
