//! What there is to beat: the best feasible results, by their posterior means.

use ndarray::ArrayView2;

use crate::Result;
use crate::numeric::pareto;
use crate::search::Found;
use crate::surrogate::Model;

const LEADERS: usize = 5;

/// The best few on the first objective and, among several objectives, the Pareto front.
#[derive(Clone, Default)]
pub(super) struct Incumbents {
    /// Best first.
    pub leaders: Vec<Found>,
    /// The coordinates of each point on the front, and its means on the models' scales.
    pub front: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Incumbents {
    /// Lets some feasible points compete.
    pub fn admit(&mut self, objectives: &[Model], x: ArrayView2<f64>) -> Result<()> {
        let means = objectives.iter().map(|model| model.mean(x)).collect::<Result<Vec<_>>>()?;
        let leader = |row| Found { x: x.row(row).to_vec(), value: means[0][row] };
        self.leaders.extend((0..x.nrows()).map(leader));
        self.leaders.sort_by(|a, b| b.value.total_cmp(&a.value));
        self.leaders.dedup();
        self.leaders.truncate(LEADERS);
        if objectives.len() > 1 {
            let member =
                |row| (x.row(row).to_vec(), means.iter().map(|means| means[row]).collect());
            self.front.extend((0..x.nrows()).map(member));
            let kept = pareto::front(&self.means()).into_iter();
            self.front = kept.map(|index| self.front[index].clone()).collect();
        }
        Ok(())
    }

    pub fn means(&self) -> Vec<Vec<f64>> {
        self.front.iter().map(|(_, means)| means.clone()).collect()
    }
}
