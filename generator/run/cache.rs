//! Remembers clean passes, so that an unchanged case is not interpreted again.
//!
//! The key holds the recorded schedule in place of the sources. That covers every file and option
//! that the compiler saw, and a row added to a catalog leaves the other rows' entries valid.
//! Verdicts with findings are not kept, because they quote source lines.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::timing::Timing;
use cubesmith_verify::{Chip, Options, Status, Verdict, record};
use serde::{Deserialize, Serialize};

use super::digest;

const KEPT_UNUSED: Duration = Duration::from_hours(30 * 24);

pub(super) struct Cache {
    /// Named by the hash of everything in a key but the schedule.
    folder: PathBuf,
}

pub(super) struct Slot(PathBuf);

#[derive(Serialize, Deserialize)]
struct Pass {
    numerics: bool,
    instructions: u64,
    timing: Option<Timing>,
    scope: Option<String>,
}

impl Cache {
    /// `None` if there is nowhere to keep one. The cache only saves time, so that is no error.
    pub fn open(chip: &Chip, options: &Options) -> Option<Self> {
        let mut context = blake3::Hasher::new();
        // Two builds of one version can judge differently, so the program itself is the version.
        context.update_reader(fs::File::open(env::current_exe().ok()?).ok()?).ok()?;
        write!(context, "{chip:?} {options:?}").ok()?;
        let verdicts = record::cache_dir().ok()?.join("verdicts");
        let folder = verdicts.join(context.finalize().to_hex().as_str());
        fs::create_dir_all(&folder).ok()?;
        let _ = fs::File::open(&folder).and_then(|it| it.set_modified(SystemTime::now()));
        for other in fs::read_dir(verdicts).ok()?.flatten() {
            let unused = other.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            if unused > Some(KEPT_UNUSED) {
                let _ = fs::remove_dir_all(other.path());
            }
        }
        Some(Self { folder })
    }

    pub fn slot(&self, schedule: &Schedule) -> Slot {
        Slot(self.folder.join(format!("{}.json", digest(schedule))))
    }
}

impl Slot {
    pub fn load(&self, options: &Options) -> Option<Verdict> {
        let pass: Pass = serde_json::from_slice(&fs::read(&self.0).ok()?).ok()?;
        let mut verdict = Verdict::from_findings(Vec::new(), options);
        (verdict.numerics, verdict.timing) = (pass.numerics, pass.timing);
        (verdict.instructions, verdict.scope) = (pass.instructions, pass.scope);
        Some(verdict)
    }

    /// A file cut short by a crash does not parse, and so counts as absent.
    pub fn store(&self, verdict: &Verdict) {
        if verdict.status == Status::Pass && verdict.findings.is_empty() {
            let pass = Pass {
                numerics: verdict.numerics,
                instructions: verdict.instructions,
                timing: verdict.timing.clone(),
                scope: verdict.scope.clone(),
            };
            let _ = fs::write(&self.0, serde_json::json!(pass).to_string());
        }
    }
}
