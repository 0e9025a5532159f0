//! Arithmetic and logic over the parameters, written as text: the language of rules and formulas.

mod edges;
mod evaluate;
mod parse;
mod typed;

use std::borrow::Cow;
use std::fmt;

pub(super) use edges::Edge;

use super::{Point, Space, Value};
use crate::limits;

/// The value of the parameter at each position, unless it is inactive.
pub(super) type Inputs<'a> = dyn Fn(usize) -> Option<Cow<'a, Value>> + 'a;

/// An expression whose names and types have been checked against a space.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    text: String,
    root: Node,
    /// The axes that it names, in order.
    axes: Vec<usize>,
}

/// A condition is a number too: 1 where it holds, 0 where it does not, and NaN if it met one.
#[derive(Clone, Debug)]
enum Node {
    Number(f64),
    Parameter(usize),
    /// Operators of one precedence, from left to right. A list keeps a long sum from being deep.
    Chain(Box<Node>, Vec<(Operator, Node)>),
    Call(Function, Vec<Node>),
    Compare(Box<Node>, Relation, Box<Node>),
    /// Whether a parameter has one of these levels.
    Among(usize, Vec<Value>),
    /// Whether two parameters have the same level.
    Same(usize, usize),
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Relation {
    Below,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Above,
}

#[derive(Clone, Copy, Debug)]
enum Function {
    Abs,
    Sqrt,
    Exp,
    Ln,
    Log2,
    Log10,
    Sin,
    Cos,
    Floor,
    Ceil,
    Pow,
    Min,
    Max,
    If,
}

impl Expression {
    /// An expression that gives a number, or what is wrong with it.
    pub fn formula(text: &str, space: &Space) -> Result<Self, String> {
        Self::new(text, space, typed::Operand::number)
    }

    /// An expression that holds or does not, or what is wrong with it.
    pub(super) fn condition(text: &str, space: &Space) -> Result<Self, String> {
        Self::new(text, space, typed::Operand::condition)
    }

    fn new(
        text: &str,
        space: &Space,
        typed: fn(typed::Operand, &Space) -> Result<Node, String>,
    ) -> Result<Self, String> {
        if text.len() > limits::EXPRESSION_BYTES {
            return Err(format!("it is longer than {} bytes", limits::EXPRESSION_BYTES));
        }
        let (operand, axes) = parse::parse(text, space)?;
        Ok(Self { text: text.into(), root: typed(operand, space)?, axes })
    }

    /// The condition that this formula lies within inclusive bounds. It is shown as `name` is.
    pub(super) fn between(&self, name: &str, min: Option<f64>, max: Option<f64>) -> Self {
        let sides = [(Relation::AtLeast, ">=", min), (Relation::AtMost, "<=", max)];
        let side = |(relation, sign, bound): (Relation, &str, Option<f64>)| {
            let (formula, bound) = (self.root.clone().into(), bound?);
            let node = Node::Compare(formula, relation, Node::Number(bound).into());
            Some((format!("{name} {sign} {bound}"), node))
        };
        let (texts, nodes): (Vec<_>, _) = sides.into_iter().filter_map(side).unzip();
        Self { text: texts.join(" && "), root: Node::All(nodes), axes: self.axes.clone() }
    }

    /// The axes that it names, in order.
    pub fn axes(&self) -> &[usize] {
        &self.axes
    }

    /// Its value at a point, to the 15 digits that arithmetic leaves whole: 0.3 for 0.1 + 0.2.
    pub fn value_of(&self, point: &Point, space: &Space) -> f64 {
        let inputs = |axis: usize| point.get(space.axes()[axis].name()).ok().map(Cow::Borrowed);
        let value = self.root.evaluate(&inputs, None).value;
        format!("{value:.14e}").parse().unwrap_or(value)
    }

    /// Its value at coordinates.
    pub fn value_at(&self, x: &[f64], space: &Space) -> f64 {
        self.root.evaluate(&|axis| space.value_at(x, axis), None).value
    }

    /// Its derivative with respect to one coordinate.
    pub fn slope_at(&self, x: &[f64], along: usize, space: &Space) -> f64 {
        let slope = self.root.evaluate(&|axis| space.value_at(x, axis), Some(along)).slope;
        slope * space.axes()[along].slope(x[along])
    }
}

/// The text, cut short if it would swamp a message.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&excerpt(&self.text))
    }
}

pub(super) fn excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(80);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}
