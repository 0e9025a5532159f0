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
///
/// There is one for each local lower bound, a corner that one point on each axis defines (Lacour,
/// Klamroth and Fonseca, 2017).
pub(crate) fn open_cells(points: Vec<Vec<f64>>, reference: &[f64]) -> Vec<Cell> {
    let (axes, front) = (reference.len(), front_beyond(points, reference));
    // A dummy for each axis stands for the reference.
    let dummy =
        |own| (0..axes).map(move |at| if at == own { reference[at] } else { f64::INFINITY });
    let points: Vec<Vec<f64>> = (0..axes).map(|own| dummy(own).collect()).chain(front).collect();
    // The index breaks ties, which the method does not allow.
    let height = |point: usize, axis: usize| (points[point][axis], point);
    let mut bounds: Vec<Vec<usize>> = vec![(0..axes).collect()];
    for new in axes..points.len() {
        let is_passed =
            |bound: &mut Vec<usize>| (0..axes).all(|k| height(bound[k], k) < height(new, k));
        for bound in bounds.extract_if(.., is_passed).collect::<Vec<_>>() {
            for axis in 0..axes {
                if (0..axes).all(|k| k == axis || height(new, axis) < height(bound[k], axis)) {
                    bounds.push_mut(bound.clone())[axis] = new;
                }
            }
        }
    }
    let cell = |bound: Vec<usize>| -> Cell {
        let side = |axis: usize| {
            let ceilings = bound[..axis].iter().map(|&point| points[point][axis]);
            (points[bound[axis]][axis], ceilings.fold(f64::INFINITY, f64::min))
        };
        (0..axes).map(side).collect()
    };
    bounds.into_iter().map(cell).filter(|cell| cell.iter().all(|(low, high)| low < high)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #[test]
        fn the_cells_and_the_hypervolume_fill_a_cube_despite_ties(
            points in vec(vec(0..6_u8, 5), 0..30),
            axes in 2..=5_usize,
        ) {
            let cut = |point: &Vec<u8>| point[..axes].iter().copied().map(f64::from).collect();
            let (points, origin): (Vec<Vec<f64>>, _) = (points.iter().map(cut).collect(), vec![0.0; axes]);
            let volume = |cell: &Cell| cell.iter().map(|(low, high)| high.min(6.0) - low).product::<f64>();
            let open: f64 = open_cells(points.clone(), &origin).iter().map(volume).sum();
            assert_eq!(open + hypervolume(points, &origin).unwrap(), 6_f64.powi(axes as i32));
        }
    }
}
