//! A hash of what a schedule does, whatever source lines it came from.

use std::hash::{Hash, Hasher};

use cubesmith_verify::schedule::Schedule;

/// Feeds `Hash` values to BLAKE3. They are stable within one build, which is all that is needed.
struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let mut first = [0; 8];
        self.0.finalize_xof().fill(&mut first);
        u64::from_le_bytes(first)
    }
}

pub(crate) fn digest(schedule: &Schedule) -> blake3::Hash {
    let op_hashes = schedule.ops.iter().map(|op| {
        let mut hasher = Blake3(blake3::Hasher::new());
        op.instruction.hash(&mut hasher);
        hasher.finish()
    });
    let op_hashes: Vec<u64> = op_hashes.collect();
    let mut whole = Blake3(blake3::Hasher::new());
    (schedule.problem, &schedule.controls, format!("{:?}", schedule.launch)).hash(&mut whole);
    schedule.raised.iter().for_each(|raised| (&raised.code, &raised.message).hash(&mut whole));
    let mut words = Vec::new();
    for core in &schedule.cores {
        (core.id, core.steps.len()).hash(&mut whole);
        // BLAKE3 is fast only on long inputs.
        for steps in core.steps.chunks(4096) {
            words.clear();
            words.extend(
                steps.iter().flat_map(|it| [op_hashes[it.op as usize], it.gm_offset as u64]),
            );
            words.hash(&mut whole);
        }
    }
    whole.0.finalize()
}
