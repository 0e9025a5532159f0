//! From the bytes of a CSV file to records.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ErrorKind, ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::record::Record;

/// A last line that counts as empty. Only a quote that is never closed takes it into a cell.
const END: &str = "\n\u{1a}";

/// The decoder for a file's encoding, judged by a megabyte from its first letter beyond ASCII.
pub(super) fn decoder(bytes: impl Read) -> io::Result<DecodeReaderBytesBuilder> {
    const BLOCK: u64 = 1 << 16;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut bytes, mut block, mut judged) = (bytes.chain(END.as_bytes()), Vec::new(), 0);
    while judged < 16 && bytes.by_ref().take(BLOCK).read_to_end(&mut block)? > 0 {
        judged += usize::from(detector.feed(&block, false));
        block.clear();
    }
    // Without a Western hint, a lone `µ` or `°` is taken for a letter of another script.
    let encoding = detector.guess(Some(b"fr"), Utf8Detection::Allow);
    let mut decoder = DecodeReaderBytesBuilder::new();
    // UTF-8 passes as it is, so that a later fault in it is an error and not a `�`.
    decoder.encoding(Some(encoding).filter(|it| it.name() != "UTF-8"));
    decoder.bom_override(true).utf8_passthru(true).strip_bom(true);
    Ok(decoder)
}

/// The records of UTF-8 text, empty ones too.
pub(super) fn records(
    text: impl Read,
    delimiter: u8,
) -> impl Iterator<Item = Result<Record, String>> {
    let text = LineFeeds { inner: text.chain(END.as_bytes()), after_return: false };
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text);
    let mut cells = StringRecord::new();
    std::iter::from_fn(move || {
        let read = reader.read_record(&mut cells);
        // A record's own position is that of any empty lines before it, so count back from its end.
        let has_open_quote = cells.as_slice().ends_with(END);
        let spanned = cells.as_slice().matches('\n').count() + usize::from(!has_open_quote);
        let line = reader.position().line().saturating_sub(spanned as u64);
        match read {
            Ok(found) => found.then(|| {
                Ok(Record { line, cells: cells.clone(), numbers: Vec::new(), has_open_quote })
            }),
            Err(error) if matches!(error.kind(), ErrorKind::Utf8 { .. }) => Some(Err(format!(
                "line {line} is in another encoding than the rest; save the file as CSV UTF-8"
            ))),
            Err(error) => Some(Err(error.to_string())),
        }
    })
}

/// Ends every line with a line feed alone, which is all that the CSV reader counts.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (count, mut kept) = (self.inner.read(buffer)?, 0);
            for at in 0..count {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
