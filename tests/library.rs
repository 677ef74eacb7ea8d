//! The public library, as a program uses it.

use std::fs;
use std::path::Path;
use std::process::Command;

use handoscope::{
    Background, Engine, Error, ErrorKind, Export, ExportOptions, Finger, Fingerer, Fingering, Hand, Keyboard,
    MotionOptions, Note, Numbers, Palette, Piece, Player, Preset, Quality, ReadOptions, Rig, ScoreOptions, Soundtrack,
    StillOptions, VideoOptions, View,
};

const TABLE: &str = "onset offset pitch\n1 1.4 C4\n1.5 1.9 E4\n2 2.4 G4\n1 2.4 C3\n";
const CHARACTER: &str = "assets/pianists/woman.glb";

fn table() -> Piece {
    Piece::from_bytes(TABLE.as_bytes()).unwrap()
}

#[test]
fn an_export_is_the_same_as_the_command_lines() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.txt");
    fs::write(&input, TABLE).unwrap();
    let fingering = Piece::open(&input).unwrap().finger(Player::default().with_hand_span_mm(180.0).unwrap());
    let mut options = ExportOptions::default();
    options.from_s = Some(1.6);
    options.size = Some([96, 64]);
    let cases = [
        ("a.tsv", "finger"),
        ("a.mid", "finger"),
        ("a.mxl", "finger"),
        ("a.bvh", "animate --from 1.6"),
        ("a.png", "render --at 1.6 --size 96x64"),
        ("a.gif", "render --from 1.6 --size 96x64"),
    ];
    for (name, arguments) in cases {
        let ours = folder.path().join(name);
        let theirs = folder.path().join(format!("cli-{name}"));
        fingering.export(&ours, &options).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_handoscope"));
        command.args(arguments.split(' ')).arg(&input).args(["--hand-span", "180", "-o"]).arg(&theirs);
        assert!(command.status().unwrap().success());
        assert!(fs::read(ours).unwrap() == fs::read(theirs).unwrap(), "{name}");
    }
}

/// A video of few and small frames.
fn draft() -> VideoOptions {
    let mut video = VideoOptions::default().with_preset(Preset::Gif);
    (video.picture.size, video.picture.look.quality, video.fps) = ([64, 48], Quality::Fast, 1.0);
    video
}

#[test]
fn each_job_with_its_options_is_the_same_as_the_command_lines() {
    let [ours, theirs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, TABLE).unwrap();
    let fingering = Piece::open(&input).unwrap().finger(Player::default());

    let mut score = ScoreOptions::default();
    (score.numbers, score.has_finger_channels) = (Numbers::Given, true);
    let mut motion = MotionOptions::default();
    (motion.rig, motion.passage) = (Rig::Body, fingering.bars("1").unwrap());
    motion.stage.add_gesture("nod", 0.5).unwrap();
    let mut still = StillOptions::default();
    (still.at_s, still.picture.size, still.picture.staff) = (1.6, [96, 64], Some(Numbers::Needed));
    let look = &mut still.picture.look;
    (look.view, look.keyboard, look.palette) = (View::Above, Keyboard::Fit, Palette::Fingers);
    (look.background, look.falling_notes, look.middle_c) = (Background::Green, true, false);
    let mut frames = draft();
    frames.picture.look.background = Background::Transparent;
    let mut lesson = draft();
    (lesson.passage.from_s, lesson.is_excerpt, lesson.title) = (Some(1.4), true, "Hi".into());

    let small = "--size 64x48 --quality fast --fps 1";
    let look = "--view above --keys fit --colours fingers --background green --falling-notes --no-middle-c";
    let cases = [
        ("a.mid", Export::Score(score.clone()), "finger --synthesia".into()),
        ("a.musicxml", Export::Score(score), "finger --numbers given".into()),
        ("a.bvh", Export::Motion(motion), "animate --rig body --bars 1 --gesture nod@0.5".into()),
        ("a.png", Export::Still(still), format!("render --at 1.6 --size 96x64 --staff --numbers needed {look}")),
        ("b.png", Export::Video(frames), format!("render --sequence {small}")),
        ("a.mp4", Export::Video(lesson), format!("render --from 1.4 --title Hi {small}")),
    ];
    for (name, export, arguments) in cases {
        assert_eq!(fingering.write(ours.path().join(name), &export).unwrap(), [""; 0], "{name}");
        let mut command = Command::new(env!("CARGO_BIN_EXE_handoscope"));
        command.args(arguments.split(' ')).arg(input.path()).arg("-o").arg(theirs.path().join(name));
        assert!(command.status().unwrap().success(), "{name}");
    }
    for name in fs::read_dir(&theirs).unwrap().map(|entry| entry.unwrap().file_name()) {
        assert!(fs::read(ours.path().join(&name)).unwrap() == fs::read(theirs.path().join(&name)).unwrap(), "{name:?}");
    }
    assert!(["a.synthesia", "b-00004.png"].iter().all(|name| ours.path().join(name).is_file()));
}

#[test]
fn only_an_excerpt_has_time_around_its_passage_whatever_its_title() {
    let fingering = table().finger(Player::default());
    let count_frames = |is_excerpt: bool, title: &str| {
        let (folder, mut video) = (tempfile::tempdir().unwrap(), draft());
        (video.passage.from_s, video.passage.to_s) = (Some(1.0), Some(2.0));
        (video.is_excerpt, video.title) = (is_excerpt, title.into());
        fingering.write(folder.path().join("a.png"), &Export::Video(video)).unwrap();
        fs::read_dir(&folder).unwrap().count()
    };
    assert_eq!([count_frames(false, ""), count_frames(false, "Hi"), count_frames(true, "")], [1, 1, 3]);
}

#[test]
fn a_job_refuses_what_is_past_its_limits_and_warns_of_what_is_idle() {
    let (folder, fingering) = (tempfile::tempdir().unwrap(), table().finger(Player::default()));
    let refusal = |name: &str, change: fn(&mut VideoOptions)| {
        let mut video = draft();
        change(&mut video);
        let error = fingering.write(folder.path().join(name), &Export::Video(video)).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidOptions, Some(&*folder.path().join(name))));
        error.cause().to_owned()
    };
    assert_eq!(refusal("a.bvh", |_| {}), "the name must end in one of .png, .gif, .mp4, .webm, .mov");
    assert_eq!(refusal("a.gif", |video| video.picture.speed = 0.0), "speed must be a number from 0.25 to 2");
    assert_eq!(refusal("a.gif", |video| video.fps = 60.0), "a GIF shows at most 50 frames a second");
    assert!(refusal("a.mp4", |video| video.fade_s = f64::NAN).starts_with("fade_s"));
    let endless = |video: &mut VideoOptions| {
        video.soundtrack = Soundtrack::AudioFile { path: "a.wav".into(), offset_s: f64::INFINITY }
    };
    assert!(refusal("a.mp4", endless).starts_with("offset_s"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    assert!(fingering.bars("one").is_err() && fingering.bars("1-9").unwrap_err().cause().contains("no bar 9"));

    let mut motion = MotionOptions::default();
    motion.stage.walks_on = true;
    assert!(fingering.write(folder.path().join("a.bvh"), &Export::Motion(motion)).unwrap()[0].contains("no body"));
    let mut video = draft();
    (video.passage.from_s, video.has_count_in) = (Some(2.0), true);
    assert!(
        fingering.write(folder.path().join("a.gif"), &Export::Video(video)).unwrap()[0].contains("only an excerpt")
    );
}

#[test]
fn an_export_refuses_wrong_options_and_never_replaces_its_input() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.tsv");
    fs::write(&input, TABLE).unwrap();
    let fingering = Piece::open(&input).unwrap().finger(Player::default());
    let refusal = |name: &str, change: fn(&mut ExportOptions)| {
        let mut options = ExportOptions::default();
        change(&mut options);
        let error = fingering.export(folder.path().join(name), &options).unwrap_err();
        assert_eq!(error.path(), Some(&*folder.path().join(name)));
        error.kind()
    };
    assert_eq!(refusal("in.tsv", |_| {}), ErrorKind::InvalidOptions);
    assert_eq!(refusal("a.doc", |_| {}), ErrorKind::InvalidOptions);
    assert_eq!(refusal("a.bvh", |options| options.fps = Some(f64::NAN)), ErrorKind::InvalidOptions);
    assert_eq!(refusal("a.bvh", |options| options.from_s = Some(99.0)), ErrorKind::InvalidOptions);
    assert_eq!(refusal("a.png", |options| options.size = Some([0, 100])), ErrorKind::InvalidOptions);
    assert_eq!(refusal("none/a.tsv", |_| {}), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert_eq!((fs::read_dir(&folder).unwrap().count(), fs::read_to_string(input).unwrap()), (1, TABLE.into()));
}

#[test]
fn given_fingers_are_kept_and_those_that_contradict_each_other_are_named() {
    let thumb = |pitch: u8| {
        let mut note = Note::new(0.0, 1.0, pitch);
        note.hand = Some(Hand::Right);
        note.finger = Some(Finger::Thumb);
        note
    };
    let piece = Piece::from_notes([thumb(72), thumb(60), Note::new(0.0, 1.0, 5)]).unwrap();
    let fingering = piece.finger(Player::default());
    assert_eq!(fingering.notes(), piece.notes());
    assert!(piece.warnings()[0].contains("outside the 88 keys"));
    assert_eq!(fingering.warnings().len(), 1);
}

#[test]
fn a_note_outside_its_ranges_is_refused_with_its_index() {
    let mut silent = Note::new(0.0, 1.0, 60);
    silent.velocity = 0;
    for note in [
        Note::new(f64::NAN, 1.0, 60),
        Note::new(2.0, 1.0, 60),
        Note::new(0.0, 1e9, 60),
        Note::new(0.0, 1.0, 128),
        silent,
    ] {
        let error = Piece::from_notes([Note::new(0.0, 1.0, 60), note]).unwrap_err();
        assert_eq!((error.kind(), error.place()), (ErrorKind::InvalidInput, Some("the note at index 1")));
    }
    let endless = std::iter::repeat(Note::new(0.0, 1.0, 60));
    assert_eq!(Piece::from_notes(endless).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_fingered_piece_is_played_with_its_fingers_on_its_keys() -> Result<(), Error> {
    let fingering = table().finger(Player::default());
    let mut engine = fingering.engine();
    let mut last_x_mm = 0.0;
    for note in &fingering.notes()[..3] {
        let frame = engine.frame_at(note.onset_s + 0.2)?;
        let key = frame.key(note.pitch).unwrap();
        assert_eq!((key.depth, key.hand, key.finger), (1.0, note.hand, note.finger));
        let [x_mm, y_mm, _] = frame.fingertip_mm(key.hand.unwrap(), key.finger.unwrap());
        assert!(x_mm > last_x_mm + 30.0 && (-12.0..0.0).contains(&y_mm), "{x_mm} {y_mm}");
        last_x_mm = x_mm;
        let joints = frame.joints();
        assert_eq!(joints.len(), 34);
        assert!(joints.iter().any(|joint| joint.name == "RightIndexProximal" && joint.position_mm[1] > 20.0));
    }
    Ok(())
}

#[test]
fn events_that_are_sent_a_look_ahead_early_give_the_frames_of_events_sent_at_once() -> Result<(), Error> {
    let presses = [(0.5, 48, 70), (0.51, 64, 70), (0.8, 64, 0), (0.8, 67, 90), (1.2, 48, 0)];
    let mut at_once = Engine::new(Player::default());
    for (time_s, pitch, velocity) in presses {
        at_once.press(time_s, pitch, velocity)?;
    }
    let mut live = Engine::new(Player::default());
    let mut coming = presses.into_iter().peekable();
    for time_s in (0..100).map(|index| f64::from(index) / 61.0) {
        while let Some((due_s, pitch, velocity)) = coming.next_if(|press| press.0 <= time_s + Engine::LOOK_AHEAD_S) {
            live.press(due_s, pitch, velocity)?;
        }
        assert_eq!(live.frame_at(time_s)?, at_once.frame_at(time_s)?);
    }
    live.pedal(2.0, true)?;
    assert!(live.frame_at(2.5)?.pedal() > 0.99);
    assert!(
        live.frame_at(2.0).is_err() && live.frame_at(f64::INFINITY).is_err() && live.press(f64::NAN, 60, 1).is_err()
    );
    Ok(())
}

/// Whether `fingering` has the table that `handoscope finger` prints for `input` with these `arguments`.
fn is_as_on_command_line(fingering: &Fingering, input: &Path, arguments: &[&str]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.tsv");
    fingering.export(&path, &ExportOptions::default()).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_handoscope")).arg("finger").arg(input).args(arguments).output();
    fs::read(path).unwrap() == output.unwrap().stdout
}

fn fingers(fingering: &Fingering) -> Vec<u8> {
    fingering.notes().iter().map(|note| note.finger.unwrap().number()).collect()
}

#[test]
fn a_fingered_piece_that_is_opened_again_still_names_its_conflicts() -> Result<(), Error> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("out.tsv");
    let crossed = b"onset offset pitch hand finger\n0 1 C4 R 4\n0 1 E4 R 2\n1 2 G4 R\n";
    let first = Piece::from_bytes(crossed)?.finger(Player::default());
    first.export(&path, &ExportOptions::default())?;
    // An export says which fingers are guesses, so it opens as a lesson that is fingered already.
    let again = Piece::open(&path)?.finger(Player::default());
    assert_eq!(again.warnings(), ["finger 4 on C4 at 0.000 s and finger 2 on E4 at 0.000 s cross; both are kept"]);
    assert_eq!((again.warnings(), again.notes()), (first.warnings(), first.notes()));
    Ok(())
}

#[test]
fn tracks_and_channels_choose_the_notes_that_are_read() -> Result<(), Error> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("hands.mid");
    table().finger(Player::default()).export(&path, &ExportOptions::default())?;
    let mut options = ReadOptions::default();
    options.tracks = vec![2];
    let one_hand = Piece::open_with(&path, &options)?;
    assert!((1..4).contains(&one_hand.notes().len()));
    assert!(is_as_on_command_line(&one_hand.finger(Player::default()), &path, &["--tracks", "2"]));
    options.channels = vec![17];
    assert_eq!(Piece::open_with(&path, &options).unwrap_err().kind(), ErrorKind::InvalidOptions);
    Ok(())
}

#[test]
fn a_score_is_read_plainly_or_without_its_repeats() -> Result<(), Error> {
    let score = br#"<score-partwise><part-list><score-part id="P"/></part-list><part id="P"><measure number="1">
        <attributes><divisions>1</divisions></attributes>
        <note><pitch><step>C</step><octave>5</octave></pitch><duration>4</duration>
        <notations><articulations><staccato/></articulations></notations></note>
        <barline location="right"><repeat direction="backward"/></barline></measure></part></score-partwise>"#;
    let performed = Piece::from_bytes(score)?.notes();
    let mut options = ReadOptions::default();
    (options.plain, options.skip_repeats) = (true, true);
    let plain = Piece::from_bytes_with(score, &options)?.notes();
    assert_eq!((performed.len(), plain.len()), (2, 1));
    assert!(plain[0].offset_s > 1.5 * performed[0].offset_s);
    Ok(())
}

#[test]
fn a_fingerer_hears_live_follows_a_script_and_takes_a_model_as_the_command_line_does() -> Result<(), Error> {
    let folder = tempfile::tempdir()?;
    let [input, script_path] = ["in.tsv", "script.tsv"].map(|name| folder.path().join(name));
    fs::write(&input, "pitch\nC4\nD4\nE4\nF4\nG4\n")?;
    fs::write(&script_path, "pitch hand finger\nC4 L 5\nD4 L 4\nE4 L 3\nF4 L 2\nG4 L 1\n")?;
    let (piece, script) = (Piece::open(&input)?, Piece::open(&script_path)?);
    let usual = Fingerer::default();

    let patient = usual.clone().with_look_ahead_s(0.9)?.finger_live(&piece);
    assert!(is_as_on_command_line(&patient, &input, &["--mode", "live", "--look-ahead", "900"]));
    assert!(!is_as_on_command_line(&usual.finger_live(&piece), &input, &["--mode", "live", "--look-ahead", "900"]));
    assert!([-0.1, 1.5, f64::NAN].iter().all(|&seconds| usual.clone().with_look_ahead_s(seconds).is_err()));

    let followed = usual.follow(&piece, &script);
    assert_eq!(fingers(&followed), [5, 4, 3, 2, 1]);
    assert!(is_as_on_command_line(&followed, &input, &["--script", script_path.to_str().unwrap()]));
    let mut engine = usual.engine(Some(&script));
    engine.press(1.0, 60, 64)?;
    let key = engine.frame_at(1.3)?.key(60).unwrap();
    assert_eq!((key.hand, key.finger), (Some(Hand::Left), Some(Finger::Little)));

    let model = "tests/fixtures/model-1.model";
    let own = usual.clone().with_model(model)?.finger(&piece);
    assert!(is_as_on_command_line(&own, &input, &["--model", model]) && !is_as_on_command_line(&own, &input, &[]));
    assert_eq!(usual.with_model(&input).unwrap_err().path(), Some(&*input));
    Ok(())
}

#[test]
fn a_character_is_fingered_for_with_its_own_hands() -> Result<(), Error> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("tenths.tsv");
    fs::write(&input, "onset offset pitch\n0 1 C3\n0 1 E4\n1 2 D3\n1 2 A3\n1 2 F4\n")?;
    let tiny = Player::default().with_hand_span_mm(150.0)?;
    let fingerer = Fingerer::new(tiny).with_character(CHARACTER)?;
    assert!(is_as_on_command_line(&fingerer.finger(&Piece::open(&input)?), &input, &["--avatar", CHARACTER]));
    assert!(fingerer.character_remarks()[0].starts_with("terms of use"));
    assert!(fingerer.with_character(&input).is_err());
    Ok(())
}

#[test]
fn an_error_keeps_the_one_behind_it() {
    use std::error::Error as _;
    fn is_shareable(_: &(impl Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Eq)) {}
    let missing = Piece::open("missing.mid").unwrap_err();
    is_shareable(&missing);
    assert!(missing.source().unwrap().is::<std::io::Error>());
    let lesson = include_bytes!("fixtures/lesson-2.handoscope");
    assert!(Piece::from_bytes(&lesson[..300]).unwrap_err().source().unwrap().is::<serde_json::Error>());
}
