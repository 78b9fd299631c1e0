//! Tensors on their way in and out of `verify`: `--data`, `--dump`, routings and listings.

use std::fs;

use crate::support::Scratch;

/// Groups along M, one after another on one core.
const GROUPED: &str = r#"#include "groups.h"
__global__ __cube__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR list, uint32_t groups)
{
    for (uint32_t group = 0, top = 0; group < groups; ++group) {
        const uint32_t rows = RowsOf(Global<int64_t>(list).GetValue(group), 64 - top);
        if (rows > SKIPPED) GroupTile(a, b, c, group, top, rows).Finish();
        top += rows;
    }
}
"#;
const VERIFY: &str = "verify k.asc --launch 'kernel<<<1>>>(a, b, c, group_list, groups)' --shape \
                      'name=g,m=64,n=64,k=128,out_dtype=fp32,trans_b=1,groups=3,group_rows=\"20 0 30\"'";

fn with_grouped_kernel() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tile.h", include_str!("../kernels/tile.h"));
    scratch.write("groups.h", include_str!("../kernels/groups.h"));
    scratch.write("k.asc", GROUPED);
    scratch
}

fn floats(scratch: &Scratch, name: &str) -> Vec<f32> {
    let bytes = fs::read(scratch.path(name)).unwrap();
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

fn npy(descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let length = (header.len() as u16).to_le_bytes();
    [&b"\x93NUMPY\x01\x00"[..], &length, header.as_bytes(), data].concat()
}

#[test]
fn a_hostile_routing_that_fails_is_named() {
    let scratch = with_grouped_kernel();
    scratch.run(&format!("{VERIFY} -D SKIPPED=1 --own-routing")).exits(0);
    let run = scratch.run(&format!("{VERIFY} -D SKIPPED=1")).exits(1);
    run.says("with single rows: 192 of the 4096 elements").says("group_rows=\"1 1 1\"");
}

#[test]
fn a_listing_keeps_the_routing_that_it_was_recorded_with() {
    let scratch = with_grouped_kernel();
    scratch.run(&format!("{VERIFY} -D SKIPPED=0 --schedule g.schedule")).exits(0);
    assert!(scratch.read("g.schedule").starts_with("cubesmith-schedule 2\n"));
    let replayed = scratch.run("verify g.schedule --format json").exits(0).cases();
    assert_eq!(replayed[0]["group_rows"], serde_json::json!([20, 0, 30]));
    scratch.edit("g.schedule", "control group_list 20 0 30", "control group_list 20 0 29");
    scratch
        .run("verify g.schedule")
        .exits(1)
        .says("writes C[0, 49, 0], which lies past the last group");
    scratch.edit("g.schedule", "20 0 29", "20 0");
    scratch
        .run("verify g.schedule")
        .exits(2)
        .says("g.schedule:4: the control `group_list` needs 3 values");
}

#[test]
fn a_dump_is_data_for_another_run() {
    let scratch = with_grouped_kernel();
    let verify = format!("{VERIFY} -D SKIPPED=0");
    scratch.run(&format!("{verify} --inputs random --dump d")).exits(0);
    let (before, after) = (floats(&scratch, "d/g/c_before.bin"), floats(&scratch, "d/g/c.bin"));
    assert_eq!((before.len(), after.iter().position(|it| it.is_nan())), (4096, Some(50 * 64)));
    let with_data = || scratch.run(&format!("{verify} --data d/g"));
    scratch.run(&format!("{verify} --data d/g --dump d")).exits(2).says("would replace");

    fs::copy(scratch.path("d/g/c.npy"), scratch.path("d/g/Expected.npy")).unwrap();
    with_data()
        .exits(0)
        .says("--data ignores Expected.npy;")
        .says("with cubesmith's own reference");
    fs::rename(scratch.path("d/g/Expected.npy"), scratch.path("d/g/expected.npy")).unwrap();
    fs::remove_file(scratch.path("d/g/b.bin")).unwrap();
    assert!(!with_data().exits(0).says("comparing with expected.npy").stderr.contains("ignores"));
    let mut expected = after.clone();
    expected[64 + 5] += 0.01;
    scratch
        .write("d/g/expected.bin", Vec::from_iter(expected.iter().flat_map(|it| it.to_le_bytes())));
    with_data().exits(1).says("C[0, 1, 5] is").says("1 of 4096 elements are wrong");
    for name in ["expected.bin", "expected.npy", "a.bin", "group_list.bin"] {
        fs::remove_file(scratch.path("d/g").join(name)).unwrap();
    }

    // In Fortran order, the first two values are in the first column of rows 0 and 1.
    let mut a = vec![1f32; 64 * 128];
    (a[0], a[1]) = (f32::NAN, f32::INFINITY);
    let a = Vec::from_iter(a.iter().flat_map(|it| it.to_le_bytes()));
    scratch.write("d/g/a.npy", npy("<f4", "True", "64, 128", &a));
    let list =
        |counts: [i32; 3]| npy("<i4", "False", "3,", counts.map(i32::to_le_bytes).as_flattened());
    scratch.write("d/g/group_list.npy", list([1, 2, 0]));
    scratch.run(&format!("{verify} --data d/g --dump e")).exits(0);
    let c = floats(&scratch, "e/g/c.bin");
    assert!(c[0].is_nan() && c[64].is_infinite() && c[128].is_finite() && c[192].is_nan());

    let shorts = |value: i16| npy("<i2", "False", "64, 128", &value.to_le_bytes().repeat(64 * 128));
    scratch.write("d/g/a.npy", shorts(-3));
    with_data().exits(0);
    scratch.write("d/g/a.npy", shorts(0x3c01));
    with_data().exits(2).says("15361 is not a value of fp16; save bits as unsigned");
    scratch.write("d/g/a.npy", npy("<f4", "False", "128, 64", &a));
    with_data().exits(2).says("a.npy: its shape is [128, 64], and `a` is stored as [1, 64, 128]");
    scratch.write("d/g/a.bin", [0; 10]);
    with_data().exits(2).says("a.bin: it has 10 bytes, and `a`, of fp16, takes 16384");
    scratch.write("d/g/group_list.npy", list([1, -2, 0]));
    with_data().exits(2).says("negative count");
}

#[test]
fn an_epilogue_of_ones_own_is_compared_with_its_expected_result() {
    let scratch = Scratch::new();
    scratch.write("tile.h", include_str!("../kernels/tile.h"));
    scratch.write(
        "k.asc",
        "#include \"tile.h\"
        __global__ __cube__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t steps, bool clamps)
        {
            Tile<> tile(a, b, c);
            for (uint32_t step = 0; step < 2; ++step) {
                tile.Prepare(step);
                if (step < steps) tile.Multiply(step);
            }
            Order<HardEvent::M_FIX>();
            auto params = tile.StoreParams();
            params.reluEn = clamps;
            Fixpipe(tile.gmC, tile.l0C, params);
        }",
    );
    let verify = |arguments: &str, flags: &str| {
        scratch.run(&format!(
            "verify k.asc --launch 'kernel<<<1>>>(a, b, c, {arguments})' {flags} \
             --shape name=own,m=64,n=64,k=128,out_dtype=fp32,trans_b=1"
        ))
    };
    verify("2, false", "--dump plain").exits(0);
    verify("2, true", "--dump d").exits(1).says("error[mismatch]");
    let clamped = floats(&scratch, "plain/own/c.bin").into_iter().map(|it| it.max(0.0));
    scratch.write("d/own/expected.bin", Vec::from_iter(clamped.flat_map(f32::to_le_bytes)));
    verify("2, true", "--data d/own").exits(0);
    verify("2, false", "--data d/own").exits(1).says("error[mismatch]");
    verify("1, true", "--data d/own").exits(1).says("error[mismatch]");
}

#[test]
fn input_that_no_core_reads_fails_without_numerics() {
    let scratch = Scratch::new();
    scratch.write("tile.h", include_str!("../kernels/tile.h"));
    scratch.write("fault/k.asc", include_str!("../kernels/mismatch/offset_wraps.asc"));
    let verify = "verify fault/k.asc --launch 'kernel<<<1>>>(a, b, c)' --timing-only --shape \
                  m=64,n=64,k=128,out_dtype=fp32,trans_b=1";
    let message = "4096 elements of `a` that no core reads; the first is A[0, 0, 64]";
    scratch.run(verify).exits(1).says(message);
    let nz = format!("{verify},format_b=nz --column-blocks b=16");
    scratch.run(&nz).exits(2).says("cannot be in column blocks as well as NZ");
}

#[test]
fn a_kernel_that_rounds_its_result_another_way_fails_on_the_default_inputs() {
    let scratch = Scratch::new();
    for dtype in ["fp16", "bf16"] {
        scratch.run(&format!("generate --out out --force --shape m=32,n=32,k=1024,grid_k=2,dtype={dtype} --verify")).exits(0);
        let (file, nearest) = ("out/kernel/block_vector.h", "CAST_RINT");
        scratch.write(file, scratch.read(file).replace(nearest, "CAST_TRUNC"));
        scratch.run("verify out").exits(1).says("error[mismatch]");
    }
}
