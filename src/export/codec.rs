//! What ffmpeg is told for each kind of video file.

use super::format::Format;

/// For encoders that have no measure of quality. It is generous for a picture that mostly stands still.
const BITS_PER_PIXEL: f64 = 0.15;
/// Players assume HD colours, and ffmpeg by default converts to those of SD. From 7.1 it takes the file's tags
/// from the frames, and before that from the options.
const COLOURS: &str = "-vf scale=out_color_matrix=bt709:out_range=tv,setparams=color_primaries=bt709:color_trc=bt709 \
                       -colorspace bt709 -color_primaries bt709 -color_trc bt709";

/// The name of the picture's coding in `format`, and the encoders that write it, best first. Builds of ffmpeg without x264
/// have one of the others for H.264.
pub fn encoders(format: Format) -> (&'static str, &'static [&'static str]) {
    match format {
        Format::WebM => ("VP9", &["libvpx-vp9"]),
        Format::ProRes => ("ProRes", &["prores_ks"]),
        _ => ("H.264", &["libx264", "h264_videotoolbox", "h264_mf", "libopenh264"]),
    }
}

pub fn sound_options(format: Format) -> &'static str {
    match format {
        Format::WebM => "-c:a libopus -b:a 160k -ar 48000",
        Format::ProRes => "-c:a pcm_s24le -ar 48000",
        _ => "-c:a aac -b:a 192k -ar 48000",
    }
}

pub fn picture_options(format: Format, encoder: &str, pixels_a_second: f64, has_alpha: bool) -> String {
    let own = match format {
        Format::WebM => {
            let pixels = if has_alpha { "yuva420p" } else { "yuv420p" };
            format!(
                "-crf 22 -b:v 0 -deadline good -cpu-used 5 -auto-alt-ref 0 -pix_fmt {pixels} -fflags +bitexact -f webm"
            )
        }
        Format::ProRes => "-profile:v 4444 -qscale:v 4 -alpha_bits 8 -vendor apl0 -pix_fmt yuva444p10le -f mov".into(),
        _ => {
            let bits_a_second = (BITS_PER_PIXEL * pixels_a_second).ceil();
            let quality =
                if encoder == "libx264" { "-crf 17 -preset veryfast".into() } else { format!("-b:v {bits_a_second}") };
            format!("{quality} -pix_fmt yuv420p -movflags +faststart -f mp4")
        }
    };
    format!("-c:v {encoder} {COLOURS} -map_metadata -1 {own}")
}
