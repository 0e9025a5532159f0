//! Excel's workbooks.

use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xlsx};

use super::{Cell, Result, Workbook};

pub(super) fn read(packed: &[u8], workbook: &mut Workbook) -> Result<()> {
    let mut file = Xlsx::new(Cursor::new(packed))?;
    let mut sheets = file.sheets_metadata().to_vec();
    sheets.retain(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
    for sheet in sheets {
        let mut cells = file.worksheet_cells_reader(&sheet.name)?;
        let is_percentage = Vec::from_iter(cells.styles().iter().map(shows_percentage));
        workbook.start(sheet.name);
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let number =
                if is_percentage.get(style) == Some(&true) { Cell::Share } else { Cell::Number };
            let value = match cell.get_value() {
                DataRef::Empty => continue,
                DataRef::Int(value) => number(*value as f64),
                DataRef::Float(value) => number(*value),
                DataRef::DateTime(date) => Cell::Text(iso(date)),
                other => Cell::Text(calamine::Data::from(other.clone()).to_string()),
            };
            let (row, column) = cell.get_position();
            workbook.put(row as usize, column as usize, &value)?;
        }
    }
    Ok(())
}

/// A `%` that is quoted or escaped is only a letter, and does not scale the number.
fn shows_percentage(style: &Style) -> bool {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    let mut unquoted = code.split('"').step_by(2);
    unquoted.any(|part| part.replace("\\%", "").replace("_%", "").contains('%'))
}

/// A date or time as text, so that it is never taken for a number.
fn iso(moment: &ExcelDateTime) -> String {
    let seconds = (moment.as_f64() * 86_400.0).round() as i64;
    if moment.is_duration() || !(1.0..3e6).contains(&moment.as_f64()) {
        return format!("{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let date = format!("{year}-{month:02}-{day:02}");
    if seconds % 86_400 == 0 { date } else { format!("{date}T{hour:02}:{minute:02}:{second:02}") }
}
