//! `report`.

use crate::support::Scratch;

#[test]
fn the_page_is_self_contained_and_shows_the_verifiers_times() {
    let scratch = Scratch::with_bundle();
    scratch.run("report out --out site/page.html").exits(0);
    let page = scratch.read("site/page.html");
    for case in &scratch.run("verify out --timing-only --format json").exits(0).cases()[..2] {
        assert!(page.contains(&format!(">{:.2}</td>", case["time_us"].as_f64().unwrap())));
    }
    // The empty case has an explanation and nothing to draw.
    for (part, count) in
        [("<circle", 2), ("Block order", 2), ("Pipeline timeline", 2), ("Why this plan", 3)]
    {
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
