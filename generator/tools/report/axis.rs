//! A logarithmic axis of a plot.

pub(super) struct Tick {
    pub at: f64,
    pub label: String,
}

/// Whole decades that cover some values.
pub(super) struct Axis {
    pub first: i32,
    last: i32,
}

impl Axis {
    pub fn covering(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        Self { first: low.log10().floor() as i32, last: high.log10().floor() as i32 + 1 }
    }

    /// From 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value.log10() - f64::from(self.first)) / f64::from(self.last - self.first)
    }

    pub fn ticks(&self, place: impl Fn(f64) -> f64) -> Vec<Tick> {
        let tick = |decade: i32| {
            let (value, digits) = (10f64.powi(decade), (-decade).max(0) as usize);
            Tick { at: place(value), label: format!("{value:.digits$}") }
        };
        (self.first..=self.last).map(tick).collect()
    }
}
