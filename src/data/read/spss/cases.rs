//! The cases of an SPSS file, unpacked one at a time.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::dictionary::{Compression, Dictionary, SLOT};
use super::fields::{Fields, Parsed};

/// What stands for a number that is missing without a code.
pub(super) const SYSTEM_MISSING: f64 = f64::MIN;

const CUT_SHORT: &str = "its last case is incomplete";

pub(super) struct Cases<'a> {
    fields: Fields<'a>,
    /// None where the cases are not compressed.
    bias: Option<f64>,
    /// What is left of the current group of eight bytecodes.
    codes: &'a [u8],
    case: Vec<u8>,
}

impl<'a> Cases<'a> {
    pub(super) fn new(dictionary: &Dictionary<'_>, fields: Fields<'a>) -> Self {
        Self {
            fields,
            bias: (dictionary.compression != Compression::None).then_some(dictionary.bias),
            codes: &[],
            case: vec![0; dictionary.case_bytes()],
        }
    }

    /// The next case, as an uncompressed file would store it.
    pub(super) fn next(&mut self) -> Parsed<Option<&[u8]>> {
        let Some(bias) = self.bias else {
            return match self.fields.rest {
                [] => Ok(None),
                _ => (self.fields.bytes(self.case.len()).map(Some)).map_err(|_| CUT_SHORT),
            };
        };
        for start in (0..self.case.len()).step_by(SLOT) {
            let slot = match self.next_code() {
                None | Some(252) if start == 0 => return Ok(None),
                None | Some(252) => return Err(CUT_SHORT),
                Some(253) => self.fields.bytes(SLOT).map_err(|_| CUT_SHORT)?,
                Some(254) => &[b' '; SLOT],
                Some(255) => &self.fields.stored(SYSTEM_MISSING),
                Some(code) => &self.fields.stored(f64::from(code) - bias),
            };
            self.case[start..start + SLOT].copy_from_slice(slot);
        }
        Ok(Some(&self.case))
    }

    /// Zeros are padding.
    fn next_code(&mut self) -> Option<u8> {
        loop {
            match self.codes.split_off_first() {
                Some(0) => {}
                Some(&code) => return Some(code),
                None => self.codes = self.fields.bytes(SLOT).ok()?,
            }
        }
    }
}

/// The zlib blocks of a `.zsav` file, each with the size that it unpacks to. `header` is what
/// follows the dictionary.
pub(super) fn blocks<'a>(file: &'a [u8], mut header: Fields<'a>) -> Parsed<Vec<(&'a [u8], usize)>> {
    let from = |offset: usize| file.get(offset..).ok_or("a block lies past its end");
    let (_own_offset, trailer_offset) = (header.offset()?, header.offset()?);
    let mut trailer = header.of(from(trailer_offset)?);
    let _bias_and_block_size = trailer.bytes(20)?;
    let (mut blocks, mut end) = (Vec::new(), 0);
    for _ in 0..trailer.count()? {
        let (_unpacked_offset, offset) = (trailer.offset()?, trailer.offset()?);
        let (unpacked_size, size) = (trailer.count()?, trailer.count()?);
        if offset < end {
            return Err("its blocks overlap");
        }
        blocks.push((header.of(from(offset)?).bytes(size)?, unpacked_size));
        end = offset + size;
    }
    Ok(blocks)
}

pub(super) fn unpacked(blocks: &[(&[u8], usize)]) -> Parsed<Vec<u8>> {
    let mut bytecode = Vec::new();
    for &(block, size) in blocks {
        let mut unpacking = ZlibDecoder::new(block).take(size as u64 + 1);
        if unpacking.read_to_end(&mut bytecode).ok() != Some(size) {
            return Err("a block cannot be unpacked");
        }
    }
    Ok(bytecode)
}
