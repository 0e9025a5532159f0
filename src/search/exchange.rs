//! Changes to which ingredients are in use, which a gradient climb cannot make.

use ndarray::ArrayView1;

use super::Search;

/// The most ingredients that one pass tries to bring in, and to take out.
const TRIED: usize = 5;
/// The share of its range at which an ingredient is brought in beside the others.
const PINCH: f64 = 0.1;

impl Search<'_> {
    /// `x` with one ingredient added, left out, or put in the place of another. Those tried are the
    /// unused ones along which the score rises fastest, and those in use of which there is least.
    pub(super) fn exchanges(&self, x: &[f64], slopes: ArrayView1<f64>) -> Vec<Vec<f64>> {
        let (space, bounds) = (self.region.space(), self.region.bounds());
        let members = space.ingredients().members().iter().filter(|member| {
            let (low, high) = bounds[member.index];
            low < high && (low..=high).contains(&member.zero) && space.is_active(member.index, x)
        });
        let (mut used, unused): (Vec<_>, Vec<_>) = members.partition(|it| x[it.index] != it.zero);
        let mut unused = Vec::from_iter(unused.into_iter().map(|member| {
            let (slope, (low, high)) = (slopes[member.index], bounds[member.index]);
            let is_upward = low == member.zero || slope > 0.0 && high > member.zero;
            let sign = if is_upward { 1.0 } else { -1.0 };
            (member, sign, sign * slope)
        }));
        unused.sort_by(|a, b| b.2.total_cmp(&a.2));
        used.sort_by(|a, b| (x[a.index] - a.zero).abs().total_cmp(&(x[b.index] - b.zero).abs()));

        let mut moves = Vec::new();
        for out in used.into_iter().take(TRIED).map(Some).chain([None]) {
            let mut rest = x.to_vec();
            let amount = out.map_or(PINCH, |out| {
                (std::mem::replace(&mut rest[out.index], out.zero) - out.zero).abs()
            });
            for &(member, sign, _) in unused.iter().take(TRIED) {
                let (mut moved, aim) = (rest.clone(), member.zero + sign * amount);
                if let Some((low, high)) = member.in_use(aim, bounds[member.index]) {
                    moved[member.index] = aim.clamp(low, high);
                    moves.push(self.region.snap(&moved));
                }
            }
            moves.extend(
                out.map(|out| self.region.clone().holding(out.index, out.zero).snap(&rest)),
            );
        }
        moves.retain(|moved| self.region.contains(moved));
        moves
    }
}
