//! The main job as two calls, for build scripts and other tools. Neither prints anything.

use std::path::Path;

use cubesmith_verify::{Options, Verdict};

use crate::bundle::{Bundle, Contents, Switches};
use crate::catalog::Reader;
use crate::emit;
use crate::plan::{Plan, Target};
use crate::run::{Job, Judge, Runner};

/// Why a catalog or a bundle could not be read, written or judged. It displays as the program's
/// own message, causes included.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(anyhow::Error);

/// What [`generate`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Generated {
    /// Each case's name and plan, in the catalog's order. A range has the plan of its largest M.
    pub plans: Vec<(String, Plan)>,
    /// What the user should be told, such as a column that was ignored.
    pub warnings: Vec<String>,
}

/// Plans a catalog and makes `folder` hold its bundle, as `cubesmith generate` does.
///
/// Files that are already current are not touched, so a build that watches them does not rerun.
///
/// # Errors
///
/// A bad catalog, a case without a plan, or a file in `folder` that someone has edited. The folder
/// is then as it was.
pub fn generate(
    catalog: impl AsRef<Path>,
    folder: impl AsRef<Path>,
    target: &Target,
) -> Result<Generated, Error> {
    let run = || {
        let catalog = Reader::default().read(Some(catalog.as_ref()), &[])?.plan(target)?;
        let cases = catalog.cases;
        let written = Contents::render(
            &cases,
            target,
            &emit::Options::default(),
            Switches::default(),
            catalog.profile.as_ref(),
        )?
        .write(folder.as_ref(), false)?;
        Ok(Generated {
            plans: cases.into_iter().map(|planned| (planned.case.name, planned.plan)).collect(),
            warnings: catalog.warnings.into_iter().chain(written.warnings).collect(),
        })
    };
    run().map_err(Error)
}

/// Judges every case of the bundle in `folder` on the bundle's chip, as `cubesmith verify` does, and
/// returns each one's name and verdict. The state of L2 is that of `options`, not the bundle's. A
/// range has a verdict for each size that is judged, named as `qkv@m=257`.
///
/// # Errors
///
/// An unreadable bundle, or no C++ compiler. A faulty kernel is not an error but a verdict.
pub fn verify(
    folder: impl AsRef<Path>,
    options: &Options,
) -> Result<Vec<(String, Verdict)>, Error> {
    let run = || {
        let bundle = Bundle::open(folder.as_ref())?;
        let judge = Judge::new(bundle.manifest.load_chip()?, options.clone());
        let runner = Runner { show_progress: false, ..Runner::default() };
        let jobs = Job::all_to_judge(&Job::listed(&bundle.manifest), options.seed);
        let judged = judge.all(&runner, &bundle.program()?, jobs)?;
        Ok(judged.into_iter().map(|case| (case.job.name, case.verdict)).collect())
    };
    run().map_err(Error)
}
