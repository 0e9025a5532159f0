//! Random settings of a region, however little of its box the limits on the inputs leave.

use rand::RngExt;

use super::Region;
use super::hit_and_run::HitAndRun;
use crate::Random;

/// The most draws that are made for one sample.
const DRAWS: usize = 24;
/// After this many draws that break a rule, the last is moved onto the rule's edge.
const PATIENCE: usize = 8;
/// The chance that an ingredient is left out although there is room for it.
const LEFT_OUT: f64 = 0.15;

impl Region {
    /// A random setting: uniform in a box, and nearly so under limits that leave a fair part of it.
    pub fn sample(&self, random: &mut Random) -> Vec<f64> {
        let (space, mut x) = (self.space(), self.draw(random));
        for drawn in 1..DRAWS {
            // Only another choice of ingredients could meet linear constraints that a draw could not.
            let is_hopeless = || space.ingredients().is_empty() && !space.polytope().contains(&x);
            if !space.has_rules() || space.contains(&x) || is_hopeless() {
                break;
            }
            x = if drawn % PATIENCE == 0 && space.has_curved_edges() {
                let near = self.settle(&x).filter(|near| space.contains(near));
                near.unwrap_or_else(|| self.draw(random))
            } else {
                self.redrawn(x, random)
            };
        }
        x
    }

    /// `x` with new values for just the parameters of the rules that it breaks, so that many rules
    /// need not all hold by one chance (Moser and Tardos, 2010).
    fn redrawn(&self, x: Vec<f64>, random: &mut Random) -> Vec<f64> {
        let (space, fresh, mut mixed) = (self.space(), self.draw(random), x.clone());
        space.broken_rules(&x).flat_map(|rule| rule.axes()).for_each(|&at| mixed[at] = fresh[at]);
        let mixed = space.canonical(mixed);
        let is_usable =
            space.polytope().contains(&mixed) && space.ingredients().allow(&mixed, space);
        if is_usable && mixed != x { mixed } else { fresh }
    }

    /// A setting that meets the cardinalities and the linear constraints, if it can.
    fn draw(&self, random: &mut Random) -> Vec<f64> {
        let (space, polytope) = (self.space(), self.space().polytope());
        let chosen = (!space.ingredients().is_empty()).then(|| self.with_few_ingredients(random));
        let within = chosen.as_ref().unwrap_or(self);
        let x = within.uniform(random);
        if polytope.contains(&x) {
            return x;
        }
        let walked = self.walk_from(&x, random).map(|walked| within.concentrated(walked));
        let settled = walked.and_then(|walked| polytope.settle(&walked, within.bounds()));
        settled.map_or(x, |settled| space.canonical(settled))
    }

    fn uniform(&self, random: &mut Random) -> Vec<f64> {
        let drawn = (0..self.bounds.len()).map(|axis| self.place_along(axis, random.random()));
        self.space().canonical(drawn.collect())
    }

    /// The part of the region in which a random few ingredients are in use.
    fn with_few_ingredients(&self, random: &mut Random) -> Self {
        let ingredients = self.space().ingredients();
        let mut bounds = ingredients.support(&self.uniform(random), self.bounds(), true);
        for member in ingredients.members() {
            let (low, high) = self.bounds[member.index];
            if (low..=high).contains(&member.zero) && random.random_bool(LEFT_OUT) {
                bounds[member.index] = (member.zero, member.zero);
            }
        }
        Self { bounds, walk: Default::default(), space: self.space.clone() }
    }

    /// `x` with the amounts of the ingredients that this region leaves out shared among the others
    /// in proportion, which keeps a mixture's total and its evenness.
    fn concentrated(&self, mut x: Vec<f64>) -> Vec<f64> {
        let is_summed = |axis| self.space.polytope().has(axis);
        let members = self.space.ingredients().members().iter().filter(|it| is_summed(it.index));
        let (mut all, mut kept) = (0.0, f64::MIN_POSITIVE);
        for member in members.clone() {
            let amount = (x[member.index] - member.zero).abs();
            all += amount;
            kept +=
                if self.bounds[member.index] == (member.zero, member.zero) { 0.0 } else { amount };
        }
        for member in members {
            let (x, (low, high)) = (&mut x[member.index], self.bounds[member.index]);
            *x = (member.zero + (*x - member.zero) * all / kept).clamp(low, high);
        }
        x
    }

    /// `drawn`, with the axes that the linear constraints name drawn again within them.
    fn walk_from(&self, drawn: &[f64], random: &mut Random) -> Option<Vec<f64>> {
        let polytope = self.space.polytope();
        let walk = self.walk.get_or_init(|| HitAndRun::new(polytope, &self.bounds)).as_ref()?;
        let mut x = drawn.to_vec();
        for (member, number) in polytope.members.iter().zip(walk.numbers(random)) {
            // A walk is even in numbers, so by itself it would miss most of a log axis.
            let ceiling = if member.is_log() { drawn[member.index] } else { f64::INFINITY };
            x[member.index] = member.coordinate(number, &self.bounds).min(ceiling);
        }
        Some(x)
    }
}
