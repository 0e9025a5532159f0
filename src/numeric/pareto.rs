//! Dominance and volume among points whose every coordinate is better when larger.

/// The most points that one hypervolume may look at, which takes some seconds.
const EFFORT: usize = 50_000_000;

fn covers(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a >= b)
}

/// The indices of the points that no other dominates, in descending order of the points.
/// Equal points do not dominate each other.
pub(crate) fn front(points: &[Vec<f64>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[b].partial_cmp(&points[a]).unwrap_or(std::cmp::Ordering::Equal));
    // In this order a point can be dominated only by an earlier one, most likely the latest.
    let mut kept: Vec<usize> = Vec::new();
    for index in order {
        let point = &points[index];
        if !kept.iter().rev().any(|&other| covers(&points[other], point) && points[other] != *point)
        {
            kept.push(index);
        }
    }
    kept
}

/// The distinct points of the front that lie beyond `reference`, in descending order.
fn front_beyond(mut points: Vec<Vec<f64>>, reference: &[f64]) -> Vec<Vec<f64>> {
    points.retain(|point| point.iter().zip(reference).all(|(value, least)| value > least));
    let mut kept: Vec<_> = front(&points).into_iter().map(|index| points[index].clone()).collect();
    kept.dedup();
    kept
}

/// Along one axis, a reference short of the values on a `front` by a share of their extent. A small
/// front would then never be extended, so the gap is at least a share of the spread of `all` results.
pub(crate) fn reference_for(front: &[f64], mut all: Vec<f64>) -> f64 {
    // A reference that hugs the front leaves its ends unfound.
    const EXTENT_SHARE: f64 = 0.9;
    const SPREAD_SHARE: f64 = 0.8;
    all.sort_by(f64::total_cmp);
    let quantile =
        |share: f64| all.get((share * all.len() as f64) as usize).copied().unwrap_or_default();
    let (worst, best) = super::vector::range(front);
    let gap = (EXTENT_SHARE * (best - worst)).max(SPREAD_SHARE * (quantile(0.9) - quantile(0.1)));
    worst - if gap > 0.0 { gap } else { 0.5 * worst.abs().max(1.0) }
}

/// The volume that `points` dominate beyond `reference`, unless it would take too long to find.
pub(crate) fn hypervolume(points: Vec<Vec<f64>>, reference: &[f64]) -> Option<f64> {
    volume(points, reference, &mut EFFORT.clone())
}

/// Each point adds a slab: its height on the first axis, times the part of its cross-section that
/// the higher points leave uncovered.
fn volume(points: Vec<Vec<f64>>, reference: &[f64], effort: &mut usize) -> Option<f64> {
    *effort = effort.checked_sub(points.len())?;
    let (points, mut total) = (front_beyond(points, reference), 0.0);
    for (index, point) in points.iter().enumerate() {
        let (section, base) = (&point[1..], &reference[1..]);
        // On a plane, the point before covers all that the earlier ones do.
        let higher = &points[if base.len() == 1 { index.saturating_sub(1) } else { 0 }..index];
        let overlap =
            |other: &Vec<f64>| section.iter().zip(&other[1..]).map(|(a, b)| a.min(*b)).collect();
        let covered = match higher {
            [] => 0.0,
            _ => volume(higher.iter().map(overlap).collect(), base, effort)?,
        };
        let whole: f64 = section.iter().zip(base).map(|(value, least)| value - least).product();
        total += (point[0] - reference[0]) * (whole - covered);
    }
    Some(total)
}

/// A box, as its least and greatest value on each axis.
pub(crate) type Cell = Vec<(f64, f64)>;

/// Disjoint boxes that make up all that lies beyond `reference` and is not dominated by `points`.
pub(crate) fn open_cells(points: Vec<Vec<f64>>, reference: &[f64]) -> Vec<Cell> {
    let mut cells: Vec<Cell> = vec![reference.iter().map(|&low| (low, f64::INFINITY)).collect()];
    for point in front_beyond(points, reference) {
        let is_cut = |cell: &mut Cell| cell.iter().zip(&point).all(|((low, _), value)| low < value);
        for mut cell in cells.extract_if(.., is_cut).collect::<Vec<_>>() {
            // What sticks out past the point is kept, one axis at a time. The rest is dominated.
            for (axis, &value) in point.iter().enumerate() {
                if cell[axis].1 > value {
                    let mut beyond = cell.clone();
                    (beyond[axis].0, cell[axis].1) = (value, value);
                    cells.push(beyond);
                }
            }
        }
    }
    cells
}
