//! `--shape m=64,n=64,k=512`.

use anyhow::Result;

use super::collector::Collector;
use super::heading::{self, Heading};
use super::issue::Place;
use super::row::{Cell, Row};

pub(super) fn read(text: &str, collector: &mut Collector) -> Result<()> {
    let place = Place::new(&format!("--shape {text}"));
    let mut cells = Vec::new();
    for pair in text.split([',', '，']).map(str::trim).filter(|pair| !pair.is_empty()) {
        let Some((name, value)) = pair.split_once('=') else {
            let cause = format!("`{pair}` is not KEY=VALUE; write a shape as m=64,n=64,k=512");
            return collector.reject(place.issue(None, cause));
        };
        // A file may carry columns for other readers, but here an unknown key can only be a slip.
        let is_known = |it: &Heading| !name.trim().is_empty() && !it.is_belied_by(value.trim());
        let Some(heading) = Heading::of(name, &[]).filter(is_known) else {
            let cause =
                format!("unknown key `{name}`{}", heading::hint(name, &[]).unwrap_or_default());
            return collector.reject(place.issue(None, cause));
        };
        if !value.trim().is_empty() {
            cells.push(Cell { label: name.trim(), heading, text: value.trim(), line: None });
        }
    }
    collector.add_row(&Row { place, cells, decimal_comma: false })
}
