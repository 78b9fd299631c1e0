//! `report`.

use regex::Regex;

use crate::support::{Scratch, number};

#[test]
fn the_page_is_self_contained_and_shows_the_verifiers_times() {
    let scratch = Scratch::with_bundle();
    scratch.run("report out --out site/page.html").exits(0);
    let page = scratch.read("site/page.html");
    for case in &scratch.run("verify out --timing-only --format json").exits(0).cases()[..2] {
        assert!(page.contains(&format!(">{:.2}</td>", case["time_us"].as_f64().unwrap())));
    }
    // The empty case has an explanation and nothing to draw.
    for (part, count) in [
        ("<circle", 2),
        ("Block order", 2),
        ("Pipeline timeline", 2),
        ("Load by core", 2),
        (">pass<", 3),
        ("Why this plan", 3),
    ] {
        assert_eq!(page.matches(part).count(), count, "{part}");
    }
    for unwanted in ["://", " src=", "@import", "url(", "NaN", "cannot explain", "another plan"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
    scratch.run("report out --out short.html --details 1").exits(0);
    assert_eq!(scratch.read("short.html").matches("Why this plan").count(), 1);
}

#[test]
fn the_page_shows_a_faulty_kernels_findings() {
    let scratch = Scratch::with_bundle();
    scratch.drop_a_wait("out");
    scratch.run("report out --out page.html").exits(0);
    let page = scratch.read("page.html");
    assert!(page.contains(r#"<td class="fail">fail</td>"#) && page.contains("error["));
}

#[test]
fn values_are_compared_and_nothing_unchecked_is_a_pass() {
    let scratch = Scratch::new();
    scratch
        .run("generate --shape m=32,n=32,k=256,base_m=32,base_n=32,base_k=64,grid_k=1 --out k")
        .exits(0);
    scratch.drop_partial_sums("k");
    scratch.edit("k/CMakeLists.txt", "-fPIC", "-fPIC -DFAST");
    for (flag, status, cause) in [
        ("", ">fail<", "error[mismatch]"),
        ("--timing-only", ">unchecked<", "--timing-only was given"),
        ("--max-tensor-bytes 1000", ">unchecked<", "above --max-tensor-bytes"),
    ] {
        scratch.run(&format!("report k --out page.html {flag}")).exits(0).says("CMakeLists.txt");
        let page = scratch.read("page.html");
        assert!(page.contains(status) && page.contains(cause), "{flag}");
        assert!(!page.contains(">pass<") && !page.contains("<td>32x32x64"), "{flag}");
    }
}

#[test]
fn a_strided_case_is_drawn_as_its_dense_twin_is() {
    let scratch = Scratch::new();
    let shape = "--shape batch=2,m=64,n=64,k=32,branch=asw,cores=3,swizzle=none,deal=turns,base_m=32,base_n=32";
    scratch.run(&format!("generate {shape} {shape},ldc=160,stride_c=80 --out k")).exits(0);
    scratch.run("report k --out page.html").exits(0);
    let page = scratch.read("page.html");
    let maps: Vec<_> =
        page.split("Block order").skip(1).map(|it| it.split("</svg>").next().unwrap()).collect();
    assert_eq!((maps[0].matches("<rect").count(), maps[0]), (8, maps[1]));
    assert_eq!(
        (page.matches(">pass<").count(), page.matches("3 cube cores: the busiest").count()),
        (2, 2)
    );
}

#[test]
fn a_quantised_gated_grouped_case_has_its_own_peak_work_and_blocks() {
    let scratch = Scratch::new();
    let shape =
        "m=64,n=128,k=128,dtype=int8,scale_a=token,scale_b=channel,epilogue=swiglu,groups=3";
    for (folder, rows) in [("k", "16 0 8"), ("other", "8 8 8")] {
        scratch
            .run(&format!("generate --shape 'name=g,{shape},group_rows={rows}' --out {folder}"))
            .exits(0);
    }
    scratch.run("report k --out page.html").exits(0);
    let page = scratch.read("page.html");
    let verdict =
        &scratch.run("verify k --timing-only --own-routing --format json").exits(0).cases()[0];
    let bytes = number(verdict, "gm_read_bytes") + number(verdict, "gm_write_bytes");
    let intensity = format!("at {:.1} FLOP/byte", 2.0 * 24.0 * 128.0 * 128.0 / bytes);
    for part in
        [">pass<", "int8 peak, 865", &intensity, "the first 24 of 64 rows", "vector cores: the"]
    {
        assert!(page.contains(part), "{part}");
    }
    // The stores tile the routed rows of a C that is half as wide as the product.
    let map = page.split("Block order").nth(1).unwrap().split("</svg>").next().unwrap();
    let area = |pattern: &str| -> f64 {
        let sizes = Regex::new(pattern).unwrap();
        let side = |text: &str| text.parse::<f64>().unwrap();
        sizes.captures_iter(map).map(|it| side(&it[1]) * side(&it[2])).sum()
    };
    let covered = area(r#"width="(\S+)" height="(\S+)">"#) / area(r#"viewBox="0 0 (\S+) (\S+)""#);
    assert!((covered - 1.0).abs() < 0.02, "{covered}");
    scratch.run("diff k other").exits(1).says("group_rows 16 0 8 -> 8 8 8");
}
