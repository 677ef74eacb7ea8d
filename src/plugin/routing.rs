//! How to get a piano's MIDI to the plugin, in the DAW that has loaded it.

const IN_THE_CHAIN: &str = "put Handoscope FX on the piano's track, before the piano";

/// Each DAW with its routing, and how the names of the programs that it runs plugins in begin.
const DAWS: [(&str, &str, &[&str]); 8] = [
    ("Ardour", IN_THE_CHAIN, &["ardour"]),
    ("Bitwig", IN_THE_CHAIN, &["bitwig"]),
    ("Reaper", IN_THE_CHAIN, &["reaper"]),
    ("Live", "put the piano and Handoscope in two chains of an Instrument Rack", &["ableton", "live"]),
    ("Cubase", "point a MIDI send of the piano's track at Handoscope's track", &["cubase", "nuendo"]),
    (
        "FL Studio",
        "put the piano and Handoscope in Patcher, and connect the notes to both",
        &["fl64", "osxfl", "ilbridge"],
    ),
    (
        "Logic",
        "put the piano's track and Handoscope's in a Summing Stack, with the regions on its main track",
        &["logic", "auhostingservice"],
    ),
    ("Studio One", "combine the piano and Handoscope in a Multi Instrument", &["studio one"]),
];

/// The name of the program that the plugin runs in. The framework does not pass on what the host calls itself.
pub fn host_program() -> String {
    let path = std::env::current_exe().unwrap_or_default();
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn hint(program: &str) -> String {
    let program = program.to_lowercase();
    match DAWS.iter().find(|(.., beginnings)| beginnings.iter().any(|beginning| program.starts_with(beginning))) {
        Some((daw, routing, _)) => format!("In {daw}, {routing}, and play."),
        None => "Put Handoscope FX before the piano, or send the piano's notes to Handoscope too, and play.".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::hint;

    #[test]
    fn a_daw_is_known_by_its_program_on_each_system() {
        for (program, beginning) in [
            ("ardour-7.3.0~ds0", "In Ardour, put Handoscope FX"),
            ("Ableton Live 12 Suite.exe", "In Live, put the piano"),
            ("BitwigPluginHost-X64-SSE41", "In Bitwig"),
            ("REAPER", "In Reaper"),
            ("FL64.exe", "In FL Studio"),
            ("AUHostingServiceXPC_arrow", "In Logic, put the piano's track and Handoscope's in a Summing Stack"),
            ("fluidsynth", "Put Handoscope FX"),
        ] {
            assert!(hint(program).starts_with(beginning), "{program}");
        }
    }
}
