//! Remembers clean passes, so that an unchanged case is not interpreted again.
//!
//! The key holds the recorded schedule in place of the sources. That covers every file and option
//! that the compiler saw, and a row added to a catalog leaves the other rows' entries valid.
//! Verdicts with findings are not kept, because they quote source lines.

use std::io::Write;
use std::path::PathBuf;
use std::{env, fs};

use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::timing::Timing;
use cubesmith_verify::{Chip, Options, Status, Verdict};
use serde::{Deserialize, Serialize};

use super::digest;

pub(super) struct Cache {
    folder: PathBuf,
    /// The hash of everything in a key but the schedule.
    context: blake3::Hash,
}

pub(super) struct Slot(PathBuf);

#[derive(Serialize, Deserialize)]
struct Pass {
    numerics: bool,
    timing: Option<Timing>,
}

impl Cache {
    /// `None` if there is nowhere to keep one. The cache only saves time, so that is no error.
    pub fn open(chip: &Chip, options: &Options) -> Option<Self> {
        let mut context = blake3::Hasher::new();
        // Two builds of one version can judge differently, so the program itself is the version.
        context.update_reader(fs::File::open(env::current_exe().ok()?).ok()?).ok()?;
        write!(context, "{chip:?} {options:?}").ok()?;
        let folder = PathBuf::from(env::var_os("CUBESMITH_CACHE_DIR")?).join("verdicts");
        fs::create_dir_all(&folder).ok()?;
        Some(Self { folder, context: context.finalize() })
    }

    pub fn slot(&self, schedule: &Schedule) -> Slot {
        let key = blake3::keyed_hash(self.context.as_bytes(), digest(schedule).as_bytes());
        Slot(self.folder.join(format!("{key}.json")))
    }
}

impl Slot {
    pub fn load(&self, options: &Options) -> Option<Verdict> {
        let pass: Pass = serde_json::from_slice(&fs::read(&self.0).ok()?).ok()?;
        let mut verdict = Verdict::from_findings(Vec::new(), options);
        (verdict.numerics, verdict.timing) = (pass.numerics, pass.timing);
        Some(verdict)
    }

    /// A file cut short by a crash does not parse, and so counts as absent.
    pub fn store(&self, verdict: &Verdict) {
        if verdict.status == Status::Pass && verdict.findings.is_empty() {
            let pass = Pass { numerics: verdict.numerics, timing: verdict.timing.clone() };
            let _ = fs::write(&self.0, serde_json::json!(pass).to_string());
        }
    }
}
