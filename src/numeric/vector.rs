//! Loops over slices, shaped so that the compiler vectorises them.

/// Runs `work` compiled for the widest vectors that this processor has.
///
/// Only inlined code benefits, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// eˣ within two ulps, free of branches and calls. It is 0 below −700.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const LN2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let power = rounded - ROUNDER;
    let r = x - power * LN2_HIGH - power * LN2_LOW;
    // The Taylor series to r¹³, in pairs of terms so that they run in parallel.
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let low = (0.5 + r * (1.0 / 6.0)) + r2 * (1.0 / 24.0 + r * (1.0 / 120.0));
    let middle =
        (1.0 / 720.0 + r * (1.0 / 5_040.0)) + r2 * (1.0 / 40_320.0 + r * (1.0 / 362_880.0));
    let high = (1.0 / 3_628_800.0 + r * (1.0 / 39_916_800.0))
        + r2 * (1.0 / 479_001_600.0 + r * (1.0 / 6_227_020_800.0));
    let series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
    let value = series * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    let value = if x < -700.0 { 0.0 } else { value };
    if x > 709.0 { f64::INFINITY } else { value }
}

/// Σ aᵢ bᵢ, in eight running sums so that it is vectorised.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The indices of the `count` largest values, largest first. Ties go to the earlier index.
pub(crate) fn largest(values: &[f64], count: usize) -> Vec<usize> {
    let descending = |&a: &usize, &b: &usize| values[b].total_cmp(&values[a]).then(a.cmp(&b));
    let mut order: Vec<usize> = (0..values.len()).collect();
    if count < order.len() {
        order.select_nth_unstable_by(count, descending);
        order.truncate(count);
    }
    order.sort_unstable_by(descending);
    order
}

/// The least and the greatest of `values`.
pub(crate) fn range<'a>(values: impl IntoIterator<Item = &'a f64>) -> (f64, f64) {
    let nothing = (f64::INFINITY, f64::NEG_INFINITY);
    values.into_iter().fold(nothing, |(low, high), &value| (low.min(value), high.max(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn vector_exp_is_the_plain_exp(inputs in proptest::collection::vec(-700.0..709.0f64, 0..70)) {
            let mut values = inputs.clone();
            vectorised(#[inline(always)] || values.iter_mut().for_each(|x| *x = exp(*x)));
            for (x, value) in inputs.iter().zip(values) {
                approx::assert_relative_eq!(value, x.exp(), epsilon = 0.0, max_relative = 5e-16);
            }
        }
    }

    #[test]
    fn exp_handles_its_ends() {
        assert_eq!([exp(f64::NEG_INFINITY), exp(0.0), exp(1e9)], [0.0, 1.0, f64::INFINITY]);
        assert!(exp(f64::NAN).is_nan());
    }
}
