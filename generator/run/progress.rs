//! Progress on standard error: a bar on a terminal, and a line now and then in a log.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Progress {
    bar: ProgressBar,
    /// Dropping this ends the thread that writes the log lines.
    _logging: Option<Sender<()>>,
}

impl Progress {
    pub fn new(shown: bool, activity: &'static str, cases: usize) -> Self {
        if shown && io::stderr().is_terminal() {
            let style =
                ProgressStyle::with_template("{spinner} {msg} {bar:30} {pos}/{len} {elapsed}");
            let bar = ProgressBar::new(cases as u64)
                .with_style(style.expect("the template is valid"))
                .with_message(activity)
                .with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(Duration::from_millis(120));
            return Self { bar, _logging: None };
        }
        let bar = ProgressBar::hidden().with_message(activity);
        let logging = shown.then(|| {
            let ((alive, ended), bar) = (mpsc::channel(), bar.clone());
            thread::spawn(move || {
                while ended.recv_timeout(LOG_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let (activity, done) = (bar.message(), bar.position());
                    let _ = writeln!(io::stderr(), "{activity}: {done} of {cases} cases done");
                }
            });
            alive
        });
        Self { bar, _logging: logging }
    }

    pub fn now(&self, activity: &'static str) {
        self.bar.set_message(activity);
    }

    pub fn case_done(&self) {
        self.bar.inc(1);
    }
}
