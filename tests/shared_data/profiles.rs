//! The sample profiles, taken as they are.

use crate::data;
use crate::support::Scratch;

/// Each sample with its matmul rows, less those of fused operators.
const SAMPLES: [(&str, u64); 3] = [("fp32_bias", 9), ("fp16_nz", 12), ("bf16_llm", 55)];

#[test]
fn every_matmul_row_is_counted_and_cases_are_ranked_by_total_time() {
    for (sample, rows) in SAMPLES {
        let path = data(&format!("profiles/kernel_details_{sample}.csv"));
        let cases = Scratch::new().run_with("plan --format json", [path]).exits(0).cases();
        let count = |case: &serde_json::Value| case["count"].as_u64().unwrap();
        assert_eq!(cases.iter().map(count).sum::<u64>(), rows, "{sample}");
        let totals = cases.iter().map(|it| count(it) as f64 * it["measured_us"].as_f64().unwrap());
        assert!(totals.rev().is_sorted(), "{sample}");
    }
}

#[test]
fn every_sample_generates_and_verifies() {
    for (sample, _) in SAMPLES {
        let path = data(&format!("profiles/kernel_details_{sample}.csv"));
        crate::catalogs::assert_all_pass(&std::fs::read_to_string(path).unwrap(), "");
    }
}
