//! `verify --builtins`, on kernels and a small library of our own. `.ci/run` asks for these by name.

use std::fs;
use std::process::Command;

use cubesmith_verify::record::{Build, BundleProgram, Program, RecordLimits};
use cubesmith_verify::{Chip, Options, Schedule, judge};
use regex::Regex;

use crate::driver::{self, Case};
use crate::support::{Run, Scratch, repository};

const KERNELS: &str = include_str!("../builtins/kernels.h");
const ON_BUILTINS: &str = include_str!("../builtins/on_builtins.h");
const SHAPE: &str = "m=64,n=64,k=64,out_dtype=fp32,trans_b=true";

/// Each kernel of `kernels.h` as it stands and with each of its faults, and the finding that must lead.
fn cases() -> (Vec<Case>, Vec<Option<&'static str>>) {
    let (mut launch, mut shape, mut cases) = ("", None, Vec::new());
    for (number, line) in (1..).zip(KERNELS.lines()) {
        if let Some(text) = line.strip_prefix("// launch: ") {
            (launch, shape) = (text, None);
        }
        shape = line.strip_prefix("// shape: ").or(shape);
        let has_fault = line.starts_with(' ') && line.contains("OR(");
        if has_fault || line.contains("__global__") {
            let case = Case {
                problem: driver::problem([SHAPE].into_iter().chain(shape)),
                launch: format!("faultyLine = {number}; {launch}"),
                workspace_bytes: 1 << 16,
            };
            cases.push((case, has_fault.then(|| line.split_once("// ").expect(line).1)));
        }
    }
    cases.into_iter().unzip()
}

/// Built-ins cannot tell where an event id came from, and the two routes' calls are on other lines.
fn instructions(schedule: &Schedule) -> Vec<String> {
    let mut listing = Vec::new();
    schedule.write_listing(&mut listing).unwrap();
    let listing = String::from_utf8(listing).unwrap().replace(" pooled=true", "");
    let lines = listing.lines().filter(|line| !line.contains(r#""code":"scope""#));
    lines.map(|line| line.split(" @ ").next().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs clang++"]
fn each_kernel_right_or_faulty_has_the_schedule_of_its_twin_and_the_marked_finding() {
    let (cases, marks) = cases();
    let [direct, twin] = [("on_builtins.h", true), ("on_ascendc.h", false)].map(|(steps, flag)| {
        let scratch = Scratch::new();
        let kernels = format!("#include \"{steps}\"\n#include \"kernels.h\"");
        driver::write_bundle(&scratch, &kernels, &cases);
        let folders = vec!["real/include".into(), repository("tests/builtins")];
        let mut bundle = BundleProgram::new(scratch.path(""), vec!["driver.asc".into()], folders);
        bundle.builtins = flag;
        Build::new(&Program::Bundle(bundle)).unwrap_or_else(|error| panic!("{error}"))
    });
    let chip = Chip::built_in("950pr").unwrap();
    let mut complaints = String::new();
    for ((index, Case { problem, launch, .. }), mark) in (0..).zip(&cases).zip(marks) {
        let [direct, twin] = [&direct, &twin].map(|build| {
            let schedule = build.record(problem, Some(index), &RecordLimits::default());
            schedule.unwrap_or_else(|error| panic!("{launch}: {error}"))
        });
        let mut pairs = instructions(&direct).into_iter().zip(instructions(&twin));
        // A listing ends with `end`, so neither is the beginning of the other.
        if let Some((direct, twin)) = pairs.find(|(direct, twin)| direct != twin) {
            complaints += &format!("\n{launch} issues\n  {direct}\nand its twin\n  {twin}");
        }
        let findings = judge(&direct, &chip, &Options::default()).unwrap().findings;
        let first = findings.first();
        if first.map(|finding| finding.code.to_string()).as_deref() != mark {
            let found = first.map(|finding| format!("{}: {}", finding.code, finding.message));
            complaints += &format!("\n{launch} should get {mark:?}, not {found:?}");
        }
    }
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn each_modelled_builtin_is_called_by_a_step_and_named_in_the_docs() {
    let declared = Regex::new(r"(?m)^(?:void |int64_t |CUBESMITH_LOAD\()(\w+)").unwrap();
    let docs = include_str!("../../docs/builtins.md");
    let mut count = 0;
    for header in ["copy.h", "cube.h", "registers.h", "sync.h"] {
        let text = fs::read_to_string(repository("verify/include/device").join(header)).unwrap();
        for name in declared.captures_iter(&text).map(|found| found[1].to_owned()) {
            let word = Regex::new(&format!(r"\b{name}\b")).unwrap();
            assert!(word.is_match(ON_BUILTINS), "no step calls {name}");
            assert!(word.is_match(docs), "docs/builtins.md lacks {name}");
            count += 1;
        }
    }
    assert!(count > 50, "only {count} declarations were recognised");
}

/// A kernel that runs `body`, on line 6, and then multiplies. Its steps are a library in `kit`.
fn with_kernel(body: &str) -> Scratch {
    let scratch = Scratch::new();
    for header in ["steps.h", "on_builtins.h", "kernels.h"] {
        let text = fs::read(repository("tests/builtins").join(header)).unwrap();
        scratch.write(&format!("kit/{header}"), text);
    }
    let kernel = format!(
        "#include \"on_builtins.h\"\n#include \"kernels.h\"\n\
         __global__ __cube__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR c)\n{{\n    Entry entry;\n    {body}\n    \
         Compute<half>(a, b);\n    StoreNd<float>(c, ROWS);\n}}\n"
    );
    scratch.write("k.asc", kernel);
    scratch
}

fn verify(scratch: &Scratch, flags: &str) -> Run {
    let launch = "--launch 'kernel<<<1>>>(a, b, c)'";
    scratch.run(&format!("verify k.asc --builtins {launch} --shape {SHAPE} {flags}"))
}

#[test]
#[ignore = "needs clang++"]
fn a_finding_in_a_library_leads_with_the_users_line() {
    let scratch = with_kernel("FetchNd<half>(L1_END - 32, a, SQUARE);");
    let cases = verify(&scratch, "-I kit --format json").exits(1).cases();
    let stack = &cases[0]["findings"][0]["labels"][0]["stack"];
    assert_eq!(stack[0], serde_json::json!({"file": "k.asc", "line": 6}));
    assert_eq!(stack[1]["file"], "--launch");
    assert_eq!(stack[2]["file"], "kit/on_builtins.h");
    assert_eq!(stack[2]["is_called"], true);
    verify(&scratch, "-I kit").says("--> k.asc:6").says("issued in: kit/on_builtins.h");
    verify(&scratch, "").exits(3).says("--builtins brings no library");
}

#[test]
#[ignore = "needs clang++"]
fn what_is_not_modelled_is_unsupported_by_name_and_line() {
    let scratch = with_kernel(
        "if (m == 1) dcci(a, SINGLE_CACHE_LINE); \
         if (m == 2) { __VEC_SCOPE__ { vadd(x, y, z); } } \
         if (m == 3) asm volatile(\"NOP\"); \
         if (m == 4) *L1<int>(64) = 1; \
         if (m == 5) set_loop_size_outtol1(2), copy_gm_to_cbuf_align_v2(L1<half>(0), a, 0, 1, 32, 0, 0, 0, 0, 32, 32); \
         if (m == 6) Drain<PIPE_ALL>(), wait_intra_block(PIPE_S, 12);",
    );
    // The tests of `m` are then made at run time, in one build.
    scratch.edit("k.asc", "Entry entry;", "Entry entry; const int m = *(__gm__ int64_t*)list;");
    scratch.edit("k.asc", "GM_ADDR c)", "GM_ADDR c, GM_ADDR list)");
    for (m, what) in (1..).zip([
        "the built-in `dcci`",
        "the vector-register code of `kernel`",
        "inline assembly",
        "scalar access to a memory on chip",
        "a copy that the loop registers repeat",
        "a part of the sequence of flags that `SyncAll` is made of",
    ]) {
        let launch = "--launch 'kernel<<<1>>>(a, b, c, group_list)'";
        let shape = format!("--shape m={m},n=64,k=64,groups=1");
        let run = scratch.run(&format!("verify k.asc --builtins -I kit {launch} {shape}"));
        run.exits(3).says(what).says(if m < 6 { "--> k.asc:6" } else { "--> k.asc:9" });
    }
}

#[test]
#[ignore = "needs clang++"]
fn a_name_that_a_library_expects_is_unsupported_and_one_of_the_users_a_mistake() {
    let scratch = with_kernel("newer_builtin();");
    verify(&scratch, "-I kit")
        .exits(3)
        .says("does not compile")
        .says("undeclared identifier 'newer_builtin'");
    let library =
        scratch.read("kit/kernels.h") + "template <class T> void Newer() { newer_builtin(); }";
    scratch.write("kit/kernels.h", library);
    scratch.edit("k.asc", "newer_builtin();", "Newer<int>();");
    verify(&scratch, "-I kit").exits(3).says("`newer_builtin`, which the library expects");
    scratch.edit("k.asc", "Newer<int>();", "");
    verify(&scratch, "-I kit").exits(0);
}

#[test]
#[ignore = "needs clang++"]
fn arrays_are_placed_and_the_scalar_builtins_compute() {
    let scratch = with_kernel(
        "__cbuf__ half first[17]; __cbuf__ half second[SIDE][SIDE]; \
         extern __cbuf__ half rest[]; if ((uint64_t)&rest[0] != 64 + sizeof second) trap(); \
         constexpr static uint8_t two[] = {1, 2}; static_assert(convert_from_bytes<uint16_t>(two) == 0x201); \
         set_mte2_nz_para(OneMatrix(SIDE)); \
         copy_gm_to_cbuf_multi_nd2nz(second[1], Gm<half>(a), 0, 128, 0, 1, SIDE, 0, false); Drain<PIPE_MTE2>(); \
         if (sff0(0b1011) != 2 || sff1(0b1000) != 3 || sff1(0) != -1 || bcnt1(0b1011) != 3 || bcnt0(1) != 63 || \
             clz(2) != 62 || ((fp8_e5m2_t)uint8_t{60}).bits != 60 || get_repeat_ceiling(7, 3) != 3 || Twice(block_num) != 2) trap();",
    );
    scratch.edit(
        "k.asc",
        "__global__",
        "inline [host, aicore] int Twice(int x) { return 2 * x; } __global__",
    );
    verify(&scratch, "-I kit --deny-warnings --schedule k.schedule")
        .exits(0)
        .says("arrays on chip");
    assert!(scratch.read("k.schedule").contains("Nd2Nz dst=L1[192]:f16"));
    scratch.run("verify k.schedule").exits(0).says("arrays on chip");
    scratch.edit("k.asc", "clz(2) != 62", "clz(2) == 62");
    verify(&scratch, "-I kit").exits(1).says("the kernel traps");
}

#[test]
#[ignore = "needs clang++"]
fn a_library_keeps_its_own_names_and_its_choice_of_overload() {
    let scratch = with_kernel("if (GetTPipePtr() != a || AscendC::Pick(1) != 'c') trap();");
    // The recorder holds the stand-in's functions, two of which have these names.
    let library = "
        inline GM_ADDR first;
        INLINE GM_ADDR GetTPipePtr() { return first; }
        namespace AscendC {
        __host_aicore__ inline char Pick(int64_t) { return 'b'; }
        __aicore__ inline char Pick(uint64_t) { return 'c'; }
        INLINE void SetHF32Mode(bool) {}
        }
        #include <assert.h>
        namespace __asc_aicore { INLINE void __assert_fail(const char*, const char*, unsigned, const char*) {} }";
    scratch.write("kit/kernels.h", scratch.read("kit/kernels.h") + library);
    scratch.edit("k.asc", "Entry entry;", "Entry entry; first = a; AscendC::SetHF32Mode(true);");
    verify(&scratch, "-I kit --deny-warnings").exits(0);
    scratch.edit("k.asc", "first = a;", "assert(a == b);");
    verify(&scratch, "-I kit").exits(1).says("the assertion `a == b` fails");
}

#[test]
#[ignore = "needs clang++"]
fn a_variable_that_was_never_set_does_not_pass_as_zero() {
    let scratch = with_kernel("int id; Set<PIPE_M, PIPE_FIX>(id), Wait<PIPE_M, PIPE_FIX>(id);");
    verify(&scratch, "-I kit").exits(1).says("event id -1431655766").says("--> k.asc:6");
}

#[test]
#[ignore = "needs clang++"]
fn an_l2_mode_that_the_chip_lacks_is_a_bad_operand() {
    let copy = |mode| {
        format!(
            "copy_gm_to_cbuf_align_v2(L1<half>(1 << 18), (half*)a, 0, 1, 32, 0, 0, 0, {mode}, 32, 32);"
        )
    };
    let scratch = with_kernel(&[2, 6].map(copy).join(" Drain<PIPE_MTE2>(); "));
    verify(&scratch, "-I kit").exits(0);
    for mode in [3, 7] {
        verify(&with_kernel(&copy(mode)), "-I kit")
            .exits(1)
            .says(&format!("L2 mode {mode} is none of"));
    }
    let storing = with_kernel("");
    storing.edit(
        "kit/on_builtins.h",
        "it.m, 0, MODES(it, true, false)",
        "it.m, 5, MODES(it, true, false)",
    );
    verify(&storing, "-I kit").exits(1).says("L2 mode 5 is none of");
}

#[test]
#[ignore = "needs clang++"]
fn saving_and_restoring_ctrl_keeps_the_atomic_mode_and_is_no_start_up() {
    let prints = "const auto saved = get_ctrl(); set_atomic_none(); set_ctrl(saved);";
    let scratch = with_kernel(&format!("AddAs(float{{}}); {prints}"));
    scratch.edit("k.asc", "StoreNd<float>(c, ROWS);", "StoreNd<float>(c, ROWS), StopAdding();");
    let adding = format!("--launch 'kernel<<<1>>>(a, b, c)' --shape {SHAPE},accumulate=1");
    scratch.run(&format!("verify k.asc --builtins -I kit {adding}")).exits(0);
    let scratch = with_kernel(prints);
    scratch.edit("k.asc", "Entry entry;", "");
    verify(&scratch, "-I kit --schedule k.schedule");
    assert!(!scratch.read("k.schedule").contains("InitSocState"));
}

#[test]
#[ignore = "needs clang++"]
fn a_mutex_is_recorded_in_its_mode_and_explain_takes_the_flag() {
    let scratch = with_kernel("get_buf(PIPE_M, 2, true), rls_buf(PIPE_M, 2, true);");
    verify(&scratch, "-I kit --schedule k.schedule").exits(0);
    assert!(scratch.read("k.schedule").contains("Unlock pipe=M id=2 non_blocking=true"));
    let kernel = format!("--launch 'kernel<<<1>>>(a, b, c)' --shape {SHAPE}");
    scratch.run(&format!("explain k.asc --builtins -I kit {kernel}")).exits(0);
    scratch.run(&format!("explain k.asc -I kit {kernel}")).says("does not compile");
    scratch.run("report . --builtins").exits(2).says("--launch");
}

#[test]
#[ignore = "needs clang++"]
fn a_bundle_is_judged_on_the_users_headers() {
    let scratch = with_kernel("");
    let kernels = "#include \"on_builtins.h\"\n#include \"kernels.h\"";
    driver::write_bundle(&scratch, kernels, &cases().0[..1]);
    // A real library has an `acl.h` of its own, and defines a variable in every kernel file.
    scratch.write("kit/acl/acl.h", "static const int ACL_SUCCESS = 0;");
    scratch.edit("kit/steps.h", "#define INLINE", "int tilingKey;\n#define INLINE");
    scratch.write("second.asc", "#include \"steps.h\"");
    scratch.edit("manifest.json", "\"driver.asc\"", "\"driver.asc\", \"second.asc\"");
    scratch.run("verify . --builtins -I kit").exits(0).says("compiler's built-ins");
    scratch.edit("kit/on_builtins.h", "it.m, it.k, it.n,", "it.m, it.k - 16, it.n,");
    scratch.run("verify . --builtins -I kit").exits(1).says("error[mismatch]");
    scratch.run("verify . -I kit").exits(2).says("--builtins");
}

#[test]
#[ignore = "needs clang++"]
fn the_prelude_and_its_recorder_have_no_warnings() {
    let mut clang = Command::new("clang++");
    clang.args(["-std=gnu++17", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-xc++", "-I"]);
    let sources = ["include/device/prelude.h", "src/record/runtime/builtins/runtime.cpp"];
    let include =
        |source| format!("#include \"{}\"\n", repository("verify").join(source).display());
    let scratch = Scratch::new();
    clang.arg(repository("verify/include"));
    for (index, source) in sources.into_iter().enumerate() {
        scratch.write(&format!("{index}.cpp"), include(source));
        clang.arg(scratch.path(&format!("{index}.cpp")));
    }
    Run::from(clang.output().unwrap()).exits(0);
}
