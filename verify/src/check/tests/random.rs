//! Seeded random instructions, legal and not.

use fastrand::Rng;

use super::*;
use crate::check::Checked;
use crate::check::poison::Poison;
use crate::machine::{Domain, Issue, Machine, Space};
use crate::schedule::{Access, AccessKind, Instruction, KernelKind};

/// `{a|b}` is a choice, `#` a small count and `%` an address.
const DATA: [&str; 23] = [
    "{Nd2Nz|Dn2Nz} dst=L1[%]:T src={a|b|workspace}[#]:T nd_num=# n_value=## d_value=## src_nd_matrix_stride=## src_d_value=## dst_nz_c0_stride={48|64|#} dst_nz_n_stride={1|1|2} dst_nz_matrix_stride={16384|8192|##}",
    "DataCopy dst={L1|UB}[%]:T src={a[#]|UB[%]|L1[%]|c[#]}:T block_count=# block_len=# src_gap=# dst_gap=#",
    "DataCopy dst={c|workspace}[##]:T src=UB[%]:T block_count=# block_len=# src_gap=# dst_gap=#",
    "LoadBias dst=BT[{0|64|%}]:{f32|T} src=L1[%]:T block_count=# block_len=# src_gap=# dst_gap=#",
    "DataCopyPad dst={L1|UB}[%]:T src={a|workspace}[##]:T block_count=# block_len={4|12|64|##} src_stride={#|-4} dst_stride=# compact=? is_pad=? left_padding={0|#} right_padding={0|#} padding_bits=#",
    "DataCopyPad dst={c|workspace}[##]:T src=UB[%]:T block_count=# block_len={4|12|64|##} src_stride=# dst_stride=# compact=? left_padding={0|#} right_padding=0 padding_bits=0",
    "Fill dst=L1[%]:T repeat_times=# block_num=# dst_gap=# value_bits=#",
    "LoadData dst={L0A|L0B}[%]:T src=L1[%]:T m_start_position=# k_start_position=# m_step=# k_step=# src_stride={#|-1} dst_stride={8|#} if_transpose=? is_3d=?",
    "Mmad c=L0C[%]:f32 a=L0A[%]:T b=L0B[%]:T {|bias=BT[64]:f32} m={1|16|##} n={16|##} k=## unit_flag={0|0|2|3} cmatrix_init_val=? cmatrix_source=? disable_gemv=?",
    "Fixpipe dst={c[##]|workspace[##]|L1[%]|UB[%]}:{f32 quant_pre=NoQuant|f16 quant_pre=F322F16} src=L0C[%]:f32 layout={ND|NZ|DN} n_size={16|32|##} m_size=## src_stride=## dst_stride={64|768|##} relu_en=? unit_flag={0|0|2|3} nd_num={1|#} src_nd_stride=## dst_nd_stride={8192|##} {|src_nz_c0_stride=#} dual_dst_ctl={0|0|1|2} sub_block_id=? is_channel_split={false|false|true}",
    "Vector op={Add|Sub|Mul|Div|Max|Min|LeakyRelu|Abs|Exp} dst=UB[%]:T src0=UB[%]:T {src1=UB[%]:T|scalar_bits=#} count=## {|repeat=#/#,#,#/#,#,#}",
    "Vector op=Cast dst=UB[%]:{f16|bf16|f32} src0=UB[%]:T round={none|rint} count=## {|repeat=#/#,#,#/#,#,#}",
    "Vector op=Duplicate dst=UB[%]:T scalar_bits=# count=## {|repeat=#/#,#,#/#,#,#}",
    "Brcb dst=UB[%]:T src=UB[%]:T repeat_times=# dst_blk_stride={1|#} dst_rep_stride={8|##}",
    "LoadData dst={L0A|L0B}[%]:e2m1 src=L1[%]:e2m1 m_start_position=# k_start_position=# m_step={4|8} k_step=# src_stride=# dst_stride={16|#} if_transpose=?",
    "LoadMxScales dst={L0A|L0B}[%]:e4m3 src=L1[%]:e8m0 x_start_position=# y_start_position=# x_step=# y_step=# src_stride=# dst_stride={4|#}",
    "Mmad {c=L0C[%]:i32 a=L0A[%]:i8 b=L0B[%]:i8|c=L0C[%]:f32 a=L0A[%]:{e4m3|hif8|e2m1} b=L0B[%]:{e5m2|hif8|e1m2} mx=?} m={1|16|##} n={16|##} k={64|128|##} unit_flag=0 cmatrix_init_val=? cmatrix_source=? disable_gemv=?",
    "DataCopy dst=FB[%]:b64 src=L1[%]:b64 block_count=1 block_len=## src_gap=0 dst_gap=0",
    "Fixpipe dst={c[##]|L1[%]|UB[%]}:{f16 quant_pre=DEQF16 src=L0C[%]:i32|b8 quant_pre=REQ8 src=L0C[%]:i32|e4m3 quant_pre=QF322FP8_PRE src=L0C[%]:f32} {scales=FB[%]:b64|deq_scalar=#} layout={ND|NZ|DN} n_size={16|32|64|##} m_size=## src_stride=## dst_stride={64|1536|##} relu_en=? unit_flag=0 nd_num=1 src_nd_stride=0 dst_nd_stride=0 dual_dst_ctl=0",
    "Vector op={Add|Mul|Max|And|Or|ShiftLeft|ShiftRight} dst=UB[%]:T src0=UB[%]:T {src1=UB[%]:T|scalar=UB[##]:T|scalar_bits=#} count=## {|repeat=#/#,#,#/#,#,#}",
    "Vector op=Cast {dst=UB[%]:e2m1 src0=UB[%]:bf16|dst=UB[%]:bf16 src0=UB[%]:e1m2|dst=UB[%]:{e4m3|i8|b8|i32|f32} src0=UB[%]:T} round={none|rint|floor|odd} count=## {|repeat=#/#,#,#/#,#,#}",
    "Interleave dst0=UB[%]:T dst1=UB[%]:T src0=UB[%]:T src1=UB[%]:T count=## inverse=?",
    "Reduce op={Max|Min} dst=UB[%]:T src=UB[%]:T by_block=? mask=## repeat_times=# dst_rep_stride={1|#} src_blk_stride=# src_rep_stride={8|#}",
];

const CONTROL: [&str; 8] = [
    "{SetFlag|WaitFlag} from=P to=P id={0|0|1|#} pooled=?",
    "{SetFlag|WaitFlag} from=MTE2 to=S id=0",
    "PipeBarrier {|pipe=P}",
    "{Lock|Unlock} pipe=P id={0|#} non_blocking=?",
    "{CrossCoreSetFlag|CrossCoreWaitFlag} mode={0|1|2|4} pipe={MTE2|P} id={0|0|16|#}",
    "SyncAll aiv_only=?",
    "{InitSocState|ClearUnitFlags|SetHf32 on=?|SetMmadRowMajor on=?|SetInfNan on=?|SetControlBit bit={45|53|59|##} on=?}",
    "SetAtomicAdd {|element=T}",
];

/// Fills in a form. If `wild`, some numbers are as large as a field allows.
fn instance(form: &str, wild: bool, rng: &mut Rng) -> String {
    let mut text = form.to_owned();
    while let Some(open) = text.rfind('{') {
        let close = open + text[open..].find('}').unwrap();
        let choices: Vec<&str> = text[open + 1..close].split('|').collect();
        let choice = rng.choice(choices).unwrap().to_owned();
        text.replace_range(open..=close, &choice);
    }
    let element = *rng
        .choice(&["f16", "f16", "bf16", "f32", "f32", "b8", "b64", "i32", "b16", "e2m1"])
        .unwrap();
    let mut text = text.replace(":T", &format!(":{element}")).replace("=T", &format!("={element}"));
    for hole in ["##", "#", "%", "?", "=P"] {
        while text.contains(hole) {
            let value = match hole {
                "##" | "#" | "%" if wild && rng.u8(..16) == 0 => {
                    (u64::MAX >> rng.u8(..64)).to_string()
                }
                "##" => rng.u8(..48).to_string(),
                "#" => rng.u8(..5).to_string(),
                "%" => (rng.u32(..6) * 1024).to_string(),
                "?" => rng.bool().to_string(),
                _ => format!(
                    "={}",
                    rng.choice(["S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"]).unwrap()
                ),
            };
            text = text.replacen(hole, &value, 1);
        }
    }
    text
}

fn roomy(kind: KernelKind, blocks: u32) -> Kernel {
    Kernel::new(problem(256, 256, 64), kind, blocks)
}

/// The race and poison checks see footprints, and numerics see the machine: they must agree.
#[test]
fn the_machine_touches_exactly_the_footprint() {
    const OUTSIDE: u8 = 7;
    let mut rng = Rng::with_seed(1);
    let mut executed = [0; DATA.len()];
    for round in 0..DATA.len() * 500 {
        let text = instance(DATA[round % DATA.len()], false, &mut rng);
        let (instruction, _) = Instruction::parse(&text).unwrap();
        let mut kernel = roomy(KernelKind::Mix1To2, 1);
        kernel.push(u64::from(text.contains("UB[") && !text.starts_with("Fixpipe")), &text);
        let checked = Checked::new(&kernel.schedule, &Chip::default());
        if !checked.execution.program.ops[0].is_executable() {
            continue;
        }
        executed[round % DATA.len()] += 1;
        let mut machine = Machine::new(checked.execution.buffer_sizes(), Poison::default());
        let accesses = instruction.accesses();
        let local = |wanted: fn(AccessKind) -> bool| {
            let is_wanted =
                move |access: &&Access| !access.operand.memory.is_gm() && wanted(access.kind);
            accesses.iter().filter(is_wanted).flat_map(|access| {
                let space = Space::of(access.operand.memory, access.sub_block.unwrap_or(0));
                let run = access.pattern.run as usize;
                access
                    .pattern
                    .run_starts()
                    .map(move |start| (space, start as usize..start as usize + run))
            })
        };
        let spaces = [
            Space::L1,
            Space::L0A,
            Space::L0B,
            Space::L0C,
            Space::Bt,
            Space::L0AMx,
            Space::L0BMx,
            Space::Fb,
            Space::Ub0,
            Space::Ub1,
        ];
        spaces.iter().for_each(|&space| machine.chip[space].fill(OUTSIDE));
        local(|kind| kind != AccessKind::Write)
            .for_each(|(space, run)| machine.chip[space][run].fill(0));
        machine.execute(&instruction, Issue::default());
        assert_eq!(machine.domain.stored, [], "{text}");
        for (space, run) in local(|kind| kind != AccessKind::Read) {
            assert!(machine.chip[space][run].iter().all(|&byte| byte <= Poison::GARBAGE), "{text}");
        }
        local(|_| true).for_each(|(space, run)| machine.chip[space][run].fill(OUTSIDE));
        assert!(
            spaces.iter().all(|&space| machine.chip[space].iter().all(|&byte| byte == OUTSIDE)),
            "{text}"
        );
    }
    assert!(executed.iter().all(|&count| count >= 20), "{executed:?}");
}

/// A few instructions on the cores of any kind of launch. `round` varies the mixture.
pub(super) fn any_kernel(round: u32, rng: &mut Rng) -> Kernel {
    use KernelKind::{Cube, Mix0To1, Mix1To0, Mix1To1, Mix1To2, Vector};
    let kind = *rng.choice(&[Cube, Vector, Mix1To0, Mix0To1, Mix1To1, Mix1To2, Mix1To2]).unwrap();
    let mut kernel = Kernel::new(problem(40, 48, 24), kind, rng.u32(1..3));
    for _ in 0..rng.usize(..24) {
        let forms = if rng.u32(..3) < round % 4 { &CONTROL[..] } else { &DATA[..] };
        let text = instance(rng.choice(forms).unwrap(), round.is_multiple_of(3), rng);
        if Instruction::parse(&text).is_ok() {
            kernel.push(rng.u64(..kernel.schedule.cores.len() as u64), &text);
        }
    }
    kernel
}

#[test]
fn any_schedule_gets_a_verdict() {
    let mut rng = Rng::with_seed(2);
    let folder = tempfile::tempdir().unwrap();
    for round in 0..1500 {
        let kernel = any_kernel(round, &mut rng);
        // A dump makes the machine run whatever can run, however wrong the rest is.
        let options = Options { dump: Some(folder.path().to_owned()), ..Options::default() };
        let verdict = judge(&kernel.schedule, &Chip::default(), &options).unwrap();
        assert!(verdict.findings.iter().any(|finding| finding.severity == Severity::Error));
        verdict
            .findings
            .iter()
            .for_each(|finding| assert!(finding.render(false).contains(&finding.message)));
    }
}
