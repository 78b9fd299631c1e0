//! Linear least squares, one column at a time.
//!
//! Gram-Schmidt is used in place of a packaged solver because its by-product is what the fit
//! needs most: how much of a new column the earlier ones cannot already express.

/// Columns, reduced to an orthonormal basis.
#[derive(Default)]
pub(super) struct Span {
    basis: Vec<Vec<f64>>,
    /// For each column, its coordinates in the basis so far. The last is its novel part's length.
    coordinates: Vec<Vec<f64>>,
}

/// A column whose novel part is shorter than this is left out of a solution.
const NEGLIGIBLE: f64 = 1e-9;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn length(column: &[f64]) -> f64 {
    dot(column, column).sqrt()
}

impl Span {
    /// The coordinates of `column` in the basis, and the part of it that lies outside.
    fn split(&self, column: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut rest = column.to_vec();
        let along = |unit: &Vec<f64>| {
            let coordinate = dot(unit, &rest);
            rest.iter_mut().zip(unit).for_each(|(rest, unit)| *rest -= coordinate * unit);
            coordinate
        };
        (self.basis.iter().map(along).collect(), rest)
    }

    /// The part of `column` that the columns so far cannot express.
    pub fn novel_part(&self, column: &[f64]) -> Vec<f64> {
        self.split(column).1
    }

    pub fn push(&mut self, column: &[f64]) {
        let (mut coordinates, rest) = self.split(column);
        let novelty = length(&rest);
        let scale = if novelty < NEGLIGIBLE { 0.0 } else { 1.0 / novelty };
        coordinates.push(novelty);
        self.coordinates.push(coordinates);
        self.basis.push(rest.into_iter().map(|value| value * scale).collect());
    }

    /// The multiples of the columns whose sum is nearest to `target`.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let mut solution = self.split(target).0;
        for (index, coordinates) in self.coordinates.iter().enumerate().rev() {
            let novelty = coordinates[index];
            let multiple = if novelty < NEGLIGIBLE { 0.0 } else { solution[index] / novelty };
            solution.iter_mut().zip(coordinates).for_each(|(left, part)| *left -= multiple * part);
            solution[index] = multiple;
        }
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_fitted_and_a_repeated_column_gets_nothing() {
        let mut span = Span::default();
        span.push(&[1.0, 1.0, 1.0, 1.0]);
        span.push(&[2.0, 2.0, 2.0, 2.0]);
        span.push(&[0.0, 1.0, 2.0, 3.0]);
        let solution = span.solve(&[1.0, 3.0, 4.0, 8.0]);
        for (found, expected) in solution.iter().zip([0.7, 0.0, 2.2]) {
            assert!((found - expected).abs() < 1e-12, "{solution:?}");
        }
    }
}
