//! The numbers and byte strings that an SPSS file is made of, in either byte order.

/// Why a file cannot be read.
pub(super) type Parsed<T> = Result<T, &'static str>;

/// The bytes not yet read.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub(super) rest: &'a [u8],
    pub(super) is_big_endian: bool,
}

impl<'a> Fields<'a> {
    /// Other bytes of the same file.
    pub(super) fn of<'b>(&self, bytes: &'b [u8]) -> Fields<'b> {
        Fields {
            rest: bytes,
            is_big_endian: self.is_big_endian,
        }
    }

    pub(super) fn bytes(&mut self, length: usize) -> Parsed<&'a [u8]> {
        self.rest
            .split_off(..length)
            .ok_or("a record runs past its end")
    }

    fn little_endian<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let mut digits = [0; N];
        digits.copy_from_slice(self.bytes(N)?);
        if self.is_big_endian {
            digits.reverse();
        }
        Ok(digits)
    }

    pub(super) fn byte(&mut self) -> Parsed<usize> {
        Ok(self.bytes(1)?[0].into())
    }

    pub(super) fn integer(&mut self) -> Parsed<i32> {
        self.little_endian().map(i32::from_le_bytes)
    }

    pub(super) fn count(&mut self) -> Parsed<usize> {
        usize::try_from(self.integer()?).map_err(|_| "a length is negative")
    }

    /// A position in the file.
    pub(super) fn offset(&mut self) -> Parsed<usize> {
        usize::try_from(i64::from_le_bytes(self.little_endian()?))
            .map_err(|_| "a position is negative")
    }

    pub(super) fn number(&mut self) -> Parsed<f64> {
        self.little_endian().map(f64::from_le_bytes)
    }

    /// A length, and then so many bytes.
    pub(super) fn counted(&mut self) -> Parsed<&'a [u8]> {
        let length = self.count()?;
        self.bytes(length)
    }

    /// A number as this file would store it.
    pub(super) fn stored(&self, number: f64) -> [u8; 8] {
        match self.is_big_endian {
            true => number.to_be_bytes(),
            false => number.to_le_bytes(),
        }
    }
}

/// Without the spaces or zeros that fill a field to its width.
pub(super) fn unpadded(bytes: &[u8]) -> &[u8] {
    let last = bytes.iter().rposition(|byte| !matches!(byte, b' ' | 0));
    &bytes[..last.map_or(0, |last| last + 1)]
}
