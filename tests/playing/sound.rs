//! The piano's voice, measured on its samples.

use std::f64::consts::TAU;

use handoscope::internals::piano::{Control, Input, Key, Note, Pedal, PedalMove, TimedControl, TimedPiece};
use handoscope::internals::sound::{Font, Instrument, SynthPlayer, Timing, write_wav};

use crate::music::*;

const RATE: f64 = 48_000.0;

/// The left channel.
fn rendered(piece: &TimedPiece, font: Option<&Font>) -> Vec<f64> {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    write_wav(&path, piece, 0.0..piece.end_s() + 1.0, Default::default(), font, || Ok(())).unwrap();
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

fn level_db(samples: &[f64]) -> f64 {
    10.0 * (samples.iter().map(|sample| sample * sample).sum::<f64>() / samples.len() as f64).log10()
}

/// The level of the slope beside that of the sound, which rises with the share of high partials.
fn brightness_db(samples: &[f64]) -> f64 {
    level_db(&samples.array_windows().map(|[a, b]| b - a).collect::<Vec<_>>()) - level_db(samples)
}

fn note(pitch: u8, velocity: u8) -> Input {
    Input::note(pitch, velocity).unwrap()
}

/// Both channels of what `instrument` makes of `inputs`, at its own level.
fn played_on(instrument: &mut Instrument, inputs: &[(f64, Input)], length_s: f64) -> [Vec<f64>; 2] {
    let [mut left, mut right] = [0, 1].map(|_| vec![0.0; (length_s * RATE) as usize]);
    let mut done = 0;
    for &(time_s, input) in inputs.iter().chain(&[(length_s, Input::ReleaseAll)]) {
        let end = (time_s * RATE) as usize;
        instrument.render(&mut left[done..end], &mut right[done..end]);
        instrument.play(input);
        done = end;
    }
    [left, right].map(|side| side.into_iter().map(f64::from).collect())
}

/// The left channel.
fn played(inputs: &[(f64, Input)], length_s: f64) -> Vec<f64> {
    let [left, _] = played_on(&mut Instrument::built_in(RATE as f32), inputs, length_s);
    left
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
        line([45, 53, 60, 69, 82, 96, 108], 2.2).into_iter().map(|n| Note { offset_s: n.onset_s + 0.5, ..n }).collect();
    let samples = sound(notes.clone());
    for note in notes {
        let begins =
            during(&samples, note.onset_s - 0.05, note.offset_s).iter().position(|sample| sample.abs() > 0.003);
        assert!((0.0..0.003).contains(&(begins.unwrap() as f64 / RATE - 0.05)), "{note:?} {begins:?}");
        // The soundboard pulls a low note's first partial about, so there the second is measured.
        let partial = if note.pitch < 72 { note.pitch + 12 } else { note.pitch };
        let cents = cents_off(during(&samples, note.onset_s + 0.02, note.offset_s), partial);
        // The octaves are stretched, most of all in the treble.
        assert!((if note.pitch < 90 { -8..=8 } else { 8..=60 }).contains(&cents), "{note:?} {cents}");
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
fn neighbouring_keys_are_equally_loud_and_every_harder_blow_is_louder_and_no_duller() {
    // This one keeps the recordings unpacked.
    let _first = Instrument::built_in(RATE as f32);
    let attack = |pitch: u8, velocity: u8| {
        let sound = played_on(&mut Instrument::built_in(RATE as f32), &[(0.0, note(pitch, velocity))], 0.15).concat();
        (level_db(&sound), brightness_db(&sound))
    };
    let keys: Vec<f64> = (21..=108).map(|pitch| attack(pitch, 70).0).collect();
    assert!(keys.array_windows().all(|[a, b]| (a - b).abs() < 3.0), "{keys:?}");
    for pitch in [33, 61, 83] {
        let blows: Vec<_> = (15..=127).step_by(4).map(|velocity| attack(pitch, velocity)).collect();
        assert!(blows.array_windows().all(|[a, b]| b.0 > a.0 && b.1 > a.1 - 1.0), "{pitch}: {blows:?}");
        assert!(blows[blows.len() - 1].1 > blows[0].1 + 1.5, "{pitch}: {blows:?}");
    }
}

#[test]
fn half_a_pedal_shortens_a_note_and_the_sostenuto_holds_only_what_it_caught() {
    let after = |pedal: (f64, Pedal, u8), pitch: u8| {
        let mut inputs = vec![(pedal.0, Input::Pedal(pedal.1, pedal.2)), (0.1, note(pitch, 90)), (0.3, note(pitch, 0))];
        inputs.sort_by(|a, b| a.0.total_cmp(&b.0));
        level_db(during(&played(&inputs, 1.3), 1.1, 1.3))
    };
    let [up, half, down] = [0, 48, 127].map(|depth| after((0.0, Pedal::Sustain, depth), 48));
    assert!(up + 8.0 < half && half + 8.0 < down, "{up} {half} {down}");
    let [missed, caught] = [0.0, 0.2].map(|time_s| after((time_s, Pedal::Sostenuto, 127), 48));
    assert!((missed - up).abs() < 1.0 && (caught - down).abs() < 3.0, "{missed} {caught}");
    // The highest strings have no dampers.
    let [free, pedalled] = [0, 127].map(|depth| after((0.0, Pedal::Sustain, depth), 93));
    assert!((free - pedalled).abs() < 3.0, "{free} {pedalled}");
}

#[test]
fn a_pedal_that_is_changed_in_no_time_clears_the_old_harmony_and_keeps_the_new() {
    let after = |onset_s: f64, is_changed: bool| {
        let mut inputs = vec![(0.0, Input::sustain(true)), (onset_s, note(48, 90)), (onset_s + 0.05, note(48, 0))];
        inputs.extend([(0.5, Input::sustain(!is_changed)), (0.5, Input::sustain(true))]);
        inputs.sort_by(|a, b| a.0.total_cmp(&b.0));
        level_db(during(&played(&inputs, 1.7), 1.5, 1.7))
    };
    assert!(after(0.0, true) < after(0.0, false) - 20.0);
    assert!(after(0.5, true) > after(0.5, false) - 1.0);
}

#[test]
fn the_soft_pedal_makes_a_note_quieter_and_duller() {
    let [plain, soft] =
        [0, 127].map(|depth| played(&[(0.0, Input::Pedal(Pedal::Soft, depth)), (0.0, note(57, 90))], 0.3));
    assert!((2.0..5.0).contains(&(level_db(&plain) - level_db(&soft))));
    assert!(brightness_db(&soft) < brightness_db(&plain) - 0.5);
}

#[test]
fn a_key_that_is_held_silently_rings_with_a_note_that_shares_its_partials() {
    let after = |held: u8| {
        let inputs = [(0.0, note(held, 1)), (0.1, note(60, 110)), (0.5, note(60, 0))];
        level_db(during(&played(&inputs, 2.4), 2.0, 2.4))
    };
    let [octave, seventh] = [48, 49].map(after);
    assert!(octave > seventh + 10.0, "{octave} {seventh}");
}

#[test]
fn a_pieces_sound_has_the_depths_of_its_pedals() {
    let tail = |controller: u8, depth: u8| {
        let controls = vec![TimedControl { time_s: 1.0, control: Control::controller(controller, depth) }];
        let notes = vec![Note::new(0.0, 0.2, 72), Note::new(2.0, 2.2, 48)];
        let samples = rendered(&TimedPiece { notes, controls, ..TimedPiece::default() }, None);
        level_db(during(&samples, 2.6, 2.8)) - level_db(during(&samples, 0.0, 0.2))
    };
    assert!(tail(64, 55) > tail(64, 0) + 8.0 && tail(67, 127) < tail(67, 0) - 2.0);
}

#[test]
fn an_audio_threads_piano_unpacks_itself_at_its_first_note_and_then_sounds_like_an_exports() {
    let inputs = [(0.0, note(40, 100)), (0.3, note(76, 50))];
    let mut live = Instrument::live(RATE as f32);
    live.play(note(64, 80));
    let is_heard = (0..60_000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        let [mut left, mut right] = [[0.0; 16]; 2];
        live.render(&mut left, &mut right);
        left.iter().any(|sample| sample.abs() > 1e-3)
    });
    assert!(is_heard);
    live.unpacker().unwrap().finish();
    assert!(played_on(&mut Instrument::live(RATE as f32), &inputs, 1.0)[0] == played(&inputs, 1.0));
}

#[test]
fn nothing_clicks_or_clips() {
    // A click is a step, and a step shows in the third difference, where a soft low note has next to nothing.
    let roughness = |samples: &[f64]| {
        let differences = samples.array_windows().map(|[a, b, c, d]| a - 3.0 * b + 3.0 * c - d);
        peak(&differences.collect::<Vec<_>>()) / peak(samples)
    };
    let repeated = (0..12).flat_map(|it| [0.0, 0.05].map(|after_s| 0.09 * f64::from(it) + after_s));
    let repeated: Vec<_> = repeated.zip([note(48, 40), note(48, 0)].into_iter().cycle()).collect();
    assert!(roughness(&played(&repeated, 1.6)) < 0.002);
    // Ever softer blows leave the earlier ones ringing, until there are more than there are voices.
    let flood = (0..300).map(|it| (0.001 * f64::from(it), note(36 + (it % 12) as u8, 30 - (it / 12) as u8)));
    assert!(roughness(&played(&flood.collect::<Vec<_>>(), 0.6)) < 0.004);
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

/// One looped sine of 480 Hz, declared as A4. In version 3 it is compressed, follows a sample that no program plays,
/// and has a shut filter that the velocity opens.
fn soundfont(version: u16) -> Vec<u8> {
    let chunk = |id: &str, body: &[u8]| [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat();
    let words = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let named =
        |rows: &[&[u16]]| rows.iter().flat_map(|row| [vec![b'a'; 20], words(row)].concat()).collect::<Vec<u8>>();
    let wave: Vec<u16> =
        (0..1100).map(|index| (20_000.0 * (TAU * f64::from(index) / 100.0).sin()) as i16 as u16).collect();
    let (samples, start, end, kind) = if version == 3 {
        let samples = [b"OggS and no more", &include_bytes!("../fixtures/sine-480.ogg")[..]].concat();
        (samples.clone(), 16, samples.len() as u16, 0x11)
    } else {
        (words(&wave), 0, 1000, 1)
    };
    let unused = [0, 0, 16, 0, 0, 0, 0, 0, 48_000, 0, 69, 0, kind];
    let tables = [
        chunk("phdr", &named(&[&[0; 9], &[0, 0, 1, 0, 0, 0, 0, 0, 0]])),
        chunk("pbag", &words(&[0, 0, 2, 1])),
        chunk("pmod", &words(&[2, 8, 8000, 0, 0, 0, 0, 0, 0, 0])),
        chunk("pgen", &words(&[8, if version == 3 { -10_000_i16 as u16 } else { 0 }, 41, 0, 0, 0])),
        chunk("inst", &named(&[&[0], &[1]])),
        chunk("ibag", &words(&[0, 0, 2, 0])),
        chunk("imod", &[0; 10]),
        chunk("igen", &words(&[54, 1, 53, 1, 0, 0])),
        chunk("shdr", &named(&[&unused, &[start, 0, end, 0, 100, 0, 900, 0, 48_000, 0, 69, 0, kind], &[0; 13]])),
    ];
    let list = |kind: &str, body: Vec<u8>| chunk("LIST", &[kind.as_bytes(), &body].concat());
    let lists = [
        list("INFO", chunk("ifil", &words(&[version, 1]))),
        list("sdta", chunk("smpl", &samples)),
        list("pdta", tables.concat()),
    ];
    chunk("RIFF", &[b"sfbk".to_vec(), lists.concat()].concat())
}

#[test]
fn a_soundfont_replaces_the_voice_and_a_damaged_one_is_refused() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for version in [2, 3] {
        std::fs::write(&path, soundfont(version)).unwrap();
        let samples = rendered(
            &TimedPiece { notes: vec![Note::new(0.0, 0.5, 69)], ..TimedPiece::default() },
            Some(&Font::open(&path).unwrap()),
        );
        // 480 Hz lies 49 cents below B4.
        assert!((cents_off(during(&samples, 0.25, 0.5), 71) + 49).abs() <= 4);
        std::fs::write(&path, &soundfont(version)[..2400]).unwrap();
        let refusal = Font::open(&path).err().unwrap().to_string();
        assert!(refusal.contains("not a SoundFont") && refusal.ends_with("cut short"), "{refusal}");
    }
}

#[test]
fn velocity_opens_the_filter_of_a_compressed_soundfont() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let [plain, filtered] = [2, 3].map(|version| {
        std::fs::write(&path, soundfont(version)).unwrap();
        let font = Font::open(&path).unwrap();
        [20, 127].map(|velocity| {
            let mut instrument = Instrument::of_font(&font, RATE as f32).unwrap();
            level_db(during(&played_on(&mut instrument, &[(0.0, note(69, velocity))], 0.3)[0], 0.2, 0.3))
        })
    });
    assert!(filtered[0] < plain[0] - 10.0 && (filtered[1] - plain[1]).abs() < 1.0, "{plain:?} {filtered:?}");
}

#[test]
fn a_compressed_soundfont_with_any_byte_wrong_is_read_or_refused() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let (font, mut rng) = (soundfont(3), fastrand::Rng::with_seed(3));
    let is_refused = |&at: &usize| {
        let mut damaged = font.clone();
        damaged[at] ^= rng.u8(1..);
        std::fs::write(&path, damaged).unwrap();
        Font::open(&path).is_err()
    };
    let places: Vec<usize> = (0..100).chain(font.len() - 500..font.len()).collect();
    assert!((50..550).contains(&places.into_iter().filter(is_refused).count()));
}
