//! A timeline in the JSON trace format that Perfetto and `chrome://tracing` open.

use std::io::{self, BufWriter, Write};

use serde_json::json;

use super::Timeline;
use crate::schedule::{Op, Schedule};

impl Timeline {
    /// Writes one process a core and one thread a pipe. A slice is named for its instruction and
    /// source line, and its arguments hold the call stack. `schedule` is the one simulated.
    pub fn write_perfetto(&self, schedule: &Schedule, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let mut labels = vec![None; schedule.ops.len()];
        write!(out, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
        let (mut separator, mut thread) = ("", 0);
        for (index, lanes) in self.lanes.chunk_by(|a, b| a.core == b.core).enumerate() {
            let process = index + 1;
            for (key, args) in [
                ("process_name", json!({"name": lanes[0].core})),
                ("process_sort_index", json!({"sort_index": index})),
            ] {
                let event = json!({"ph": "M", "name": key, "pid": process, "args": args});
                write!(out, "{separator}\n{event}")?;
                separator = ",";
            }
            for lane in lanes {
                thread += 1;
                let place = format!(r#""pid":{process},"tid":{thread}"#);
                let args = json!({"name": lane.pipe});
                write!(
                    out,
                    ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",{place},\"args\":{args}}}"
                )?;
                for slice in &lane.slices {
                    let op = slice.op as usize;
                    let label =
                        labels[op].get_or_insert_with(|| label(&schedule.ops[op], schedule));
                    // Whole nanoseconds, or rounding would make neighbouring slices overlap.
                    let [start, end] = [slice.start_us, slice.end_us].map(|us| (us * 1e3).round());
                    let (ts, dur) = (start / 1e3, (end - start) / 1e3);
                    write!(out, ",\n{{\"ph\":\"X\",{place},\"ts\":{ts},\"dur\":{dur},{label}}}")?;
                }
            }
        }
        if let Some(cut) = self.cut_at_us {
            let name = "the trace ends here: the kernel has too many instructions to keep";
            write!(out, "{separator}\n{}", json!({"ph": "i", "s": "g", "ts": cut, "name": name}))?;
        }
        writeln!(out, "\n]}}")?;
        out.flush()
    }
}

/// The JSON members that all slices of one op share.
fn label(op: &Op, schedule: &Schedule) -> String {
    let stack: Vec<String> =
        schedule.sites.frames(op.site).iter().map(|it| it.to_string()).collect();
    let name = match stack.first() {
        Some(line) => format!("{} {line}", op.instruction.name()),
        None => op.instruction.name().to_owned(),
    };
    format!(r#""name":{},"args":{}"#, json!(name), json!({"source": stack.join(" < ")}))
}
