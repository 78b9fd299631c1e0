mod doubtful_cells;
mod forms;
mod gradients;
mod other_libraries;
mod profiles;

use anyhow::Result;
use cubesmith_verify::{Dtype, Problem};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::collector::Catalog;
use super::reader::parse;
use super::{Reader, pinned_csv};
use crate::catalog::planned::plan_all;
use crate::plan::Target;

fn read_with(reader: &Reader, source: &str, bytes: impl AsRef<[u8]>) -> Result<Catalog> {
    let mut collector = reader.collector()?;
    parse(source, bytes.as_ref(), &mut collector)?;
    collector.finish()
}

fn read(text: impl AsRef<[u8]>) -> Catalog {
    read_with(&Reader::default(), "in.csv", text).unwrap()
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    format!("{:#}", read_with(&Reader::default(), "in.csv", text).unwrap_err())
}

fn summary(catalog: &Catalog) -> Vec<(String, Problem, u64)> {
    catalog.cases.iter().map(|case| (case.name.clone(), case.problem, case.count)).collect()
}

const CLEAN: &str = "name,batch,m,n,k,dtype,trans_b,count\n\
                     注意力,8x4,128,4096,64,bf16,1,32\n\
                     head,,1,2,3,,,\n";

#[test]
fn cells_and_defaults_make_the_problem() {
    let mut scores = Problem::new(128, 4096, 64).with_dtype(Dtype::Bf16);
    (scores.batch_a, scores.batch_b) = ("8x4".parse().unwrap(), "8x4".parse().unwrap());
    scores.trans_b = true;
    let expected = [("注意力".into(), scores, 32), ("head".into(), Problem::new(1, 2, 3), 1)];
    assert_eq!(summary(&read(CLEAN)), expected);
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let toml = "# layers\n[[case]]\nname = '注意力'\nB = [8, 4]\nm = 0x80\nn = 4_096\nk = '64'\n\
                dtype = 'torch.bfloat16'\ntrans_b = true\ncount = 32.0\n\
                [[case]]\nname = 'head'\nm = 1\nn = 2\nk = 3\n";
    for text in [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n\n,,,\n  \n"),
        CLEAN.replace("4096", "4096.0"),
        CLEAN.replace("4096", "\"4,096\""),
        CLEAN.replace("bf16,1", "DT_BF16,Yes"),
        format!("\u{feff}{CLEAN}"),
        format!("Shapes; from \"May\", m and n\n\nsep=,\n{CLEAN}"),
        format!("Name,B,M,N,K,DType,Trans B,Count\n{rows}"),
        format!("{header}\n{header}\n# decode, next\n{rows}"),
        format!("{CLEAN}Total,,129,4098,67,,,33\n"),
        format!("```csv\n{CLEAN}```\n"),
        toml.to_owned(),
    ] {
        assert_eq!(summary(&read(&text)), summary(&read(CLEAN)), "{text}");
    }
}

#[test]
fn a_case_may_be_named_total_or_start_with_a_hash() {
    assert_eq!(read("name,m,n,k\na,1,1,1\n#2,1,1,1\ntotal,5,5,5\n").cases.len(), 3);
}

#[test]
fn every_bad_row_is_reported_with_line_column_and_cause() {
    let text = "title\r\n\r\nname,m,n,k,dtype,batch_a,batch_b,base_m\r\n\
                \"two\r\nlines\",1,1,1\r\n\r\n\
                a,-1,,1.5\r\nb,1,1,1,fp8\r\nb,1,1,1,,2,3\r\nc,1,1,1,,,,big\r\nd,4,096,1,1,,,,1\r\n";
    assert_eq!(
        refusal(text),
        "the catalog has 8 faults:\n\
         in.csv:7: column `m`: `-1` is negative\n\
         in.csv:7: column `n`: a value is required\n\
         in.csv:7: column `k`: `1.5` is not a whole number\n\
         in.csv:8: column `dtype`: `fp8`: say which: fp8_e4m3 or fp8_e5m2\n\
         in.csv:9: column `batch_b`: batch_a 2 and batch_b 3 do not broadcast: each axis must match or be 1\n\
         in.csv:9: column `name`: `b` is already used at in.csv:8\n\
         in.csv:10: column `base_m`: base_m must be a whole number from 1 to 16384, not `big`\n\
         in.csv:11: the row has 9 cells and the header 8; put quotes around a value that holds the separator"
    );
}

#[test]
fn a_file_that_is_no_catalog_is_refused_with_the_cause() {
    for (text, cause) in [
        (&b""[..], "in.csv is empty"),
        (b"m,n,k\n", "in.csv has no cases"),
        (b"x\nname;m;n\na;1;2\n", "in.csv:2: the header has no column `k`"),
        (b"1,2,3\n", "found no header row"),
        (b"m,n,k,name\n1,1,1,\xd7\xa2\xd2\n", "in.csv:2: this is not UTF-8"),
        (b"m,n,k,name\n1,1,1,\"a\n2,2,2,b\n", "in.csv:2: a quote opens here and never closes"),
        (b"m,n,k,M\n1,1,1,2\n", "column `m`: is given twice, as `1` and `2`"),
        (b"[[case]]\nm = 1\nn = \nk = 1\n", "in.csv:3: "),
        (b"[[case]]\nm = 1\nn = 1\nk = -4\n", "in.csv:4: column `k`: `-4` is negative"),
        (b"[[cases]]\nm = 1\n", "in.csv:1: `cases` is outside any [[case]] table"),
        (b"block_id,sub_block_id\n0,cube0\n", "has no shapes"),
        (b"Name,Type,Duration(us)\nx,N/A,1\n", "capture it again at level 1"),
    ] {
        assert!(refusal(text).contains(cause), "{cause}: {}", refusal(text));
    }
}

#[test]
fn an_unknown_column_gets_one_warning_with_the_nearest_name() {
    let warnings = read("m,n,k,tarns_b\n1,1,1,1\n2,2,2,1\n").warnings;
    let expected =
        "in.csv:1: ignoring unknown column `tarns_b`; the nearest known one is `trans_b`";
    assert_eq!(warnings, [expected]);
}

#[test]
fn a_case_that_was_not_measured_may_say_so() {
    let catalog = read("m,n,k,measured_us\n1,1,1,n/a\n1,1,1,#N/A\n1,1,1,2.5\n");
    let times: Vec<_> = catalog.cases.iter().map(|case| case.measured_us).collect();
    assert_eq!(times, [None, None, Some(2.5)]);
}

#[test]
fn made_up_names_never_collide() {
    let catalog = read("name,m,n,k\n,1,2,3\n,1,2,3\nm1_n2_k3_fp16_2,9,9,9\n");
    let names: Vec<_> = catalog.cases.iter().map(|case| case.name.as_str()).collect();
    assert_eq!(names, ["m1_n2_k3_fp16", "m1_n2_k3_fp16_3", "m1_n2_k3_fp16_2"]);
}

#[test]
fn a_pin_on_the_command_line_outranks_a_rows_own() {
    let reader = Reader { pins: vec!["grid_k=1".into()], ..Reader::default() };
    let catalog = read_with(&reader, "in.csv", "m,n,k,grid_k,base_m\n1,1,1,4,128.0\n").unwrap();
    assert_eq!(catalog.cases[0].pins.to_string(), "base_m=128, grid_k=1");
}

#[test]
fn a_pinned_catalog_reads_back_to_the_same_cases_and_plans() {
    let text = "name,batch,m,n,k,bias\n=1+1,1,2048,4096,512,1\n\"a,\"\"b\",128,64,64,512,0\n\
                deep,1,16,256,65536,0\nempty,1,0,4,4,0\nouter,3,64,64,1,1\n";
    let first = plan_all(read(text).cases, &Target::default()).unwrap();
    let again = read(pinned_csv(&first));
    assert_eq!(again.warnings, [""; 0]);
    assert_eq!(summary(&again), summary(&read(text)));
    assert_eq!(pinned_csv(&plan_all(again.cases, &Target::default()).unwrap()), pinned_csv(&first));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mangled_text_never_panics(which in 0..3usize, at in any::<prop::sample::Index>(), cut in 0..6usize, junk in "[\",;\n\r\t0-9x=\\[\\]é\u{feff}-]{0,12}") {
        let nz = ["MatMul", "9", "20,100;7,3,16,16", "FLOAT;FLOAT", "ND;FRACTAL_NZ", "3,2,16,16", "FLOAT"];
        let samples = [CLEAN.to_owned(), profiles::profile(&[nz]), "[[case]]\nm = 1\nn = 2\nk = 3\nb = [2]\n".into()];
        let mut bytes = samples[which].clone().into_bytes();
        let start = at.index(bytes.len());
        bytes.splice(start..(start + cut).min(bytes.len()), junk.bytes());
        if let Ok(catalog) = read_with(&Reader::default(), "in", bytes) {
            prop_assert!(catalog.cases.iter().all(|case| case.problem.validate().is_ok()));
        }
    }
}

#[test]
fn a_row_that_is_commented_out_is_skipped_or_warned_of() {
    assert_eq!(read("m,n,k\n#16,16,16\n8,8,8\n").cases.len(), 1);
    let named = read("name,m,n,k\n# old,16,16,16\n");
    assert_eq!(named.cases[0].name, "# old");
    assert!(named.warnings[0].starts_with("in.csv:2: this row starts with `#`"));
}

#[test]
fn a_pasted_space_in_toml_is_named() {
    let error = read_with(&Reader::default(), "in.toml", "[[case]]\nm\u{a0}= 1\n").unwrap_err();
    assert_eq!(error.to_string(), "in.toml:2: TOML takes only plain spaces");
}

#[test]
fn many_bad_rows_give_the_first_of_each_kind_and_counts() {
    let rows =
        (0..5000).map(|row| if row % 5 == 0 { "1,1,-1\n".into() } else { format!("x{row},1,1\n") });
    assert_eq!(
        refusal(format!("m,n,k\n{}", String::from_iter(rows))),
        "the catalog has 5000 faults:\n\
         in.csv:2: column `k`: `-1` is negative (and 999 more like it)\n\
         in.csv:3: column `m`: `x1` is not a whole number (and 3999 more like it)"
    );
    let warnings = read(format!(
        "name,m,n,k\n{}",
        String::from_iter((0..99).map(|row| format!("#{row},1,1,1\n")))
    ))
    .warnings;
    assert!(warnings.len() == 1 && warnings[0].ends_with("(and 98 more like it)"), "{warnings:?}");
}
