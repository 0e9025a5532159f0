//! Which operands go together. A mistake is found when the text is read, not at some later point.

use std::str::FromStr;

use super::{Function, Node, Operator, Relation};
use crate::{Axis, Space, Value};

const FUNCTIONS: [(&str, Function); 15] = [
    ("abs", Function::Abs),
    ("sqrt", Function::Sqrt),
    ("exp", Function::Exp),
    ("ln", Function::Ln),
    ("log", Function::Ln),
    ("log2", Function::Log2),
    ("log10", Function::Log10),
    ("sin", Function::Sin),
    ("cos", Function::Cos),
    ("floor", Function::Floor),
    ("ceil", Function::Ceil),
    ("pow", Function::Pow),
    ("min", Function::Min),
    ("max", Function::Max),
    ("if", Function::If),
];

/// A part of an expression. What a literal or a parameter means depends on where it stands.
pub(super) enum Operand {
    Literal(Value),
    Parameter(usize),
    Number(Node),
    Condition(Node),
}

impl Operand {
    pub fn number(self, space: &Space) -> Result<Node, String> {
        match self {
            Self::Literal(value) => as_number(&value)
                .map(Node::Number)
                .ok_or_else(|| format!("\"{value}\" is a level, where a number is needed")),
            Self::Parameter(axis) if has_text(&space.axes[axis]) => Err(format!(
                "the levels of `{}` are not numbers; compare it with a quoted level",
                space.names[axis]
            )),
            Self::Parameter(axis) => Ok(Node::Parameter(axis)),
            Self::Number(node) | Self::Condition(node) => Ok(node),
        }
    }

    pub fn condition(self, space: &Space) -> Result<Node, String> {
        let is_flag = |value: &Value| matches!(value, Value::Flag(_));
        let is_condition = match &self {
            Self::Literal(value) => is_flag(value),
            Self::Parameter(axis) => {
                space.axes[*axis].parameter().levels().is_some_and(|all| all.iter().all(is_flag))
            }
            Self::Number(_) => false,
            Self::Condition(_) => true,
        };
        if !is_condition {
            return Err("a value stands where a condition, such as `a <= 1`, is needed".into());
        }
        self.number(space)
    }

    pub fn negated(self, space: &Space) -> Result<Self, String> {
        Ok(match self.number(space)? {
            Node::Number(number) => Self::Literal(Value::Real(-number)),
            node => Self::Number(Node::Chain(
                Node::Number(0.0).into(),
                vec![(Operator::Subtract, node)],
            )),
        })
    }

    pub fn compare(self, relation: Relation, other: Self, space: &Space) -> Result<Node, String> {
        let is_level = |axis: usize, value: &Value| {
            let axis = &space.axes[axis];
            has_text(axis) || axis.parameter().levels().and(value.as_text()).is_some()
        };
        match (self, other) {
            (Self::Parameter(axis), Self::Literal(level)) if is_level(axis, &level) => {
                among(axis, &level, space, relation, |own, named| relation.holds(own, named))
            }
            (Self::Literal(level), Self::Parameter(axis)) if is_level(axis, &level) => {
                among(axis, &level, space, relation, |own, named| relation.holds(named, own))
            }
            (Self::Parameter(a), Self::Parameter(b))
                if !relation.is_order() && has_text(&space.axes[a]) && has_text(&space.axes[b]) =>
            {
                let same = Node::Same(a, b);
                Ok(if relation == Relation::Equal { same } else { Node::Not(same.into()) })
            }
            (left, right) => {
                Ok(Node::Compare(left.number(space)?.into(), relation, right.number(space)?.into()))
            }
        }
    }
}

/// The test of a parameter against one of its levels. `holds` compares places in the list.
fn among(
    index: usize,
    level: &Value,
    space: &Space,
    relation: Relation,
    holds: impl Fn(f64, f64) -> bool,
) -> Result<Node, String> {
    let axis = &space.axes[index];
    let (level, coordinate) = axis.encode(level).map_err(|unlisted| unlisted.to_string())?;
    match relation {
        Relation::Equal => Ok(Node::Among(index, vec![level])),
        // A pool may gain levels, so the others are not listed.
        Relation::Unequal => Ok(Node::Not(Node::Among(index, vec![level]).into())),
        _ if axis.is_categorical() => {
            Err(format!("the levels of `{}` have no order; use `==` or `!=`", axis.name()))
        }
        _ => {
            let levels = axis.parameter().levels().into_iter().flatten().zip(0..);
            let kept = levels.filter(|&(_, place)| holds(axis.level(place), coordinate));
            Ok(Node::Among(index, kept.map(|(level, _)| level.clone()).collect()))
        }
    }
}

fn has_text(axis: &Axis) -> bool {
    axis.parameter().levels().into_iter().flatten().any(|level| level.as_text().is_some())
}

/// The number that a value counts as, which for `true` is 1.
pub(super) fn as_number(value: &Value) -> Option<f64> {
    if let Value::Flag(flag) = value { Some(f64::from(*flag)) } else { value.as_number() }
}

impl FromStr for Function {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = FUNCTIONS.iter().find(|(known, _)| *known == name);
        found.map(|(_, function)| *function).ok_or_else(|| {
            format!(
                "there is no function `{name}`; there are {}. Write a parameter's name between \
                 backticks if it has brackets",
                FUNCTIONS.map(|(name, _)| name).join(", ")
            )
        })
    }
}

impl Function {
    pub(super) fn call(
        self,
        name: &str,
        arguments: Vec<Operand>,
        space: &Space,
    ) -> Result<Node, String> {
        let given = arguments.len();
        let (suits, wanted) = match self {
            Self::Min | Self::Max => (given >= 2, "two or more arguments"),
            Self::Pow => (given == 2, "two arguments"),
            Self::If => (given == 3, "three arguments"),
            _ => (given == 1, "one argument"),
        };
        if !suits {
            return Err(format!("`{name}` takes {wanted}, not {given}"));
        }
        let typed = |(place, argument): (usize, Operand)| match (self, place) {
            (Self::If, 0) => argument.condition(space),
            _ => argument.number(space),
        };
        Ok(Node::Call(
            self,
            arguments.into_iter().enumerate().map(typed).collect::<Result<_, _>>()?,
        ))
    }
}
