//! The OpenTelemetry Collector's file exporter puts the length of each message before it, unless
//! that is plain JSON. Without the lengths, the messages make a valid stream of their own kind.

use std::io::{self, ErrorKind, Read};

const LENGTH_BYTES: usize = 4;

/// A length below 256 MiB, and then protobuf, JSON or zstd.
pub fn is_framed(opening: &[u8]) -> bool {
    let [0..=0x0f, _, _, _, message @ ..] = opening else {
        return false;
    };
    let starts_as_request = matches!(
        message,
        [0x0a, _, ..] | [b'{', b'"', ..] | [0x28, 0xb5, 0x2f, 0xfd, ..]
    );
    // Text may start with blank lines, which are small bytes too.
    starts_as_request
        && !opening[..LENGTH_BYTES]
            .iter()
            .all(|byte| byte.is_ascii_whitespace() || byte.is_ascii_graphic())
}

pub struct Unframed<R>(io::Take<R>);

impl<R: Read> Unframed<R> {
    pub fn new(reader: R) -> Self {
        Self(reader.take(0))
    }
}

impl<R: Read> Read for Unframed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.0.limit() == 0 {
            let mut length = [0; LENGTH_BYTES];
            if self.0.get_mut().read(&mut length[..1])? == 0 {
                return Ok(0);
            }
            self.0.get_mut().read_exact(&mut length[1..])?;
            self.0.set_limit(u32::from_be_bytes(length).into());
        }
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}
