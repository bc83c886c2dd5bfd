//! Dates as people type them.

use jiff::civil::Date;

/// Formats that cannot be misread.
const CLEAR: [&str; 7] = ["%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"];
const DAY_FIRST: [&str; 2] = ["%d %m %Y", "%d %m %y"];
const MONTH_FIRST: [&str; 2] = ["%m %d %Y", "%m %d %y"];

/// Reads a column of dates. Day and month are taken to have one order throughout, so `25/03/2024` in one row makes
/// `01/02/2024` in another the first of February.
pub(super) fn parse_column(cells: &[&str]) -> Vec<Result<Date, &'static str>> {
    let readings: Vec<[Option<Date>; 2]> = cells.iter().map(|cell| readings(cell)).collect();
    let shown = |order: usize| readings.iter().any(|dates| dates[order].is_some() && dates[1 - order].is_none());
    let shown = [shown(0), shown(1)];
    let settle = |dates: &[Option<Date>; 2]| match (*dates, shown) {
        ([None, None], _) => Err("is not a date; write it as YYYY-MM-DD"),
        ([Some(date), None] | [None, Some(date)], _) => Ok(date),
        ([Some(date), other], _) if other == Some(date) => Ok(date),
        ([Some(date), _], [true, false]) | ([_, Some(date)], [false, true]) => Ok(date),
        _ => Err("could have its day or its month first; write it as YYYY-MM-DD"),
    };
    readings.iter().map(settle).collect()
}

/// The cell read with its day first, and with its month first.
fn readings(cell: &str) -> [Option<Date>; 2] {
    // A time of day, if there is one, starts at the last space or `T` before its first colon.
    let date = cell.split_once(':').and_then(|(head, _)| head.rsplit_once([' ', 'T'])).map_or(cell, |(date, _)| date);
    let words =
        date.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let parse = |format: &&str| Date::strptime(format, &words).ok().filter(|date| (1900..2200).contains(&date.year()));
    [DAY_FIRST, MONTH_FIRST].map(|formats| CLEAR.iter().chain(&formats).find_map(parse))
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::civil::date;

    #[test]
    fn clear_spellings_agree() {
        let cells =
            ["2024-03-05", "2024/3/5", "20240305", "5 Mar 2024", "05-MAR-24", "March 5, 2024", "2024-03-05T10:30:00Z"];
        assert_eq!(parse_column(&cells), [Ok(date(2024, 3, 5)); 7]);
    }

    #[test]
    fn the_column_settles_the_order_or_the_date_is_refused() {
        assert_eq!(parse_column(&["01/02/2024", "25/03/2024"])[0], Ok(date(2024, 2, 1)));
        assert_eq!(parse_column(&["1/2/24", "3/25/24"])[0], Ok(date(2024, 1, 2)));
        assert!(parse_column(&["01/02/2024", "03/04/2024"])[0].is_err());
        assert!(parse_column(&["01/02/2024", "25/03/2024", "03/25/2024"])[0].is_err());
        assert!(parse_column(&["2024-02-30", "45356"]).iter().all(Result::is_err));
    }
}
