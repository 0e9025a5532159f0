//! OpenDocument spreadsheets. calamine reads these too, but does not say which cells are
//! percentages, and so would give 0.85 for 85%.

use std::io::BufRead;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Cell, Result, Workbook};

pub(super) fn read(content: impl BufRead, workbook: &mut Workbook) -> Result<()> {
    let (mut xml, mut buffer) = (Reader::from_reader(content), Vec::new());
    xml.config_mut().expand_empty_elements = true;
    let (mut rows, mut column) = (0..0_usize, 0_usize);
    let (mut style, mut hidden_styles) = (None, Vec::new());
    // The filled cells of the current row, each with the columns that it is repeated over.
    let mut cells = Vec::new();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) => match tag.name().as_ref() {
                "style:style" => style = attribute(&tag, "style:name")?,
                "style:table-properties"
                    if attribute(&tag, "table:display")?.as_deref() == Some("false") =>
                {
                    hidden_styles.push(style.clone());
                }
                "table:table" if hidden_styles.contains(&attribute(&tag, "table:style-name")?) => {
                    xml.read_to_end_into(tag.name(), &mut Vec::new())?;
                }
                "table:table" => {
                    workbook.start(attribute(&tag, "table:name")?.unwrap_or_default());
                    rows = 0..0;
                }
                "table:table-row" => {
                    let repeats = count(&tag, "table:number-rows-repeated")?;
                    (rows, column) = (rows.end..rows.end.saturating_add(repeats), 0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let end = column.saturating_add(count(&tag, "table:number-columns-repeated")?);
                    let filled = cell(&tag, text(&mut xml)?)?.filter(|_| column < end);
                    cells.extend(filled.map(|cell| (column..end, cell)));
                    column = end;
                }
                _ => {}
            },
            Event::End(tag) if tag.name().as_ref() == "table:table-row" && !cells.is_empty() => {
                for row in rows.clone() {
                    for (columns, cell) in &cells {
                        columns.clone().try_for_each(|column| workbook.put(row, column, cell))?;
                    }
                }
                cells.clear();
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// The value of a cell that shows `text`, unless it is empty.
fn cell(tag: &BytesStart, text: String) -> Result<Option<Cell>> {
    let value = |name: &str| -> Result<String> { Ok(attribute(tag, name)?.unwrap_or_default()) };
    let text = match value("office:value-type")?.as_str() {
        _ if value("calcext:value-type")? == "error" => text,
        "float" | "currency" => return Ok(Some(Cell::Number(value("office:value")?.parse()?))),
        "percentage" => return Ok(Some(Cell::Share(value("office:value")?.parse()?))),
        "date" => value("office:date-value")?,
        "boolean" => value("office:boolean-value")?,
        _ => text,
    };
    Ok((!text.trim().is_empty()).then_some(Cell::Text(text)))
}

/// The text up to the end of the current cell, without its comments and drawings.
fn text(xml: &mut Reader<impl BufRead>) -> Result<String> {
    let (mut text, mut buffer, mut depth) = (String::new(), Vec::new(), 0);
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) if !tag.name().as_ref().starts_with("text:") => {
                xml.read_to_end_into(tag.name(), &mut Vec::new())?;
            }
            Event::Start(tag) => {
                depth += 1;
                match tag.name().as_ref() {
                    "text:p" | "text:line-break" if !text.is_empty() => text.push('\n'),
                    "text:s" | "text:tab" => text += &" ".repeat(count(&tag, "text:c")?.min(16)),
                    _ => {}
                }
            }
            Event::Text(part) if depth > 0 => text += &part.xml10_content(),
            Event::GeneralRef(name) => text += &unescape(&format!("&{};", name.xml10_content()))?,
            Event::End(_) if depth > 0 => depth -= 1,
            Event::End(_) => return Ok(text),
            Event::Eof => return Err("it ends in the middle of a cell".into()),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>> {
    let found = tag.try_get_attribute(name)?;
    Ok(found.map(|it| it.normalized_value(XmlVersion::Implicit1_0)).transpose()?.map(Into::into))
}

fn count(tag: &BytesStart, name: &str) -> Result<usize> {
    Ok(attribute(tag, name)?.map_or(Ok(1), |count| count.parse())?)
}
