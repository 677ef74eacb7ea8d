//! The mouth's shape from sound.

use std::f32::consts::TAU;

use handoscope::internals::body::{Expression, Face};
use handoscope::internals::capture::{Voice, voice_queue};
use handoscope::internals::solver::Command;

use crate::editor::Window;

/// A second of a vowel with these first three formants, as a sum of harmonics with a singer's vibrato.
fn sung([low, middle, high]: [f32; 3], pitch_hz: f32, rate: f32) -> impl Iterator<Item = f32> {
    let formants = [low, middle, high, 3600.0, 4500.0];
    let gain = move |hz: f32| {
        formants.map(|peak| 1.0 / (1.0 - (hz / peak).powi(2)).hypot(0.1 * hz / peak)).iter().product::<f32>()
    };
    (0..rate as usize).map(move |index| {
        let time_s = index as f32 / rate;
        let (sway, cycles) = (TAU * 5.5 * time_s, pitch_hz * time_s);
        let (hz, cycles) =
            (pitch_hz * (1.0 + 0.015 * sway.cos()), cycles + pitch_hz * 0.015 * sway.sin() / (TAU * 5.5));
        let harmonics = (1..(4000.0 / pitch_hz) as u8).map(f32::from);
        harmonics.map(|order| 0.02 * gain(order * hz) / order * (TAU * order * cycles).sin()).sum()
    })
}

fn opening(mouth: Face) -> f32 {
    Expression::VOWELS.map(|vowel| mouth[vowel]).iter().sum()
}

#[test]
fn each_vowel_of_a_man_and_of_a_woman_opens_its_own_mouth_and_silence_shuts_it() {
    let man = [
        [760.0, 1200.0, 2550.0],
        [300.0, 2200.0, 2950.0],
        [330.0, 800.0, 2300.0],
        [480.0, 1950.0, 2600.0],
        [500.0, 880.0, 2450.0],
    ];
    for (pitch_hz, size, rate) in [(115.0, 1.0, 44_100.0), (200.0, 1.15, 16_000.0)] {
        for (vowel, formants) in Expression::VOWELS.into_iter().zip(man) {
            let mut voice = Voice::new(rate);
            voice.hear(sung(formants.map(|hz| hz * size), pitch_hz, rate));
            assert!(voice.mouth()[vowel] > 0.5, "{vowel:?} at {pitch_hz} Hz: {:?}", voice.mouth());
            voice.hear([0.0, f32::NAN].into_iter().cycle().take(rate as usize / 4));
            assert!(opening(voice.mouth()) < 0.01);
        }
    }
}

#[test]
fn hiss_and_rumble_leave_the_mouth_shut_and_a_quiet_voice_opens_it() {
    for kept in [0.0, 0.9, 0.999] {
        let (mut voice, mut random, mut noise) = (Voice::new(48_000.0), fastrand::Rng::with_seed(1), 0.0);
        for _ in 0..30 {
            voice.hear((0..4800).map(|_| {
                noise = kept * noise + 0.1 * (random.f32() - 0.5);
                noise
            }));
            assert!(opening(voice.mouth()) < 0.15, "{kept}: {:?}", voice.mouth());
        }
    }
    let mut voice = Voice::new(48_000.0);
    voice.hear(sung([760.0, 1200.0, 2550.0], 140.0, 48_000.0).map(|sample| 0.05 * sample));
    assert!(voice.mouth()[Expression::A] > 0.5, "{:?}", voice.mouth());
}

#[test]
fn a_hum_is_soon_ignored_and_a_voice_over_it_is_not() {
    let hum = || (0..).map(|index: u32| 0.01 * ((index % 160) as f32 / 160.0 - 0.5));
    let mut voice = Voice::new(16_000.0);
    voice.hear(hum().take(4 * 16_000));
    assert!(opening(voice.mouth()) < 0.05, "{:?}", voice.mouth());
    voice.hear(sung([760.0, 1200.0, 2550.0], 140.0, 16_000.0).zip(hum()).map(|(sung, hum)| sung + hum));
    assert!(voice.mouth()[Expression::A] > 0.5, "{:?}", voice.mouth());
    voice.hear(hum().take(8000));
    assert!(opening(voice.mouth()) < 0.05, "{:?}", voice.mouth());
}

#[test]
fn struck_strings_leave_the_mouth_shut() {
    let mut voice = Voice::new(16_000.0);
    for pitch_hz in [262.0, 330.0, 392.0, 523.0, 349.0, 294.0, 247.0, 196.0] {
        let partial = |order: f32, time_s: f32| {
            0.2 / order * (-(2.0 + order) * time_s).exp() * (TAU * order * pitch_hz * time_s).sin()
        };
        voice
            .hear((0..4000_u16).map(|at| (1..7_u8).map(|order| partial(order.into(), f32::from(at) / 16_000.0)).sum()));
        assert!(opening(voice.mouth()) < 0.1, "{pitch_hz} Hz: {:?}", voice.mouth());
    }
}

#[test]
fn the_pianist_sings_only_after_the_user_has_switched_listening_on() {
    let mut window = Window::new();
    let (tap, listener) = voice_queue(16_000.0);
    window.instance.solver.send(Command::SetVoice(Box::new(listener)));
    let sound: Vec<f32> = sung([300.0, 2200.0, 2950.0], 120.0, 16_000.0).collect();
    let singer = std::cell::RefCell::new((tap, sound.into_iter().cycle()));
    let sing = || {
        let (tap, sound) = &mut *singer.borrow_mut();
        tap.push(sound.take(400));
    };
    for label in ["Settings", "Avatar tools", "Camera"] {
        sing();
        window.click(label);
        assert!(window.view().is_none_or(|view| view.senses.mouth.is_none()));
    }
    window.click("Voice from the microphone");
    window.until(|window| {
        sing();
        window.view().unwrap().frame.figure.body.is_some_and(|body| body.bearing.face[Expression::I] > 0.5)
    });
    window.until_shown("⏺ Voice");
}
