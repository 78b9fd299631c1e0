//! No case of `examples/llm.csv` is modelled slower than `tests/modelled_times.csv` says.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Scratch, number, repository};

const TABLE: &str = "tests/modelled_times.csv";

#[test]
#[ignore = "simulates large cases; .ci/run runs it"]
fn the_llm_example_is_no_slower_than_its_table() {
    let generate = "generate --out out --timing-only --format json";
    let cases =
        Scratch::new().run_with(generate, [repository("examples/llm.csv")]).exits(0).cases();
    let rows = cases
        .iter()
        .map(|case| format!("{},{:.2}\n", case["name"].as_str().unwrap(), number(case, "time_us")));
    let today = format!("name,time_us\n{}", String::from_iter(rows));
    if std::env::var_os("UPDATE_MODELLED_TIMES").is_some() {
        fs::write(repository(TABLE), &today).unwrap();
    }

    let times = |text: &str| -> BTreeMap<String, f64> {
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    };
    let table = times(&fs::read_to_string(repository(TABLE)).unwrap());
    let slower = times(&today).into_iter().filter_map(|(name, now)| match table.get(&name) {
        Some(&then) => (now > then).then(|| format!("{name}: {then} -> {now} us\n")),
        None => Some(format!("{name} is not in the table\n")),
    });
    let slower = String::from_iter(slower);
    assert!(
        slower.is_empty(),
        "{slower}If that is meant, say why in the commit, and run:\n  \
         UPDATE_MODELLED_TIMES=1 cargo test --test e2e -- --ignored modelled_times::"
    );
}
