//! `verify FILE --launch`: files as people have them, and kernels that cannot be recorded.

use std::fs;

use crate::support::{Run, Scratch, tree};

const SHAPE: &str = "--shape m=64,n=64,k=128,out_dtype=fp32,trans_b=1";

/// A kernel that runs `body`, from line 6 on, and then multiplies.
fn kernel(body: &str) -> String {
    format!(
        "#include \"tile.h\"\n\n__global__ __cube__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR c)\n\
         {{\n    Tile<> tile(a, b, c);\n{body}\n    tile.Finish();\n}}\n"
    )
}

fn with_file(text: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tile.h", include_str!("../kernels/tile.h"));
    scratch.write("k.asc", text);
    scratch
}

fn line(flags: &str) -> String {
    format!("verify k.asc --launch 'kernel<<<1>>>(a, b, c)' {SHAPE} {flags}")
}

#[test]
fn a_sample_passes_with_its_host_code_and_its_debugging() {
    let body = r#"
        ascendc_assert(tile.k % DEPTH == 0, "k is %u", tile.k);
        AscendC::printf("%f", tile.gmA.GetValue(0));"#;
    let host = r#"
        #include "acl/acl.h"
        #include "sizes.h"
        static void Start(aclrtStream stream, uint8_t* device)
        {
            aclrtMalloc(reinterpret_cast<void**>(&device), BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
            kernel<<<1, nullptr, stream>>>(device, device, device);
        }
        int32_t main() { aclrtCallThatIsNotDeclared(); Start(nullptr, nullptr); }"#;
    let saved_on_windows = format!("\u{feff}{}{host}", kernel(body)).replace('\n', "\r\n");
    let scratch = with_file(saved_on_windows);
    scratch.write("my headers/sizes.h", "constexpr int BYTES = 1;");
    let verify = |depth| {
        scratch.run(&format!(
            "verify k.asc --launch 'kernel<<<1, 0, stream>>>(a, b, c);' {SHAPE} -I 'my headers' -D DEPTH={depth}"
        ))
    };
    verify(64).exits(0).says("1 passed");
    verify(48).exits(1).says("the assertion `tile.k % DEPTH == 0` fails").says("k.asc:7");
}

#[test]
fn code_chosen_by_a_macro_is_built_for_each_kind_of_core() {
    // The two kinds define one inline function differently, as two builds allow.
    let text = "#include \"tile.h\"
        #ifdef __DAV_CUBE__
        INLINE void Work(GM_ADDR a, GM_ADDR b, GM_ADDR, GM_ADDR sums) {
            Tile<>(a, b, sums).Finish();
            CrossCoreSetFlag<2, PIPE_FIX>(0);
        }
        #endif
        #ifdef __DAV_VEC__
        INLINE void Work(GM_ADDR, GM_ADDR, GM_ADDR c, GM_ADDR sums) {
            CrossCoreWaitFlag(0);
            Relay().MoveHalf(sums, c);
        }
        #endif
        __global__ __mix__(1, 2) void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR sums) { Work(a, b, c, sums); }";
    let verify = format!("verify k.asc --launch 'kernel<<<1>>>(a, b, c, workspace)' {SHAPE}");
    with_file(text).run(&verify).exits(0);
    // Without a qualifier, the two builds together show which cores it needs.
    let scratch = with_file(text.replace("__mix__(1, 2)", "").replace("CrossCore", "// "));
    scratch.run(&verify).exits(1).says("error[race]").says("k.asc:4").says("k.asc:11");
}

#[test]
fn tensors_in_column_blocks_are_judged_as_their_matrices() {
    let scratch = with_file(
        "#include \"tile.h\"
        __global__ __cube__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR c)
        {
            Tile<> tile(a, b, c, 64, 64, 128, 128);
            tile.FetchA(0);
            DataCopy(tile.l1B, tile.gmB, 64 * 128);
            Order<HardEvent::MTE2_MTE1>();
            tile.LoadA();
            tile.LoadB();
            Order<HardEvent::MTE1_M>();
            tile.Multiply(0);
            Order<HardEvent::M_FIX>();
            FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(64, 64, 64, 64);
            params.params = {1, 0, 0, 1};
            Fixpipe<float, float, CFG_COLUMN_MAJOR>(tile.gmC, tile.l0C, params);
        }",
    );
    scratch.run(&line("--column-blocks b=16,c=1 --schedule k.schedule")).exits(0);
    scratch.run("verify k.schedule --no-cache").exits(0);
    scratch.run(&line("--column-blocks b=16")).exits(1).says("error[mismatch]: C[0, 0, 1]");
    scratch.run(&line("--column-blocks b=48")).exits(2).says("`b` has 128 columns");
    scratch.run(&line("--column-blocks b=0")).exits(2).says("as in `c=1`");
}

#[test]
fn a_launch_can_offset_a_buffer_in_bytes() {
    let launch = line("--timing-only").replace("b, c)", "b, workspace + 512)");
    with_file(kernel("")).run(&format!("{launch} --workspace 16384")).exits(1).says("512..16896");
}

/// Reads its tiling in the way that the environment names.
const TILING_IN_GM: &str = r#"#include "tile.h"
#include <stdlib.h>
struct Sizes { uint32_t m, n; };
struct Depths { uint8_t step; uint32_t k; };
inline Sizes SizesOf(uint32_t m, uint32_t n) { return {m, n}; }
__global__ __cube__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR sizes, GM_ADDR depths)
{
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA(tiling, sizes);
    const uint32_t k = Global<uint32_t>(depths).GetValue(1), way = atoi(getenv("WAY"));
    Tile<> tile(a, b, c, tiling.m, tiling.n, k, reinterpret_cast<__gm__ Depths*>(depths)->step);
    if (way == 1) tile.k = reinterpret_cast<__gm__ uint32_t*>(sizes)[2];
    if (way == 2) *sizes = 0;
    if (way == 3) DataCopy(tile.l1A, Global<half>(sizes), 16);
    if (GetBlockIdx() == 99) tile.Finish();
}"#;

#[test]
fn a_tiling_passed_through_gm_steers_the_kernel_and_is_read_only() {
    let scratch = with_file(TILING_IN_GM);
    let verify = |k: &str, way: &str| {
        let launch = format!(
            "auto sizes = in_gm(SizesOf(m, n)); kernel<<<100>>>(a, b, c, sizes, in_gm(Depths{{64, {k}}}))"
        );
        let mut command = scratch.command(&format!("verify k.asc --launch '{launch}' {SHAPE}"));
        Run::from(command.env("WAY", way).output().unwrap())
    };
    verify("k", "0").exits(0).says("1 passed");
    verify("k / 2", "0").exits(1).says("error[mismatch]");
    verify("k", "1").exits(1).says("or reads outside it").says("k.asc:12");
    verify("k", "2").exits(1).says("writes the struct of `in_gm`").says("k.asc:13");
    verify("k", "3").exits(3).says("a copy from or to the struct").says("k.asc:14");
}

#[test]
fn a_mistake_shows_the_compilers_error_and_an_unmodelled_part_its_name() {
    for (body, cause) in [
        ("tile.Fnish();", "Fnish"),
        ("Sqrt(tile.l0C, tile.l0C, 8);", "`Sqrt` is not modelled"),
        ("#include \"tensor_api/tensor.h\"", "the header `tensor_api/tensor.h` is not modelled"),
        ("if (tile.gmC.GetValue(0) > 0) return;", "`GlobalTensor::GetValue`"),
    ] {
        with_file(kernel(body)).run(&line("")).exits(3).says(cause).says("k.asc:6").says(body);
    }
}

/// One build that misbehaves in the way that the environment names.
const MISBEHAVIOUR: &str = r#"
    volatile int way = atoi(getenv("WAY")), zero = 0;
    if (way == 0) *reinterpret_cast<volatile int*>(zero) = 1;
    if (way == 1) zero = 1 / zero;
    if (way == 2) kernel(a, b, c);
    if (way == 3) exit(0);
    if (way == 4) zero = *a;
    while (way == 5) {}
    while (way == 6) PipeBarrier<PIPE_M>();
    while (way == 7) a = new uint8_t[1 << 24];"#;

#[test]
fn a_runaway_kernel_is_stopped_at_its_line_and_leaves_nothing() {
    let scratch = with_file(kernel(MISBEHAVIOUR));
    scratch.edit("k.asc", "\n\n", "\n#include <stdlib.h>\n");
    fs::create_dir(scratch.path("tmp")).unwrap();
    let limits = "--max-record-seconds 1 --max-instructions 100000 --max-record-bytes 256MiB";
    let endings = [
        (1, "access through a null or invalid pointer", Some(8)),
        (1, "division by zero", Some(9)),
        (1, "the stack overflows", Some(10)),
        (1, "the program ended before the recording did", None),
        (3, "scalar access to tensor data", Some(12)),
        (3, "more than 1 s; --max-record-seconds", Some(13)),
        (3, "more than 100000 instructions; --max-instructions", Some(14)),
        (3, "more than 256 MiB of memory; --max-record-bytes", None),
    ];
    for (way, (status, cause, blamed)) in endings.into_iter().enumerate() {
        // The recursion issues instructions, and would reach their limit first.
        let mut command = scratch.command(&line(if way == 2 { "" } else { limits }));
        command.env("WAY", way.to_string()).env("TMPDIR", scratch.path("tmp"));
        let run = Run::from(command.output().unwrap()).exits(status).says(cause);
        if let Some(line) = blamed {
            run.says(&format!("k.asc:{line}"));
        }
    }
    assert_eq!(tree(&scratch.path("")).into_keys().collect::<Vec<_>>(), ["k.asc", "tile.h"]);
    assert_eq!(processes_in(&scratch), 0);
}

#[test]
fn a_recording_dies_with_the_command() {
    let scratch = with_file(kernel("    sleep(600);"));
    scratch.edit("k.asc", "\n\n", "\n#include <stdio.h>\n#include <unistd.h>\n");
    scratch.edit("k.asc", "sleep", "fclose(fopen(\"started\", \"w\")); sleep");
    let mut command = scratch.command(&line("")).spawn().unwrap();
    let wait_until = |is_done: &dyn Fn() -> bool| {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
        assert!((0..15_000).inspect(|_| pause()).any(|_| is_done()));
    };
    wait_until(&|| scratch.path("started").exists());
    assert_eq!(processes_in(&scratch), 2);
    command.kill().unwrap();
    command.wait().unwrap();
    wait_until(&|| processes_in(&scratch) == 0);
}

/// How many processes have this folder as their working directory.
fn processes_in(scratch: &Scratch) -> usize {
    let folder = scratch.path("").canonicalize().unwrap();
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries.filter(|it| it.path().join("cwd").read_link().is_ok_and(|cwd| cwd == folder)).count()
}

#[test]
fn bad_usage_names_its_cause() {
    let scratch = with_file(kernel(""));
    scratch.write("wide.asc", kernel("").bytes().flat_map(|byte| [byte, 0]).collect::<Vec<_>>());
    for (line, cause) in [
        (line("").replace("<<<1>>>", ""), "is not a launch"),
        (line("").replace("k.asc", "wide.asc"), "save it as UTF-8"),
        (line("-I absent"), "absent: not a folder"),
        (line("-D =1"), "is not a definition"),
    ] {
        scratch.run(&line).exits(2).says(cause);
    }
    scratch.run(&line("").replace("<<<1", "<<<0")).exits(1).says("the launch has 0 blocks");
    scratch.run(&line("").replace("kernel<", "kernal<")).exits(3).says("--launch:1").says("kernal");
    let no_compiler = scratch.command(&line("")).env("CXX", "/no/compiler").output().unwrap();
    Run::from(no_compiler).exits(3).says("install g++");
}
