//! Tracking a player, with films in place of a camera.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use handoscope::internals::body::Tracked;
use handoscope::internals::capture::{Camera, LiveCapture, LiveOptions, Source, Status};
use handoscope::internals::engine::Frame;
use handoscope::internals::rig::{BodyPart, Rotation, Vec3};

use crate::editor::Window;
use crate::film;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("films");
    std::fs::create_dir_all(&folder).unwrap();
    folder
});
static PLAYER: LazyLock<PathBuf> = LazyLock::new(|| film::turning_head(&FOLDER, "480x480", 10));

/// The player's film, through a `filter` of ffmpeg.
fn edited(name: &str, filter: &str) -> PathBuf {
    let path = FOLDER.join(name);
    let mut command = Command::new("ffmpeg");
    command.args(["-y", "-loglevel", "error", "-i"]).arg(&*PLAYER).args(["-vf", filter]).arg(&path);
    assert!(command.status().unwrap().success());
    path
}

fn start(source: Source, ffmpeg: Option<PathBuf>) -> LiveCapture {
    LiveCapture::start(LiveOptions { source, tracks_body: true, ffmpeg })
}

/// The limit only turns a hang into a failure.
#[track_caller]
fn until<T>(capture: &LiveCapture, found: impl Fn(Status) -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        let (status, _) = capture.view();
        assert!(began.elapsed() < Duration::from_secs(60), "{status:?}");
        match found(status) {
            Some(found) => return found,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

#[track_caller]
fn failure(capture: &LiveCapture) -> String {
    until(capture, |status| if let Status::Failed(cause) = status { Some(cause) } else { None })
}

fn handoscope(arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_handoscope"));
    let output = command.current_dir(PLAYER.parent().unwrap()).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn column(table: &str, name: &str) -> Vec<Option<f32>> {
    let mut rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let index = rows.next().unwrap().iter().position(|&heading| heading == name).unwrap();
    rows.map(|row| row[index].parse().ok()).collect()
}

/// How far the head is turned to the right of the piano, in degrees.
fn yaw(frame: &Frame) -> f32 {
    let head: Rotation = frame.figure.transforms()[BodyPart::Head as usize].rotation;
    let ahead = head * -Vec3::z();
    ahead.x.atan2(-ahead.z).to_degrees()
}

#[test]
fn track_follows_a_turning_head_keeps_a_still_face_still_and_finds_nobody_in_an_empty_room() {
    let table = handoscope("track player.mp4").unwrap();
    assert_eq!(table, handoscope("track player.mp4").unwrap());
    assert_eq!([column(&table, "face"), column(&table, "body")], [[Some(1.0); 20]; 2]);
    let yaws = column(&table, "yaw");
    let [ahead, right, left] = [2, 10, 15].map(|row| yaws[row].unwrap());
    assert!(ahead.abs() < 8.0 && right > 15.0 && left < -15.0, "{yaws:?}");
    for name in ["A", "Joy"] {
        assert!(column(&table, name)[..5].iter().all(|weight| weight.unwrap() < 0.15), "{name}: {table}");
    }
    edited("room.mp4", "crop=iw/5:ih:0:0,scale=480:480");
    let table = handoscope("track room.mp4").unwrap();
    assert_eq!(
        ["face", "body", "yaw"].map(|name| column(&table, name)),
        [[Some(0.0); 20], [Some(0.0); 20], [None; 20]]
    );
}

#[test]
fn a_film_that_cannot_be_read_is_refused_and_an_address_is_only_a_files_name() {
    std::fs::write(FOLDER.join("words.mp4"), "no film").unwrap();
    for (arguments, cause) in [
        ("track words.mp4 -o words.tsv", "words.mp4: it is no film or picture"),
        ("animate held.tsv -o words.bvh --rig body --mirror words.mp4", "words.mp4: it is no film or picture"),
        ("animate held.tsv -o words.bvh --mirror player.mp4", "need --rig body"),
        ("track concat:player.mp4", "concat:player.mp4: "),
    ] {
        let said = handoscope(arguments).unwrap_err();
        assert!(said.contains(cause), "{said}");
    }
    assert!(!FOLDER.join("words.tsv").exists() && !FOLDER.join("words.bvh").exists());
}

#[test]
fn an_export_mirrors_a_film_from_its_offset_and_as_its_mirror_image() {
    let turn = |options: &str| {
        handoscope(&format!("animate held.tsv -o turn.bvh --rig body --fps 10 --to 4 {options}")).unwrap();
        let text = std::fs::read_to_string(FOLDER.join("turn.bvh")).unwrap();
        let (hierarchy, motion) = text.split_once("Frame Time").unwrap();
        let channels = |text: &str| text.matches("position").count() + text.matches("rotation").count();
        let (before, head) = hierarchy.split_once("JOINT Head").unwrap();
        let index = channels(before) + channels(head.split_once("Yrotation").unwrap().0);
        let rows: Vec<&str> = motion.lines().skip(1).collect();
        [20, 25].map(|row| rows[row].split(' ').nth(index).unwrap().parse::<f32>().unwrap())
    };
    // A turn to the right is a negative angle about Y.
    let [right, left] = turn("--mirror player.mp4 --mirror-offset 1");
    assert!(right < -5.0 && left > 5.0, "{right} {left}");
    let [right, left] = turn("--mirror player.mp4 --mirror-offset 1 --mirror-image");
    assert!(right > 5.0 && left < -5.0, "{right} {left}");
}

#[test]
fn live_tracking_tells_of_a_player_who_leaves_of_the_dark_and_of_the_end() {
    let stages =
        "trim=end_frame=1,tpad=stop_mode=clone:stop_duration=4,tpad=stop_duration=4:color=gray,tpad=stop_duration=3";
    let capture = start(Source::Film(edited("leaves.mp4", stages)), None);
    for expected in [Status::Tracking, Status::NobodyInView, Status::TooDark, Status::Ended] {
        let is_tracking = until(&capture, |status| (status == expected).then_some(status == Status::Tracking));
        let tracked = until(&capture, |_| capture.take(0.0));
        assert_eq!(tracked == Tracked { time_s: tracked.time_s, ..Tracked::default() }, !is_tracking, "{expected:?}");
    }
}

#[test]
fn a_camera_that_this_computer_does_not_list_is_never_opened() {
    let camera = Camera { id: PLAYER.display().to_string(), name: "From somebody's project".into() };
    assert_eq!(failure(&start(Source::Camera(camera), None)), "it is unplugged");
}

#[test]
#[cfg(unix)]
fn a_camera_that_stalls_sends_rubbish_or_is_taken_gives_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (script, cause) in [
        (r"printf 'P6 1 1 255\nabc'; exec sleep 100", "it sends no pictures"),
        ("exec yes", "what came from it is no picture"),
        (r"printf 'P6 90000 90000 255\n'; exec yes", "what came from it is no picture"),
        ("echo Device or resource busy >&2; exit 1", "another program is using it"),
        ("echo Permission denied >&2; exit 1", "Handoscope has no permission"),
        (r"printf 'P6 1 1 255\nabc'; echo No such device >&2; exit 1", "it is unplugged"),
    ] {
        // Written by a child, because a file that this process has open for writing cannot be run.
        let install = r#"rm -f stand-in; printf '#!/bin/sh\n%s\n' "$0" > stand-in && chmod +x stand-in"#;
        assert!(Command::new("sh").current_dir(&folder).args(["-c", install, script]).status().unwrap().success());
        let path = folder.path().join("stand-in");
        let said = failure(&start(Source::Film(path.clone()), Some(path)));
        assert!(said.starts_with(cause), "{script}: {said}");
    }
}

#[test]
fn in_the_editor_the_pianist_follows_a_film_until_it_ends_and_an_opened_project_asks_first() {
    let mut window = Window::new();
    let looks_right = "select='eq(n,10)',setpts=0,tpad=stop_mode=clone:stop_duration=6";
    window.harness.state_mut().picks = Some(edited("right.mp4", looks_right));
    for label in ["Settings", "Avatar tools", "Camera", "Film…"] {
        window.click(label);
    }
    window
        .until(|window| window.view().is_some_and(|view| view.frame.figure.body.is_some() && yaw(&view.frame) > 15.0));
    window.until_shown("The film has ended");
    window.until(|window| yaw(&window.view().unwrap().frame).abs() < 8.0);

    window.instance.load(window.instance.save());
    window.until_shown("Last time the pianist mirrored \"right.mp4\"");
    window.until(|window| window.view().unwrap().senses.status.is_none());
    window.click("Switch it on");
    window.until_shown("Tracking, at");
    window.click("Camera off");
    window.until(|window| window.view().unwrap().senses.preview.is_none());
}
