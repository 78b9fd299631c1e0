//! `calibrate`, on times simulated for a chip whose constants are known.

use std::fmt::Write;

use crate::support::{Scratch, number};

/// Seeded fp16 shapes from launch-bound to cube-bound, on one kernel variant.
fn shapes(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(11);
    let mut catalog = "name,m,n,k,branch,unit_flag\n".to_owned();
    for index in 0..count {
        let [m, n, k] =
            [12.0, 12.0, 11.0].map(|bits| 2 + (4.0 + random.f64() * (bits - 4.0)).exp2() as u64);
        // Without aligned rows, a slow Fixpipe looks like a high price for unaligned ones.
        let n = if index % 2 == 0 { n.next_multiple_of(64) } else { n };
        writeln!(catalog, "shape_{index},{m},{n},{k},asw,1").unwrap();
    }
    catalog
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
        ("cold_start_cycles", 4500.0),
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
    refuses("256,256,256,asw,1,,\n256,256,512,asw,1,N/A,\n", "no row has a measured time");
    refuses("256,256,256,asw,1,0,\n", "must be above 0");
    refuses("256,256,256,asw,1,fast,\n", "`fast` is not a time");
    refuses("256,256,256,asw,1,5,wall\n", "`wall` is not one of task, first_launch, host");
    scratch.run("calibrate m.csv --out m.csv").exits(2).says("would replace m.csv");
}

#[test]
fn rows_from_another_chip_are_left_out_or_refused() {
    let scratch = Scratch::new();
    let compare = |chips: &[&str], flags: &str| {
        let rows: String =
            chips.iter().map(|chip| format!("256,256,256,asw,1,4.5,{chip}\n")).collect();
        scratch.write("m.csv", format!("m,n,k,branch,unit_flag,time_us,chip\n{rows}"));
        scratch.run(&format!("calibrate m.csv --compare --format json {flags}"))
    };
    let run = compare(&["950", "Ascend950PR_9589", "", "950dt", "910B1"], "").exits(0);
    assert_eq!(run.says("measured on a 950dt").says("measured on a 910B1").cases().len(), 3);
    compare(&["950PR_957b"], "").exits(2).says("--chip 950pr_957b");
    compare(&["910B1"], "").exits(2).says("--chip FILE.toml");
    assert_eq!(compare(&["950PR_957b"], "--chip 950pr_957c").exits(0).cases().len(), 1);
}

#[test]
fn a_comparison_gives_the_time_that_verify_does_and_signed_busy_errors() {
    let scratch = Scratch::new();
    scratch.run("generate --shape m=512,n=512,k=512,branch=asw,unit_flag=1 --out kernels").exits(0);
    let case = &scratch.run("verify kernels --timing-only --format json").exits(0).cases()[0];
    let (time, mac) = (number(case, "time_us"), number(&case["busy_us"], "mmad"));
    let row = format!("512,512,512,asw,1,{},{}", 1.25 * time, 2.0 * mac);
    scratch.write("m.csv", format!("m,n,k,branch,unit_flag,time_us,mac_us\n{row}\n"));
    scratch.run("calibrate m.csv --compare").exits(0).says("20.0%");
    scratch.run("calibrate m.csv --compare --format csv").says(&format!(",{time:.3},-0.500,"));
}

#[test]
fn busy_times_determine_a_constant_that_whole_times_hide() {
    let scratch = Scratch::new();
    let pins = "asw,1,256,256,64,256,256,2";
    let rows = Vec::from_iter((2..10).map(|it| format!("512,512,{},{pins}", it * 4096)));
    let header = "m,n,k,branch,unit_flag,base_m,base_n,base_k,k_l1_a,k_l1_b,l1_stages";
    scratch.write("c.csv", format!("{header}\n{}\n", rows.join("\n")));
    scratch.write("device.toml", "l1_contention = 0.5");
    scratch.run("generate c.csv --out kernels").exits(0);
    let verify = "verify kernels --timing-only --chip device.toml --format json";
    let cases = scratch.run(verify).exits(0).cases();
    let fit = |last_column: &str| {
        let mut measured = format!("{header},time_us,{last_column}\n");
        for (row, case) in rows.iter().zip(&cases) {
            let (time, mte1) = (number(case, "time_us"), number(&case["busy_us"], "mte1"));
            writeln!(measured, "{row},{time},{mte1}").unwrap();
        }
        scratch.write("m.csv", measured);
        scratch.run("calibrate m.csv --out lab.toml --fit l1_contention --format json")
    };
    fit("remark").exits(2).says("too little effect");
    let found = number(&fit("mte1_us").exits(0).json()["fitted"][0], "after");
    assert!((found - 0.5).abs() < 0.02, "{found}");
}

#[test]
fn each_row_is_modelled_on_the_api_that_it_names() {
    let scratch = Scratch::new();
    let mut measured = "name,m,n,k,api,time_us\n".to_owned();
    for api in ["matmul", "basic"] {
        let generate = format!("generate --shape m=16,n=4096,k=512 --api {api} --out {api}");
        let cases =
            scratch.run(&format!("{generate} --timing-only --format json")).exits(0).cases();
        writeln!(measured, "{api},16,4096,512,{api},{}", cases[0]["time_us"]).unwrap();
    }
    scratch.write("times.csv", measured);
    let rows = scratch.run("calibrate times.csv --compare --format json").exits(0).cases();
    let times = |key| rows.iter().map(|row| format!("{:.3}", number(row, key))).collect::<Vec<_>>();
    assert_eq!(times("before_us"), times("measured_us"));
    assert_ne!(times("before_us")[0], times("before_us")[1]);
}
