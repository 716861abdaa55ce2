//! Looks at eight bytes at once, as one little-endian word.
//!
//! Cells differ in length, so a loop over their bytes ends where the processor cannot foresee.
//! That, and not the arithmetic, is most of the cost of reading a large file.

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The position of the first of these bytes in the word, or 8.
#[inline]
fn first_in<const N: usize>(word: u64, bytes: [u8; N]) -> usize {
    // Subtracting 1 sets the top bit of a zero byte, and of no byte before the first such.
    let zeros = |x: u64| x.wrapping_sub(repeated(1)) & !x;
    let found = bytes
        .iter()
        .fold(0, |found, &byte| found | zeros(word ^ repeated(byte)));
    (found & repeated(0x80)).trailing_zeros() as usize / 8
}

/// The position of the first of these bytes in the text, or its length.
#[inline]
pub(in crate::data) fn find_any<const N: usize>(text: &[u8], bytes: [u8; N]) -> usize {
    let mut passed = 0;
    while let Some(word) = text[passed..].first_chunk() {
        let position = first_in(u64::from_le_bytes(*word), bytes);
        if position < 8 {
            return passed + position;
        }
        passed += 8;
    }
    passed
        + text[passed..]
            .iter()
            .take_while(|byte| !bytes.contains(byte))
            .count()
}

/// The digits of a decimal of four to eight bytes as a whole number, and how many follow its point.
#[inline]
pub(super) fn short_decimal(text: &[u8], mark: u8) -> Option<(i64, usize)> {
    let length = Some(text.len()).filter(|&length| length <= 8)?;
    let (start, end) = (
        u32::from_le_bytes(*text.first_chunk()?),
        u32::from_le_bytes(*text.last_chunk()?),
    );
    // The text at the top of the word, after zeros.
    let word = u64::from(end) << 32
        | u64::from(start) << (64 - 8 * length)
        | repeated(b'0') >> 8 >> (8 * length - 8);
    let (digits, decimals) = match first_in(word, [mark]) {
        8 => (word, 0),
        7 => return None,
        point => {
            let before = (1 << (8 * point)) - 1;
            (
                word & !before << 8 | (word & before) << 8 | u64::from(b'0'),
                7 - point,
            )
        }
    };
    let values = digits.wrapping_sub(repeated(b'0'));
    if (values | values.wrapping_add(repeated(0x80 - 10))) & repeated(0x80) != 0 {
        return None;
    }
    let pairs = (values * 10 + (values >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((((fours & 0xFFFF) * 10_000 + (fours >> 32)) as i64, decimals))
}
