//! Recording an uploaded sheet of results.

use bayesopt::operation::Campaign;
use bayesopt::sheet::{self, Rules, sd_field};
use bayesopt::table::{Doubt, Overview, Role, Table};
use bayesopt::{Error, Optimizer};
use serde_json::{Value, json};

use crate::dashboard::fields::Fields;
use crate::dashboard::mistake::{Mistake, Result};
use crate::dashboard::uploads::{
    Uploads, deviation_of, meaning_question, spelling_question, with_marks,
};

const OWN_IDS: &str = "The ids are my own: add the new rows";

/// Tells the sheet in the field `file`, as the other fields say to.
pub fn tell(campaign: &mut Campaign, fields: &Fields, uploads: &Uploads) -> Result<Value> {
    let upload = uploads.named_in(fields, "file")?.ok_or_else(|| Mistake::new("choose a file"))?;
    let (mut table, overview) = (upload.table(fields)?, upload.overview(fields).ok());
    if let Some(overview) = &overview {
        misspelling(&table, overview, fields, &campaign.optimizer).map_or(Ok(()), Err)?;
        stray_text(&table, overview, &campaign.optimizer).map_or(Ok(()), Err)?;
        table = with_deviations(table, overview, &campaign.optimizer)?;
    }
    whose_ids(&table, fields, &campaign.optimizer).map_or(Ok(()), Err)?;
    let rules = Rules { amend: fields.is_on("amend"), past: fields.is_on("past") };
    let worksheets = overview.as_ref().map_or(&[][..], |it| &it.worksheets);
    let summary = sheet::tell(campaign, &table, rules).map_err(|it| question(it, worksheets))?;
    Ok(json!({"note": format!("{}: {summary}.", upload.name)}))
}

/// A laboratory that has numbered its own rows `ID` before must not have them taken for trials.
fn whose_ids(table: &Table, stated: &Fields, optimizer: &Optimizer) -> Option<Mistake> {
    let heading = table.heading_of("id").filter(|_| !stated.has("past"))?;
    optimizer.trials().iter().any(|trial| trial.notes().contains_key(heading)).then(|| {
        Mistake::new(format!("whose numbers are under `{heading}`?"))
            .choice(OWN_IDS, [("past", "yes")])
            .choice("They are this page's trial numbers", [("past", "")])
    })
}

fn misspelling(
    table: &Table,
    overview: &Overview,
    stated: &Fields,
    optimizer: &Optimizer,
) -> Option<Mistake> {
    optimizer.space().axes().iter().find_map(|axis| {
        let known = Vec::from_iter(axis.parameter().levels()?.iter().map(ToString::to_string));
        let heading = table.heading_of(axis.name())?;
        let column = overview.columns.iter().find(|it| it.name == heading)?;
        column.slips_from(&known).into_iter().find_map(|it| spelling_question(column, it, stated))
    })
}

fn stray_text(table: &Table, overview: &Overview, optimizer: &Optimizer) -> Option<Mistake> {
    optimizer.setup().measured_outcomes().into_iter().find_map(|name| {
        let heading = table.heading_of(name)?;
        let column = overview.columns.iter().find(|it| it.name == heading)?;
        column.doubts.iter().find_map(|doubt| match doubt {
            Doubt::NotANumber { line, cell } => Some(meaning_question(column, *line, cell)),
            _ => None,
        })
    })
}

/// A column such as `SD` is an outcome's deviation, unless the study keeps it as a note.
fn with_deviations(mut table: Table, overview: &Overview, optimizer: &Optimizer) -> Result<Table> {
    let (outcomes, mut before) = (optimizer.setup().measured_outcomes(), Vec::new());
    for column in &overview.columns {
        let (heading, is_it) =
            (&column.name, |name: &str| table.heading_of(name) == Some(&column.name));
        before.extend(outcomes.iter().filter(|name| is_it(name)));
        let is_taken = || {
            optimizer.space().axes().iter().any(|axis| is_it(axis.name()))
                || outcomes.iter().any(|name| is_it(name) || is_it(&sd_field(name, optimizer)))
                || optimizer.trials().iter().any(|trial| trial.notes().contains_key(heading))
        };
        if column.role == Role::Deviation
            && !is_taken()
            && let Some(name) =
                deviation_of(heading, &before, &outcomes).map(|it| sd_field(it, optimizer))
            && !table.has(&name)
        {
            table = table.renamed(heading, &name)?;
        }
    }
    Ok(table)
}

/// Where the command line would advise an option, the page offers it as an answer.
fn question(error: Error, worksheets: &[String]) -> Mistake {
    let (text, mistake) = (error.to_string(), Mistake::from(error));
    if text.contains("`decimal`") {
        with_marks(mistake)
    } else if text.contains("use --amend") {
        mistake
            .choice("Replace results with the sheet's", [("amend", "yes")])
            .choice(OWN_IDS, [("past", "yes")])
    } else if text.contains("use --past") {
        mistake.choice(OWN_IDS, [("past", "yes")])
    } else if text.contains("is not one of its values") {
        Mistake::new(format!(
            "{} Correct the sheet, or add that level in the set-up",
            mistake.message
        ))
    } else {
        let names = worksheets.iter().filter(|_| worksheets.len() > 1);
        names
            .fold(mistake, |it, name| it.choice(format!("Read `{name}`"), [("worksheet", &**name)]))
    }
}
