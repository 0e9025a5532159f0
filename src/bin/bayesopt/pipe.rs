//! `bayesopt pipe`: one JSON request a line in, one answer a line out.

use std::io::{self, BufRead, Read, Write};

use bayesopt::limits::{REQUEST_BYTES, REQUEST_VALUES};
use bayesopt::operation::Session;
use serde_json::json;

/// Answers requests until the input ends.
pub fn serve(mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let (mut session, mut line) = (Session::default(), Vec::new());
    while input.by_ref().take(REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let answer = if line.len() > REQUEST_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Some(Err(format!("a request may have at most {REQUEST_BYTES} bytes")))
        } else if text.iter().filter(|byte| b",[{".contains(byte)).count() > REQUEST_VALUES {
            Some(Err(format!("a request may have at most {REQUEST_VALUES} values")))
        } else if text.is_empty() {
            None
        } else {
            let request = serde_json::from_slice(text).map_err(|error| unreadable(text, &error));
            Some(
                request.and_then(|request| {
                    session.perform(request).map_err(|error| error.to_string())
                }),
            )
        };
        if let Some(answer) = answer {
            let mut bytes = match answer {
                Ok(answer) => serde_json::to_vec(&answer)?,
                Err(error) => serde_json::to_vec(&json!({"error": error}))?,
            };
            bytes.push(b'\n');
            output.write_all(&bytes)?;
            output.flush()?;
        }
        line.clear();
    }
    Ok(())
}

/// Python writes NaN and Infinity into JSON without complaint, so those get advice.
fn unreadable(text: &[u8], error: &serde_json::Error) -> String {
    let rest = text.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let advice = if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") {
        "; JSON has no NaN or Infinity, so send null for a failed result"
    } else {
        ""
    };
    format!("the request cannot be read: {error}{advice}")
}
