//! The value of an expression, with its derivative.

use std::f64::consts::{LN_2, LN_10};

use super::typed::as_number;
use super::{Function, Inputs, Node, Operator, Relation};
use crate::Dual;
use crate::space::rules::TOLERANCE;

impl Node {
    /// The value, and its slope with respect to the number of the parameter that is `varied`.
    pub(super) fn evaluate(&self, inputs: &Inputs, varied: Option<usize>) -> Dual {
        let of = |node: &Self| node.evaluate(inputs, varied);
        let truth = |holds: bool| Dual::from(f64::from(holds));
        // As in most languages, what follows a deciding condition is not looked at.
        let first_other_than = |usual: f64, parts: &[Self]| {
            parts.iter().map(of).find(|part| part.value != usual).unwrap_or(usual.into())
        };
        match self {
            Self::Number(number) => (*number).into(),
            Self::Parameter(axis) => inputs(*axis).map_or(0.0.into(), |value| {
                Dual::seeded(as_number(&value).unwrap_or(f64::NAN), varied == Some(*axis))
            }),
            Self::Chain(first, rest) => rest
                .iter()
                .fold(of(first), |left, (operator, right)| operator.apply(left, of(right))),
            Self::Call(function, arguments) => function.apply(arguments, of),
            Self::Compare(left, relation, right) => {
                let ((left, a), (right, b)) = (left.sized(inputs), right.sized(inputs));
                let is_rounding =
                    (a + b).is_finite() && (left - right).abs() <= TOLERANCE * (a + b);
                match left.is_nan() || right.is_nan() {
                    true => f64::NAN.into(),
                    false => truth(relation.holds(if is_rounding { right } else { left }, right)),
                }
            }
            Self::Among(axis, levels) => {
                truth(inputs(*axis).is_some_and(|it| levels.contains(&it)))
            }
            Self::Same(a, b) => truth(inputs(*a).is_some_and(|a| Some(a) == inputs(*b))),
            Self::Not(inner) => 1.0 - of(inner),
            Self::All(parts) => first_other_than(1.0, parts),
            Self::Any(parts) => first_other_than(0.0, parts),
        }
    }

    /// The value, and the size to which its rounding error is in proportion: that of a sum's terms.
    fn sized(&self, inputs: &Inputs) -> (f64, f64) {
        match self {
            Self::Chain(first, rest) if matches!(rest[0].0, Operator::Add | Operator::Subtract) => {
                rest.iter().fold(first.sized(inputs), |(sum, size), (operator, term)| {
                    let (term, own) = term.sized(inputs);
                    (operator.apply(sum.into(), term.into()).value, size + own)
                })
            }
            _ => {
                let value = self.evaluate(inputs, None).value;
                (value, value.abs())
            }
        }
    }
}

impl Operator {
    fn apply(self, left: Dual, right: Dual) -> Dual {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            // `powf` would make 1 of NaN to the power of 0.
            Self::Power if left.value.is_nan() || right.value.is_nan() => f64::NAN.into(),
            Self::Power => {
                let (base, exponent) = (left.value, right.value);
                let value = base.powf(exponent);
                let by_base = left.chain(value, exponent * base.powf(exponent - 1.0));
                Dual { value, slope: by_base.slope + right.chain(value, value * base.ln()).slope }
            }
        }
    }
}

impl Function {
    fn apply(self, arguments: &[Node], of: impl Fn(&Node) -> Dual) -> Dual {
        let (first, rest) = (of(&arguments[0]), arguments[1..].iter().map(&of));
        let extreme = |pick: fn(Dual, Dual) -> Dual| {
            rest.fold(first, |a, b| if b.value.is_nan() { b } else { pick(a, b) })
        };
        let x = first.value;
        match self {
            _ if x.is_nan() => first,
            Self::Abs => first.abs(),
            Self::Sqrt => first.sqrt(),
            Self::Exp => first.chain(x.exp(), x.exp()),
            Self::Ln => first.ln(),
            Self::Log2 => first.chain(x.log2(), (x * LN_2).recip()),
            Self::Log10 => first.chain(x.log10(), (x * LN_10).recip()),
            Self::Sin => first.sin(),
            Self::Cos => first.cos(),
            Self::Floor => x.floor().into(),
            Self::Ceil => x.ceil().into(),
            Self::Pow => Operator::Power.apply(first, of(&arguments[1])),
            Self::Min => extreme(|a, b| a.min(b)),
            Self::Max => extreme(|a, b| a.max(b)),
            Self::If => of(&arguments[if x == 1.0 { 1 } else { 2 }]),
        }
    }
}

impl Relation {
    pub(super) fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Below => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::AtLeast => left >= right,
            Self::Above => left > right,
        }
    }

    pub(super) fn is_order(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }

    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Below,
            Self::Above => Self::AtMost,
        }
    }
}
