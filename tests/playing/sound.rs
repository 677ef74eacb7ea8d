//! The piano's voice, measured on its samples.

use std::f64::consts::TAU;

use handoscope::internals::piano::{Input, Key, Note, PedalMove, TimedPiece};
use handoscope::internals::sound::{Font, Instrument, SynthPlayer, Timing, write_wav};

use crate::music::*;

const RATE: f64 = 48_000.0;

/// The left channel.
fn rendered(piece: &TimedPiece, font: Option<&Font>) -> Vec<f64> {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    write_wav(&path, piece, 0.0..piece.end_s() + 1.0, &[], font, || Ok(())).unwrap();
    let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>();
    samples.step_by(2).map(|sample| f64::from(sample.unwrap()) / 32767.0).collect()
}

fn sound(notes: Vec<Note>) -> Vec<f64> {
    rendered(&TimedPiece { notes, ..TimedPiece::default() }, None)
}

fn during(samples: &[f64], from_s: f64, to_s: f64) -> &[f64] {
    &samples[(from_s * RATE) as usize..(to_s * RATE) as usize]
}

fn peak(samples: &[f64]) -> f64 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// How far, in cents, the strongest tone within a semitone lies from `pitch`.
fn cents_off(samples: &[f64], pitch: u8) -> i32 {
    let strength = |cents: &i32| {
        let hz = 440.0 * ((f64::from(pitch) - 69.0) / 12.0 + f64::from(*cents) / 1200.0).exp2();
        let (real, imaginary) = samples.iter().enumerate().fold((0.0, 0.0), |(re, im), (index, sample)| {
            let (window, angle) =
                (1.0 - (TAU * index as f64 / samples.len() as f64).cos(), TAU * hz * index as f64 / RATE);
            (re + window * sample * angle.cos(), im + window * sample * angle.sin())
        });
        f64::hypot(real, imaginary)
    };
    (-100..=100).step_by(4).max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap()
}

#[test]
fn each_note_sounds_at_its_pitch_and_its_time() {
    let notes: Vec<Note> =
        line([33, 45, 60, 69, 82, 96, 108], 2.2).into_iter().map(|n| Note { offset_s: n.onset_s + 0.5, ..n }).collect();
    let samples = sound(notes.clone());
    for note in notes {
        let begins =
            during(&samples, note.onset_s - 0.05, note.offset_s).iter().position(|sample| sample.abs() > 0.003);
        assert!((0.0..0.003).contains(&(begins.unwrap() as f64 / RATE - 0.05)), "{note:?} {begins:?}");
        assert!(cents_off(during(&samples, note.onset_s + 0.05, note.offset_s), note.pitch).abs() <= 4, "{note:?}");
    }
}

#[test]
fn velocity_sets_the_loudness_and_the_pedal_holds_a_note() {
    let note = Note::new(0.0, 0.2, 60);
    let both = sound(vec![Note { velocity: 30, ..note }, Note { velocity: 120, ..Note::new(2.0, 2.2, 60) }]);
    let [soft, loud] = [0.0, 2.0].map(|from_s| peak(during(&both, from_s, from_s + 0.2)));
    assert!(loud > 4.0 * soft, "{soft} {loud}");
    let pedalled =
        TimedPiece { notes: vec![note], pedal: vec![PedalMove::sustain(0.1, true)], ..TimedPiece::default() };
    let [held, damped] = [rendered(&pedalled, None), sound(vec![note])].map(|samples| peak(during(&samples, 0.8, 0.9)));
    // The room is still heard after the damper has fallen.
    assert!(held > 8.0 * damped && damped > 1e-3, "{held} {damped}");
}

#[test]
fn nothing_clicks_or_clips() {
    // A click is a step, and a step shows in the second difference.
    let repeated = sound(beats(&"C3 ".repeat(12), 0.09));
    let roughness = repeated.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()).fold(0.0, f64::max);
    assert!(roughness < 0.01 * peak(&repeated), "{roughness}");
    let cluster = (21..=108).map(|pitch| Note { velocity: 127, ..Note::new(0.1, 0.5, pitch) });
    assert!((0.6..0.96).contains(&peak(&sound(cluster.collect()))));
}

#[test]
fn a_speaker_keeps_the_gaps_between_notes_whatever_the_blocks() {
    let (mut speaker, mut cable) = SynthPlayer::new(Instrument::built_in(RATE as f32));
    let (mut left, mut right, mut reference) = (vec![0.0; 2400], vec![0.0; 2400], Instrument::built_in(RATE as f32));
    let presses = [60, 67].map(|pitch| Input::Press(Key::from_pitch(pitch).unwrap(), 90));
    cable.send(Timing::At { time_s: 7.0, sent_s: 7.0 }, presses[0]);
    cable.send(Timing::At { time_s: 7.01, sent_s: 7.0 }, presses[1]);
    left.chunks_mut(333).zip(right.chunks_mut(333)).for_each(|(left, right)| speaker.render(left, right));
    let mut expected = vec![0.0; 2400];
    for (press, span) in presses.into_iter().zip([192..672, 672..2400]) {
        reference.play(press);
        reference.render(&mut expected[span.clone()], &mut right[span]);
    }
    assert!(left.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5));
}

/// One looped sine of 480 Hz, declared as A4.
fn soundfont() -> Vec<u8> {
    let chunk = |id: &str, body: &[u8]| [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat();
    let words = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let named =
        |rows: &[&[u16]]| rows.iter().flat_map(|row| [vec![b'a'; 20], words(row)].concat()).collect::<Vec<u8>>();
    let wave: Vec<u16> =
        (0..1100).map(|index| (20_000.0 * (TAU * f64::from(index) / 100.0).sin()) as i16 as u16).collect();
    let tables = [
        chunk("phdr", &named(&[&[0; 9], &[0, 0, 1, 0, 0, 0, 0, 0, 0]])),
        chunk("pbag", &words(&[0, 0, 1, 0])),
        chunk("pmod", &[0; 10]),
        chunk("pgen", &words(&[41, 0, 0, 0])),
        chunk("inst", &named(&[&[0], &[1]])),
        chunk("ibag", &words(&[0, 0, 2, 0])),
        chunk("imod", &[0; 10]),
        chunk("igen", &words(&[54, 1, 53, 0, 0, 0])),
        chunk("shdr", &named(&[&[0, 0, 1000, 0, 100, 0, 900, 0, 48_000, 0, 69, 0, 1], &[0; 13]])),
    ];
    let list = |kind: &str, body: Vec<u8>| chunk("LIST", &[kind.as_bytes(), &body].concat());
    let lists = [
        list("INFO", chunk("ifil", &words(&[2, 1]))),
        list("sdta", chunk("smpl", &words(&wave))),
        list("pdta", tables.concat()),
    ];
    chunk("RIFF", &[b"sfbk".to_vec(), lists.concat()].concat())
}

#[test]
fn a_soundfont_replaces_the_voice_and_a_damaged_one_is_refused() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, soundfont()).unwrap();
    let samples = rendered(
        &TimedPiece { notes: vec![Note::new(0.0, 0.5, 69)], ..TimedPiece::default() },
        Some(&Font::open(&path).unwrap()),
    );
    // 480 Hz lies 49 cents below B4.
    assert!((cents_off(during(&samples, 0.05, 0.5), 71) + 49).abs() <= 4);
    std::fs::write(&path, &soundfont()[..2400]).unwrap();
    assert!(Font::open(&path).err().unwrap().to_string().contains("not a SoundFont"));
}
