//! Seeded random and quasi-random numbers.

use rand::{RngExt, SeedableRng};

/// The generator behind every random choice. Its stream is the same on every platform.
///
/// ```
/// use bayesopt::Random;
/// use bayesopt::rand::{RngExt, SeedableRng};
///
/// let draw = |seed| Random::seed_from_u64(seed).random::<f64>();
/// assert_eq!(draw(7), draw(7));
/// ```
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The generator for one numbered use of a seed.
pub(crate) fn stream(seed: u64, number: u64) -> Random {
    let scrambled: u64 = Random::seed_from_u64(seed).random();
    Random::seed_from_u64(scrambled ^ number)
}

/// A digest with one more word folded in. It is the same on every platform and in every release.
pub(crate) fn mix(digest: u64, word: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let scramble = |bits: u64| (bits ^ bits >> 32).wrapping_mul(ODD);
    scramble(scramble(digest.wrapping_add(ODD) ^ word))
}

pub(crate) fn gaussian(random: &mut Random) -> f64 {
    random.sample(rand_distr::StandardNormal)
}

/// One coordinate, strictly inside (0, 1), of an Owen-scrambled Sobol sequence.
pub(crate) fn sobol(index: usize, axis: usize, seed: u32) -> f64 {
    const POINTS: usize = 1 << 16;
    const AXES: usize = sobol_burley::NUM_DIMENSIONS as usize;
    const HALF_CELL: f64 = f32::EPSILON as f64 / 4.0;
    // Past the end of the tables, the sequence goes on under another scramble.
    let seed = seed.wrapping_add((index / POINTS * 1_000 + axis / AXES) as u32);
    f64::from(sobol_burley::sample((index % POINTS) as u32, (axis % AXES) as u32, seed)) + HALF_CELL
}
