//! Numbers as R, Python and spreadsheets write them.

/// Ways to write a missing value.
const MISSING: [&str; 9] = ["", "NA", "N/A", "#N/A", "NaN", "null", "None", ".", "-"];

/// Whether `cell` is empty, `NA` or the like.
pub(super) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|missing| cell.eq_ignore_ascii_case(missing.as_bytes()))
}

/// Up to nine digits and nothing else, which is nearly every cell.
#[inline]
pub(in crate::input) fn digits(cell: &[u8]) -> Option<u32> {
    if cell.is_empty() || cell.len() > 9 {
        return None;
    }
    cell.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + u32::from(byte - b'0')))
}

/// A number with a decimal point or comma, or NaN for a missing value.
pub(in crate::input) fn decimal(cell: &[u8]) -> Option<f64> {
    if let Some(whole) = digits(cell) {
        return Some(whole.into());
    }
    fast_float2::parse(cell).ok().or_else(|| {
        if is_missing(cell) {
            return Some(f64::NAN);
        }
        fast_float2::parse(str::from_utf8(cell).ok()?.replace(',', ".").replace('\u{2212}', "-")).ok()
    })
}

/// A coordinate: `1000000`, `1e+06`, `1000000.0` or `1,000,000`.
#[inline]
pub(in crate::input) fn position(cell: &[u8]) -> Option<u32> {
    digits(cell).or_else(|| {
        let value = if is_grouped(cell) {
            decimal(&cell.iter().copied().filter(u8::is_ascii_digit).collect::<Vec<_>>())?
        } else {
            decimal(cell)?
        };
        (value.fract() == 0.0 && (0.0..=f64::from(i32::MAX)).contains(&value)).then_some(value as u32)
    })
}

/// Whether `cell` could be a whole number with its thousands set apart, as in `1,234` or `12.345.678`.
pub(in crate::input) fn is_grouped(cell: &[u8]) -> bool {
    let text = str::from_utf8(cell).unwrap_or_default();
    let mut groups = text.split([',', '.', '\'', ' ', '\u{A0}', '\u{202F}']).map(str::as_bytes);
    let leads = groups.next().is_some_and(|first| first.len() <= 3 && digits(first) > Some(0));
    leads && cell.len() > 4 && groups.all(|group| group.len() == 3 && digits(group).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_position_agree() {
        for cell in ["1000000", "1e+06", "1,00E+06", "1000000.0", "1,000,000", "1.000.000", "1\u{A0}000\u{A0}000"] {
            assert_eq!(position(cell.as_bytes()), Some(1_000_000), "{cell}");
        }
        for cell in ["", "NA", "-5", "1.5", "1e12", "12x"] {
            assert_eq!(position(cell.as_bytes()), None, "{cell}");
        }
    }

    #[test]
    fn decimals_take_a_point_or_a_comma() {
        for cell in ["-0.25", "-0,25", "-2.5e-01", "\u{2212}0.25"] {
            assert_eq!(decimal(cell.as_bytes()), Some(-0.25), "{cell}");
        }
        assert!(decimal(b"na").unwrap().is_nan());
        assert_eq!(decimal(b"1,234.5"), None);
    }
}
