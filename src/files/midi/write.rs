//! Fingered notes to a MIDI file: a track for tempo and meter, then one for each hand.

use std::io::{self, Write};

use super::SUSTAIN_CONTROL;
use super::parts::finger_channel;
use crate::piano::{Choice, Finger, Hand, Key, Note, Piece, Tempo};

/// Fine enough that no note moves by more than 0.3 ms at the usual tempo.
const QUARTER_TICKS: u16 = 960;
/// The longest wait that one event can state.
const LONGEST_WAIT_TICKS: u64 = (1 << 28) - 1;
const TEXT: u8 = 0x01;
const NAME: u8 = 0x03;
const END: u8 = 0x2F;
const TEMPO: u8 = 0x51;
const METER: u8 = 0x58;

/// What a note's channel says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// The first is the right hand and the second the left.
    Hands,
    /// Its hand and finger, as in Synthesia.
    Fingers,
}

impl Channels {
    fn of(self, hand: Hand, finger: Option<Finger>) -> u8 {
        match self {
            Self::Hands => u8::from(hand == Hand::Left),
            Self::Fingers => (0..16)
                .find(|&channel| finger_channel(channel) == (Some(hand), finger))
                .unwrap_or(0),
        }
    }
}

/// A tick, and an event's bytes. Events of one tick are written in the order they were added.
type Event = (u64, Vec<u8>);

pub fn write(
    output: &mut dyn Write,
    piece: &Piece,
    choices: &[Option<Choice>],
    channels: Channels,
) -> io::Result<()> {
    let clock = Clock::new(&piece.tempos);
    output.write_all(b"MThd\0\0\0\x06\0\x01\0\x03")?;
    output.write_all(&QUARTER_TICKS.to_be_bytes())?;
    write_track(output, conductor(piece, &clock))?;
    for hand in [Hand::Right, Hand::Left] {
        let own = piece.notes.iter().zip(choices).filter_map(|(note, choice)| {
            // A note that nobody plays is kept too, with the nearer hand.
            let nearer = if note.pitch < Key::MIDDLE_C.pitch() { Hand::Left } else { Hand::Right };
            let player = choice.map(|choice| choice.hand).or(note.hand).unwrap_or(nearer);
            (player == hand).then(|| (note, channels.of(hand, choice.map(|choice| choice.finger))))
        });
        write_track(output, hand_track(hand, &own.collect::<Vec<_>>(), piece, &clock))?;
    }
    Ok(())
}

fn conductor(piece: &Piece, clock: &Clock) -> Vec<Event> {
    let mut events = vec![(0, meta(NAME, piece.title.as_bytes()))];
    events.extend(
        clock.0.iter().map(|pace| (pace.tick, meta(TEMPO, &pace.quarter_us.to_be_bytes()[1..]))),
    );
    // A click each quarter note, which has eight thirty-seconds.
    let signature = |beats: u8, unit: u8| meta(METER, &[beats, unit.trailing_zeros() as u8, 24, 8]);
    events.extend(
        piece
            .meters
            .iter()
            .map(|meter| (clock.tick(meter.time_s), signature(meter.beats, meter.unit))),
    );
    events
}

/// `notes` each come with their channel.
fn hand_track(hand: Hand, notes: &[(&Note, u8)], piece: &Piece, clock: &Clock) -> Vec<Event> {
    let mut events = vec![(0, meta(NAME, format!("{} hand", hand.name()).as_bytes()))];
    for channel in (0..16).filter(|&channel| notes.iter().any(|note| note.1 == channel)) {
        events.push((0, vec![0xC0 | channel, 0]));
        let control = |down: bool| vec![0xB0 | channel, SUSTAIN_CONTROL, 127 * u8::from(down)];
        events.extend(
            piece.pedal.iter().map(|pedal| (clock.tick(pedal.time_s), control(pedal.down))),
        );
    }
    // Offs first, so that a key rises before it is struck again.
    for &(note, channel) in notes {
        let tick = clock.tick(note.offset_s).max(clock.tick(note.onset_s) + 1);
        events.push((tick, vec![0x80 | channel, note.pitch, 64]));
    }
    let on = |&(note, channel): &(&Note, u8)| {
        (clock.tick(note.onset_s), vec![0x90 | channel, note.pitch, note.velocity])
    };
    events.extend(notes.iter().map(on));
    events
}

fn write_track(output: &mut dyn Write, mut events: Vec<Event>) -> io::Result<()> {
    events.sort_by_key(|event| event.0);
    events.push((events.last().map_or(0, |event| event.0), meta(END, &[])));
    let (mut data, mut now) = (Vec::new(), 0);
    for (tick, bytes) in events {
        while tick - now > LONGEST_WAIT_TICKS {
            data.extend(variable_number(LONGEST_WAIT_TICKS).chain(meta(TEXT, &[])));
            now += LONGEST_WAIT_TICKS;
        }
        data.extend(variable_number(tick - now).chain(bytes));
        now = tick;
    }
    output.write_all(b"MTrk")?;
    output.write_all(&(data.len() as u32).to_be_bytes())?;
    output.write_all(&data)
}

fn meta(kind: u8, data: &[u8]) -> Vec<u8> {
    [0xFF, kind]
        .into_iter()
        .chain(variable_number(data.len() as u64))
        .chain(data.iter().copied())
        .collect()
}

fn variable_number(number: u64) -> impl Iterator<Item = u8> {
    let groups = (0..4).rev().filter(move |&group| group == 0 || number >> (7 * group) > 0);
    groups.map(move |group| (number >> (7 * group)) as u8 & 0x7F | u8::from(group > 0) << 7)
}

/// A stretch of one tempo, as a reader of the file will see it.
struct Pace {
    tick: u64,
    start_s: f64,
    quarter_us: u32,
}

impl Pace {
    fn tick_s(&self) -> f64 {
        f64::from(self.quarter_us) / 1e6 / f64::from(QUARTER_TICKS)
    }

    fn tick_at(&self, time_s: f64) -> u64 {
        self.tick + ((time_s - self.start_s) / self.tick_s()).round() as u64
    }
}

/// Seconds to ticks. Each stretch begins where the rounded ones before it end, so no error adds up.
struct Clock(Vec<Pace>);

impl Clock {
    fn new(tempos: &[Tempo]) -> Self {
        let microseconds = |quarter_s: f64| ((quarter_s * 1e6).round() as u32).clamp(1, 0xFF_FFFF);
        let mut last =
            Pace { tick: 0, start_s: 0.0, quarter_us: microseconds(Tempo::USUAL_QUARTER_S) };
        let mut paces = Vec::new();
        for tempo in tempos {
            let tick = last.tick_at(tempo.time_s);
            let start_s = last.start_s + (tick - last.tick) as f64 * last.tick_s();
            let ended = std::mem::replace(
                &mut last,
                Pace { tick, start_s, quarter_us: microseconds(tempo.quarter_s) },
            );
            paces.extend(Some(ended).filter(|ended| ended.tick < tick));
        }
        paces.push(last);
        Self(paces)
    }

    fn tick(&self, time_s: f64) -> u64 {
        self.0[self.0.partition_point(|pace| pace.start_s <= time_s).saturating_sub(1)]
            .tick_at(time_s)
    }
}
