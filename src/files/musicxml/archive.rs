//! Compressed MusicXML: a zip archive whose `META-INF/container.xml` names the score.

use std::io::{Cursor, Read, Write};
use std::sync::Arc;

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{encoding, xml};
use crate::error::Error;
use crate::files::limits;
use crate::system::message::quoted;

const MIMETYPE: &str = "mimetype";
const CONTAINER: &str = "META-INF/container.xml";
const SCORE: &str = "score.musicxml";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The score's bytes. Without a container, it is the first XML file.
pub fn unpack(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let name = score_name(&mut archive)?;
    entry(&mut archive, &name)
}

/// The archive with its score left empty, if it holds other files, such as pictures, parts or a recording.
pub fn attachments(bytes: &[u8]) -> Result<Option<Arc<[u8]>>, Error> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let score = score_name(&mut archive)?;
    let is_usual = |name: &str| [MIMETYPE, CONTAINER, &score].contains(&name) || name.ends_with('/');
    if archive.file_names().flatten().all(|name| is_usual(&name)) {
        return Ok(None);
    }
    Ok(Some(pack_with(&[], Some(bytes))?.into()))
}

fn damaged(error: ZipError) -> Error {
    Error::invalid(format!("it is a zip archive that is damaged or cut short ({error})"))
}

fn score_name(archive: &mut Archive) -> Result<String, Error> {
    let name = if archive.index_for_name(CONTAINER).is_some() {
        let container = encoding::decode(&entry(archive, CONTAINER)?);
        let document = xml::parse(&container).map_err(|error| error.within(CONTAINER))?;
        document.descendants().find_map(|node| node.attribute("full-path")).map(String::from)
    } else {
        let is_score =
            |name: &str| (name.ends_with(".xml") || name.ends_with(".musicxml")) && !name.starts_with(['_', '[']);
        archive.file_names().flatten().find(|name| is_score(name)).map(String::from)
    };
    name.ok_or_else(|| Error::invalid("it is a zip archive with no MusicXML score in it"))
}

fn entry(archive: &mut Archive, name: &str) -> Result<Vec<u8>, Error> {
    let place = format!("{} in the archive", quoted(name));
    let file = archive.by_name(name).map_err(|error| Error::invalid_at(&place, &error).because(error))?;
    let mut bytes = Vec::new();
    // The size that an archive states may be false, so the bytes are counted.
    file.take(limits::MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::invalid_at(&place, &error).because(error))?;
    limits::check_bytes(bytes.len()).map_err(|error| error.at(&place))?;
    Ok(bytes)
}

/// An archive in which `score` takes the place of the `original` archive's own. The other files are copied without
/// being unpacked. It holds no date, so the same score gives the same bytes.
pub fn pack_with(score: &[u8], original: Option<&[u8]>) -> Result<Vec<u8>, Error> {
    let mut original = original.map(|bytes| ZipArchive::new(Cursor::new(bytes))).transpose().map_err(damaged)?;
    let name = original.as_mut().map_or(Ok(SCORE.into()), score_name)?;
    let container = match original.as_mut().filter(|original| original.index_for_name(CONTAINER).is_some()) {
        Some(original) => entry(original, CONTAINER)?,
        None => container_for(&name).into_bytes(),
    };
    let entries = [
        (MIMETYPE, b"application/vnd.recordare.musicxml".as_slice(), CompressionMethod::Stored),
        (CONTAINER, &container, CompressionMethod::Deflated),
        (&name, score, CompressionMethod::Deflated),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, method) in entries {
        archive.start_file(name, SimpleFileOptions::DEFAULT.compression_method(method)).map_err(Error::of_encoder)?;
        archive.write_all(bytes)?;
    }
    if let Some(original) = &mut original {
        let written = entries.map(|(name, ..)| original.index_for_name(name));
        let mut copied_bytes = 0;
        for index in (0..original.len()).filter(|&index| !written.contains(&Some(index))) {
            let file = original.by_index_raw(index).map_err(damaged)?;
            copied_bytes = file.compressed_size().saturating_add(copied_bytes);
            limits::check_attachments(copied_bytes)?;
            archive.raw_copy_file(file).map_err(damaged)?;
        }
    }
    Ok(archive.finish().map_err(Error::of_encoder)?.into_inner())
}

fn container_for(score: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <container><rootfiles><rootfile full-path=\"{}\"/></rootfiles></container>\n",
        xml::escaped(score)
    )
}
