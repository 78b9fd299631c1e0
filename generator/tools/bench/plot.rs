//! Each case's distance from the bound under `best` and under `vendor`, as an SVG picture.

use askama::Template;

use super::Row;

const LEFT: f64 = 64.0;
const RIGHT: f64 = 780.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = 372.0;

struct Tick {
    at: f64,
    label: f64,
}

struct Point<'a> {
    name: &'a str,
    x: f64,
    best: f64,
    vendor: f64,
}

#[derive(Template)]
#[template(path = "bench/plot.svg", escape = "html")]
struct Plot<'a> {
    points: Vec<Point<'a>>,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
}

/// Both axes are logarithmic: the bound in decades, and the time over it in doublings.
pub(crate) fn plot(rows: &[Row]) -> String {
    let largest = |value: fn(&Row) -> f64| rows.iter().map(value).fold(1.0, f64::max);
    let decades = largest(|row| row.bound_us.log10()).ceil();
    let doublings = largest(|row| (row.vendor_us.max(row.best_us) / row.bound_us).log2()).ceil();
    let x = |us: f64| (LEFT + (RIGHT - LEFT) * us.log10().max(0.0) / decades).round();
    let y = |ratio: f64| (BOTTOM - (BOTTOM - TOP) * ratio.log2() / doublings).round();
    let point = |row: &'_ Row| {
        (x(row.bound_us), y(row.best_us / row.bound_us), y(row.vendor_us / row.bound_us))
    };
    let points = rows.iter().map(|row| {
        let (x, best, vendor) = point(row);
        Point { name: &row.name, x, best, vendor }
    });
    let x_labels = (0..=decades as i32).map(|power| 10_f64.powi(power));
    let y_labels = (0..=doublings as i32).map(|power| 2_f64.powi(power)).chain([1.25, 1.5]);
    let plot = Plot {
        points: points.collect(),
        x_ticks: x_labels.map(|label| Tick { at: x(label), label }).collect(),
        y_ticks: y_labels.map(|label| Tick { at: y(label), label }).collect(),
    };
    format!("{plot}\n")
}
