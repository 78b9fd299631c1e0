//! `--shape m=64,n=64,k=512`.

use anyhow::Result;

use super::case::{Cell, Collector, Row};
use super::{Place, column};

pub(super) fn read(text: &str, collector: &mut Collector) -> Result<()> {
    let place = Place::new(&format!("--shape {text}"));
    let mut cells = Vec::new();
    for pair in text.split([',', '，']).map(str::trim).filter(|pair| !pair.is_empty()) {
        let Some((name, value)) = pair.split_once('=') else {
            let cause = format!("`{pair}` is not KEY=VALUE; write a shape as m=64,n=64,k=512");
            return collector.reject(place.issue(None, cause));
        };
        // A file may carry columns for other readers, but here an unknown key can only be a slip.
        let Some(column) = column::canonical(name, &[]) else {
            let nearest = column::nearest_known(name, &[]);
            let cause = format!("unknown key `{name}`; the nearest known one is `{nearest}`");
            return collector.reject(place.issue(None, cause));
        };
        if !value.trim().is_empty() {
            cells.push(Cell { column, text: value.trim(), line: None });
        }
    }
    collector.add_row(&Row { place, cells, decimal_comma: false })
}
