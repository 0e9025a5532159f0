//! The simplex method, which is what control rooms use without a model.

use bayesopt::ndarray::Array1;

/// Maximises in the unit cube until `measure` gives nothing. Noise collapses a simplex, so it is
/// made anew about the best vertex once it has shrunk to a tenth of `size`.
pub fn maximize(
    mut start: Array1<f64>,
    size: f64,
    mut measure: impl FnMut(&[f64]) -> Option<f64>,
) -> Option<()> {
    let mut vertex = |x: Array1<f64>| {
        let x = x.mapv(|x| x.clamp(0.0, 1.0));
        Some((measure(&x.to_vec())?, x))
    };
    let last = start.len();
    loop {
        let mut simplex = vec![vertex(start.clone())?];
        for axis in 0..last {
            let mut x = start.clone();
            x[axis] += if x[axis] < 0.5 { size } else { -size };
            simplex.push(vertex(x)?);
        }
        loop {
            simplex.sort_by(|a, b| b.0.total_cmp(&a.0));
            start = simplex[0].1.clone();
            if simplex.iter().all(|(_, x)| (x - &start).powi(2).sum().sqrt() < 0.1 * size) {
                break;
            }
            let centre =
                simplex[..last].iter().fold(Array1::<f64>::zeros(last), |sum, (_, x)| sum + x)
                    / last as f64;
            let (worst, away) = (simplex[last].0, &centre - &simplex[last].1);
            let reflected = vertex(&centre + &away)?;
            if reflected.0 > simplex[0].0 {
                let expanded = vertex(&centre + 2.0 * &away)?;
                simplex[last] = if expanded.0 > reflected.0 { expanded } else { reflected };
            } else if reflected.0 > simplex[last - 1].0 {
                simplex[last] = reflected;
            } else {
                let contracted =
                    vertex(&centre + if reflected.0 > worst { 0.5 } else { -0.5 } * &away)?;
                if contracted.0 > worst.max(reflected.0) {
                    simplex[last] = contracted;
                } else {
                    for other in &mut simplex[1..] {
                        *other = vertex(0.5 * (&other.1 + &start))?;
                    }
                }
            }
        }
    }
}
