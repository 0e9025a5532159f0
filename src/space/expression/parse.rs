//! The grammar, from the loosest operators to the tightest: `||`, `&&`, comparisons, `+ -`, `* /`,
//! the prefixes `- !`, and `^`, which groups from the right.

use std::collections::BTreeSet;

use winnow::ascii::{float, multispace0};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::ParserError;
use winnow::stream::Stateful;
use winnow::token::{one_of, take_till, take_while};
use winnow::{Parser, Result};

use super::typed::Operand;
use super::{Node, Operator, Relation, excerpt};
use crate::{Space, Value, limits};

type Input<'a> = Stateful<&'a str, State<'a>>;

#[derive(Debug)]
struct State<'a> {
    space: &'a Space,
    depth: usize,
    named: BTreeSet<usize>,
}

/// What is wrong. Without a reason, the text just did not match, and another branch may be tried.
#[derive(Debug)]
struct Fault(Option<String>);

impl<'a> ParserError<Input<'a>> for Fault {
    type Inner = Self;

    fn from_input(_: &Input<'a>) -> Self {
        Self(None)
    }

    fn is_backtrack(&self) -> bool {
        self.0.is_none()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

impl From<String> for Fault {
    fn from(reason: String) -> Self {
        Self(Some(reason))
    }
}

/// What `text` stands for, and the axes that it names.
pub(super) fn parse(text: &str, space: &Space) -> Result<(Operand, Vec<usize>), String> {
    let state = State { space, depth: 0, named: BTreeSet::new() };
    let mut input = Input { input: text, state };
    let parsed = any(&mut input).and_then(|operand| match input.trim().is_empty() {
        true => Ok(operand),
        false => Err(expected("an operator or the end", &input)),
    });
    let operand = parsed.map_err(|Fault(reason)| reason.unwrap_or_default())?;
    Ok((operand, input.state.named.into_iter().collect()))
}

fn expected(what: &str, input: &Input) -> Fault {
    Fault::from(match input.trim() {
        "" => format!("expected {what} at the end"),
        rest if rest.starts_with('=') => "write `==` to test for equality".into(),
        rest if rest.starts_with(['<', '>']) => "join two comparisons with `&&`".into(),
        rest => format!("expected {what} at `{}`", excerpt(rest)),
    })
}

/// The token, if it comes next after any spaces.
fn next<'a, O>(
    input: &mut Input<'a>,
    token: impl Parser<Input<'a>, O, Fault>,
) -> Result<Option<O>, Fault> {
    opt(preceded(multispace0, token)).parse_next(input)
}

type Rule = fn(&mut Input) -> Result<Operand, Fault>;

fn any(input: &mut Input) -> Result<Operand, Fault> {
    joined(input, "||", |input| joined(input, "&&", comparison, Node::All), Node::Any)
}

fn joined(
    input: &mut Input,
    sign: &'static str,
    part: Rule,
    join: fn(Vec<Node>) -> Node,
) -> Result<Operand, Fault> {
    let (space, first) = (input.state.space, part(input)?);
    let mut rest = Vec::new();
    while next(input, sign)?.is_some() {
        rest.push(part(input)?.condition(space)?);
    }
    if rest.is_empty() {
        return Ok(first);
    }
    rest.insert(0, first.condition(space)?);
    Ok(Operand::Condition(join(rest)))
}

fn comparison(input: &mut Input) -> Result<Operand, Fault> {
    let left = sum(input)?;
    let relation = alt((
        "<=".value(Relation::AtMost),
        ">=".value(Relation::AtLeast),
        "==".value(Relation::Equal),
        "!=".value(Relation::Unequal),
        "<".value(Relation::Below),
        ">".value(Relation::Above),
    ));
    let Some(relation) = next(input, relation)? else { return Ok(left) };
    Ok(Operand::Condition(left.compare(relation, sum(input)?, input.state.space)?))
}

fn sum(input: &mut Input) -> Result<Operand, Fault> {
    let product: Rule =
        |input| chain(input, [("*", Operator::Multiply), ("/", Operator::Divide)], prefixed);
    chain(input, [("+", Operator::Add), ("-", Operator::Subtract)], product)
}

fn chain(
    input: &mut Input,
    [a, b]: [(&'static str, Operator); 2],
    part: Rule,
) -> Result<Operand, Fault> {
    let (space, first) = (input.state.space, part(input)?);
    let mut rest = Vec::new();
    while let Some(operator) = next(input, alt((a.0.value(a.1), b.0.value(b.1))))? {
        rest.push((operator, part(input)?.number(space)?));
    }
    if rest.is_empty() {
        return Ok(first);
    }
    Ok(Operand::Number(Node::Chain(first.number(space)?.into(), rest)))
}

/// Every way to nest passes through here, so this is where depth is limited.
fn prefixed(input: &mut Input) -> Result<Operand, Fault> {
    if input.state.depth > limits::EXPRESSION_DEPTH {
        return Err(format!("it nests more than {} deep", limits::EXPRESSION_DEPTH).into());
    }
    input.state.depth += 1;
    let space = input.state.space;
    let operand = match next(input, one_of(['-', '!']))? {
        Some('-') => prefixed(input)?.negated(space)?,
        Some(_) => Operand::Condition(Node::Not(prefixed(input)?.condition(space)?.into())),
        None => power(input)?,
    };
    input.state.depth -= 1;
    Ok(operand)
}

fn power(input: &mut Input) -> Result<Operand, Fault> {
    let (space, base) = (input.state.space, atom(input)?);
    if next(input, alt(("^", "**")))?.is_none() {
        return Ok(base);
    }
    let exponent = vec![(Operator::Power, prefixed(input)?.number(space)?)];
    Ok(Operand::Number(Node::Chain(base.number(space)?.into(), exponent)))
}

fn atom(input: &mut Input) -> Result<Operand, Fault> {
    let quoted = |mark: char| delimited(mark, take_till(0.., mark), mark);
    let word = (
        one_of(|first: char| first.is_alphabetic() || first == '_'),
        take_while(0.., |each: char| each.is_alphanumeric() || each == '_'),
    );
    if next(input, '(')?.is_some() {
        let inner = any(input)?;
        return next(input, ')')?.map(|_| inner).ok_or_else(|| expected("`)`", input));
    }
    if let Some(level) = next(input, alt((quoted('"'), quoted('\''))))? {
        return Ok(Operand::Literal(level.into()));
    }
    if let Some(name) = next(input, quoted('`'))? {
        return parameter(name, input);
    }
    match next(input, word.take())? {
        Some(name) if next(input, '(')?.is_some() => call(name, input),
        Some(flag @ ("true" | "false")) => Ok(Operand::Literal(Value::Flag(flag == "true"))),
        Some(name) => parameter(name, input),
        None => next(input, float.map(Value::Real))?
            .map(Operand::Literal)
            .ok_or_else(|| expected("a number, a name or a quoted level", input)),
    }
}

fn parameter(name: &str, input: &mut Input) -> Result<Operand, Fault> {
    let space = input.state.space;
    let axis = space.index_of(name).map_err(|unknown| {
        let is_start = space.names.iter().any(|known| known.starts_with(name));
        let advice = "; write a name that has spaces or signs between backticks";
        format!("{unknown}{}", if is_start { advice } else { "" })
    })?;
    input.state.named.insert(axis);
    Ok(Operand::Parameter(axis))
}

fn call(name: &str, input: &mut Input) -> Result<Operand, Fault> {
    let (space, function) = (input.state.space, name.parse::<super::Function>()?);
    let mut arguments = vec![any(input)?];
    while next(input, ',')?.is_some() {
        arguments.push(any(input)?);
    }
    next(input, ')')?.ok_or_else(|| expected("`,` or `)`", input))?;
    Ok(Operand::Number(function.call(name, arguments, space)?))
}
