//! The command line's contract, through the real program.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const TABLE: &str = "onset\toffset\tpitch\tvelocity\thand\tfinger\n\
    0.500\t0.980\t64\t72\tR\t2\n0.000\t0.450\t60\t72\t?\t0\n0.000\t0.950\t48\t64\tL\t5\n";

/// A folder with `in.tsv`, in which commands are run. Its name has spaces and other scripts.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::with_prefix("Flügel пианино 钢琴 ").unwrap());
        desk.write("in.tsv", TABLE);
        desk
    }

    fn write(&self, name: &str, content: &str) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_handoscope"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    /// What a command that must succeed prints.
    fn run(&self, arguments: &str) -> String {
        succeed(&mut self.command(arguments))
    }

    /// A script that stands in for another program, given for `sh` and for `cmd`.
    fn stand_in(&self, script: &str, batch: &str) -> &'static str {
        if cfg!(windows) {
            self.write("stand-in.cmd", &format!("@echo off\n{batch}\n").replace('\n', "\r\n"));
            return "stand-in.cmd";
        }
        // Written by a child, because a file that this process has open for writing cannot be run.
        let install = r#"printf '#!/bin/sh\n%s\n' "$0" > stand-in && chmod +x stand-in"#;
        succeed(Command::new("sh").current_dir(&self.0).args(["-c", install, script]));
        "stand-in"
    }
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_fails(command: &mut Command, words: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{command:?}");
    assert!(message.contains(words) && message.matches("error:").count() == 1, "{message}");
}

#[test]
fn finger_keeps_the_rows_and_what_is_given_and_fills_in_the_rest() {
    let desk = Desk::new();
    for mode in ["script", "live"] {
        let table = desk.run(&format!("finger in.tsv --mode {mode}"));
        let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split('\t').take(6).collect()).collect();
        let given: Vec<Vec<&str>> = TABLE.lines().map(|row| row.split('\t').collect()).collect();
        assert_eq!([&rows[0], &rows[1], &rows[3]], [&given[0], &given[1], &given[3]]);
        let sources: Vec<&str> = table.lines().filter_map(|row| row.split('\t').nth(9)).collect();
        assert_eq!(sources, ["given", "finger", "", "finger"]);
        assert!(rows[2][..4] == given[2][..4] && "LR".contains(rows[2][4]) && "12345".contains(rows[2][5]), "{table}");
    }
}

#[test]
fn the_same_input_gives_the_same_bytes_in_the_format_of_the_extension() {
    let desk = Desk::new();
    let film = "render --size 64x48 --from 0 --to 0.2";
    let cases: [(&str, &str, &[u8]); 10] = [
        ("finger", "tsv", b"onset\toffset"),
        ("finger", "CSV", b"onset,offset"),
        ("finger", "txt", b"//Version"),
        ("finger", "mid", b"MThd"),
        ("finger", "musicxml", b"<?xml"),
        ("finger", "mxl", b"PK"),
        ("animate", "bvh", b"HIERARCHY"),
        ("animate", "glb", b"glTF"),
        ("render --size 64x48 --at 0.2", "png", b"\x89PNG"),
        (film, "gif", b"GIF89a"),
    ];
    for (command, extension, opening) in cases {
        let [first, second] = ["a", "b"].map(|name| {
            desk.run(&format!("{command} in.tsv -o {name}.{extension}"));
            desk.read(&format!("{name}.{extension}"))
        });
        assert!(first.starts_with(opening) && first == second, "{extension}");
    }
}

#[test]
fn a_video_has_sound_and_hd_colours_and_the_same_bytes_each_time() {
    let desk = Desk::new();
    let [first, second] = ["a.mp4", "б 歌.mp4"].map(|name| {
        succeed(desk.command("render in.tsv --size 64x48 --from 0 --to 0.2 -o").arg(name));
        desk.read(name)
    });
    assert!(first.starts_with(b"\0\0\0 ftyp") && first == second);
    assert_fails(&mut desk.command("render in.tsv -o c.mp4 --audio a.wav"), "error: a.wav: ");
    let ffmpeg = std::env::var_os("HANDOSCOPE_FFMPEG").unwrap_or("ffmpeg".into());
    let streams = Command::new(ffmpeg).current_dir(&desk.0).args(["-i", "a.mp4"]).output().unwrap().stderr;
    let streams = String::from_utf8_lossy(&streams);
    // ffmpeg names the matrix, the primaries and the transfer once if they agree.
    assert!(
        streams.contains("Audio: aac") && ["(tv, bt709)", "(tv, bt709, "].iter().any(|tags| streams.contains(tags)),
        "{streams}"
    );
}

#[test]
fn a_sequence_makes_its_folder_and_an_idle_option_or_a_range_past_the_end_gets_a_warning() {
    let desk = Desk::new();
    let output = desk
        .command("render in.tsv -o new/frames/a.png --sequence --size 32x32 --fps 1 --from 0:03 --to 0:05 --no-sound")
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("past the end of the piece, which is at 1.0 s") && said.contains("--no-sound does nothing"),
        "{said}"
    );
    assert_eq!(image::load_from_memory(&desk.read("new/frames/a-00001.png")).unwrap().into_rgba8()[(0, 0)][3], 0);
}

#[test]
fn a_name_may_have_spaces_and_other_scripts() {
    let desk = Desk::new();
    let path = |name: &str| desk.0.path().join(name);
    desk.write("Étude №1 練習.tsv", TABLE);
    for (command, name) in [("finger", "أغنية 🎹.mid"), ("finger", "Für Elise & co.mxl"), ("animate", "руки 手.glb")]
    {
        succeed(desk.command(command).arg(path("Étude №1 練習.tsv")).arg("-o").arg(path(name)));
        assert!(desk.read(name).len() > 50, "{name}");
    }
    assert!(succeed(desk.command("finger").arg("أغنية 🎹.mid")).contains("\t64\t72\t"));
    assert_fails(desk.command("finger").arg("нет такого.mid"), "нет такого.mid: ");
}

#[test]
fn synthesia_channels_carry_the_fingers() {
    let desk = Desk::new();
    desk.run("finger in.tsv -o a.mid --synthesia");
    assert!(desk.run("finger a.mid --finger-channels").contains("\t64\t72\tR\t2\t"));
}

#[test]
fn a_failure_names_file_place_and_cause_and_leaves_out_as_it_was() {
    let desk = Desk::new();
    desk.write("bad.tsv", &TABLE.replace("\t60\t", "\tsixty\t"));
    for (command, out) in [("finger", "out.tsv"), ("animate", "out.bvh"), ("render --at 0", "out.png")] {
        desk.write(out, "old");
        assert_fails(&mut desk.command(&format!("{command} bad.tsv -o {out}")), "bad.tsv: line 3: the pitch \"sixty\"");
        assert_eq!(desk.read(out), b"old");
    }
    for (arguments, words) in [
        ("finger absent.mid", "absent.mid: "),
        ("finger in.tsv -o a.doc", "a.doc: the name must end in"),
        ("finger in.tsv -o absent/a.tsv", "there is no folder absent"),
        ("finger in.tsv -o ./in.tsv", "it is also an input"),
        ("finger in.tsv --hand-span 300", "from 150 to 270"),
        ("render in.tsv -o a.png", "needs --at"),
        ("render in.tsv -o a.gif --audio a.wav", "--audio is for an .mp4, .webm or .mov file"),
    ] {
        assert_fails(&mut desk.command(arguments), words);
    }
    assert_eq!((desk.file_count(), desk.read("in.tsv")), (5, TABLE.into()));
}

#[test]
fn warnings_go_to_stderr() {
    let desk = Desk::new();
    desk.write("low.tsv", "pitch\n5\n60\n");
    let output = desk.command("finger low.tsv").output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"onset"));
    assert!(output.stderr.starts_with(b"warning: low.tsv: no finger plays 1 note"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    desk.write("low.tsv", "pitch\n5\n60\n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        desk.command("finger low.tsv").stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success()
    );
}

#[test]
fn help_has_examples() {
    for command in ["--help", "finger --help", "animate --help", "render --help"] {
        assert!(Desk::new().run(command).contains("Examples:\n  handoscope"), "{command}");
    }
}

#[test]
fn a_missing_program_is_explained() {
    let desk = Desk::new();
    desk.write("a.mscx", "<?xml version=\"1.0\"?>\n<museScore version=\"4.20\"/>");
    assert_fails(desk.command("finger a.mscx").env("HANDOSCOPE_MUSESCORE", "absent"), "File > Export > MusicXML");
    assert_fails(desk.command("finger in.tsv -o a.pdf").env("HANDOSCOPE_MUSESCORE", "absent"), "musescore.org");
    assert_fails(desk.command("render in.tsv -o a.mp4").env("HANDOSCOPE_FFMPEG", "absent"), "brew install ffmpeg");
    assert_eq!(desk.file_count(), 2);
}

#[test]
fn musescore_converts_its_own_files() {
    let desk = Desk::new();
    desk.run("finger in.tsv -o converted.musicxml");
    desk.write("a.mscx", "<museScore/>");
    // Like MuseScore 4, this one fails on Linux without a display unless it is told so.
    let script = r#"[ "$(uname)" != Linux -o "$MU_QT_QPA_PLATFORM" = offscreen ] && grep -q museScore "$3" && cp converted.musicxml "$2""#;
    let mut command = desk.command("finger a.mscx");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.env("HANDOSCOPE_MUSESCORE", desk.stand_in(script, "if exist %3 copy converted.musicxml %2"));
    assert_eq!(succeed(&mut command), desk.run("finger converted.musicxml"));

    desk.stand_in("echo No display >&2; exit 1", "echo No display>&2\nexit /b 1");
    assert_fails(&mut command, "No display");
}

#[cfg(unix)]
#[test]
fn a_score_that_musescore_refuses_is_forced_or_said_to_need_a_newer_one() {
    let desk = Desk::new();
    desk.run("finger in.tsv -o converted.musicxml");
    desk.write("a.mscx", "<museScore><programVersion>4.4.1</programVersion></museScore>");
    let refusal = "echo QStandardPaths: chatter >&2; echo It was saved using a newer version of MuseScore >&2; exit 1";
    let forced = format!(r#"[ "$1" = --force ] && cp converted.musicxml "$3" && exit; {refusal}"#);
    let mut command = desk.command("finger a.mscx");
    let output = command.env("HANDOSCOPE_MUSESCORE", desk.stand_in(&forced, "")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), desk.run("finger converted.musicxml"));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("warning: a.mscx: it was saved by a newer MuseScore (4.4)")
    );
    desk.stand_in(refusal, "");
    assert_fails(&mut command, "cannot read it; install a newer MuseScore");

    let musescore = desk.stand_in(r#"[ "$3" = --force ] && cp "$6" "$5" && echo %%EOF >> "$5""#, "");
    succeed(desk.command("finger in.tsv -o a.pdf").env("HANDOSCOPE_MUSESCORE", musescore));
    assert!(String::from_utf8_lossy(&desk.read("a.pdf")).contains("<fingering"));
}

#[test]
fn musescore_is_given_the_heading_as_text_and_the_chosen_numbers() {
    let desk = Desk::new();
    let musescore = desk
        .stand_in(r#"grep -q museScore "$2" && cp "$5" "$4" && echo %%EOF >> "$4""#, "copy %5 %4\necho %%%%EOF>>%4");
    let page = |options: &str| {
        succeed(desk.command(&format!("finger in.tsv -o a.pdf{options}")).env("HANDOSCOPE_MUSESCORE", musescore));
        String::from_utf8(desk.read("a.pdf")).unwrap()
    };
    let [plain, chosen] = ["", " --numbers given --title <R&B> --composer Dvořák"].map(page);
    assert!(plain.contains("<work-title>in</work-title>") && plain.matches("<fingering").count() == 3);
    assert!(chosen.contains(">&lt;R&amp;B&gt;<") && chosen.contains(">Dvořák<"));
    assert_eq!(chosen.matches("<fingering").count(), 2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_musescore_too() {
    let desk = Desk::new();
    let musescore = desk.stand_in("echo $$ > pid.new; mv pid.new pid; exec sleep 100", "");
    let mut child = desk.command("finger in.tsv -o a.pdf").env("HANDOSCOPE_MUSESCORE", musescore).spawn().unwrap();
    while !desk.0.path().join("pid").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    succeed(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
    assert!(!child.wait().unwrap().success());
    succeed(Command::new("sh").current_dir(&desk.0).args(["-c", "! kill -0 $(cat pid)"]));
    assert_eq!(desk.file_count(), 3);
}

#[test]
fn when_ffmpeg_fails_its_words_are_passed_on() {
    let desk = Desk::new();
    let ffmpeg = desk.stand_in(
        "echo libx264; echo The disk is full >&2; exit 1",
        "echo libx264\necho The disk is full>&2\nexit /b 1",
    );
    assert_fails(
        desk.command("render in.tsv -o a.mp4 --size 64x48").env("HANDOSCOPE_FFMPEG", ffmpeg),
        "The disk is full",
    );
    assert_eq!(desk.file_count(), 2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_unfinished_file() {
    let desk = Desk::new();
    let mut child = desk
        .command("render in.tsv -o a.gif --size 64x48 --to 3000")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    while desk.file_count() == 1 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    succeed(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success() && output.stderr.ends_with(b"a.gif: cancelled\n"));
    assert_eq!(desk.file_count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn the_app_stores_its_work_when_the_system_ends_it() {
    for signal in ["INT", "TERM", "HUP"] {
        let desk = Desk::new();
        desk.write("setup.json", r#"{"format":1,"no_midi_in":true,"output":{"muted":true}}"#);
        let mut app = desk.command("open in.tsv").env("HANDOSCOPE_SETTINGS", desk.0.path()).spawn().unwrap();
        // The file is in the list of recent ones once it has been opened.
        while !desk.0.path().join("recent.json").exists() && app.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        succeed(Command::new("sh").args(["-c", &format!("kill -{signal} {}", app.id())]));
        assert!(app.wait().unwrap().success(), "{signal}");
        assert_eq!(desk.run("finger state.json").lines().count(), TABLE.lines().count(), "{signal}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn two_copies_of_the_app_keep_each_others_work() {
    let desk = Desk::new();
    desk.write("setup.json", r#"{"format":1,"no_midi_in":true,"output":{"muted":true}}"#);
    let wait_until = |is_ready: &dyn Fn() -> bool| {
        let pause = |_: &_| std::thread::sleep(std::time::Duration::from_millis(10));
        assert!((0..6000).inspect(pause).any(|_| is_ready()));
    };
    // An app that opens a pipe waits until the test writes to it, and has read the stored work by then.
    let start = |name: &str| {
        succeed(Command::new("mkfifo").arg(desk.0.path().join(name)));
        let app = desk.command(&format!("open {name}")).env("HANDOSCOPE_SETTINGS", desk.0.path()).spawn().unwrap();
        (app, fs::File::options().write(true).open(desk.0.path().join(name)).unwrap())
    };
    let open = |mut pipe: fs::File, name: &str, table: &str| {
        std::io::Write::write_all(&mut pipe, table.as_bytes()).unwrap();
        drop(pipe);
        wait_until(&|| fs::read_to_string(desk.0.path().join("recent.json")).is_ok_and(|recent| recent.contains(name)));
    };
    let quit = |mut app: std::process::Child| {
        succeed(Command::new("sh").args(["-c", &format!("kill {}", app.id())]));
        assert!(app.wait().unwrap().success());
    };
    let [first, second, untouched] = ["first.tsv", "second.tsv", "never.tsv"].map(start);
    open(first.1, "first.tsv", TABLE);
    quit(first.0);
    open(second.1, "second.tsv", "pitch\nC4\n");
    quit(second.0);
    quit(untouched.0);
    assert_eq!(desk.run("finger state.json").lines().count(), TABLE.lines().count());
    let copies = fs::read_dir(desk.0.path().join("recovery")).unwrap().map(|copy| copy.unwrap().file_name());
    let copies: Vec<_> = copies.filter(|name| name.to_string_lossy().ends_with(".json")).collect();
    assert_eq!(copies.len(), 1);
    assert_eq!(desk.run(&format!("finger recovery/{}", copies[0].display())).lines().count(), 2);
}

#[test]
fn a_model_is_trained_measured_and_used() {
    let desk = Desk::new();
    fs::create_dir(desk.0.path().join("pieces")).unwrap();
    let rows = "C4 R 1\nD4 R 2\nE4 R 3\nF4 R 1\nG4 R 2\nC3 L 5\nE3 L 3\nG3 L 1\n".repeat(8);
    desk.write("pieces/scale.tsv", &format!("pitch hand finger\n{rows}"));
    for name in ["a", "b"] {
        desk.run(&format!("train pieces -o {name}.model --effort 0.01"));
    }
    assert!(desk.read("a.model") == desk.read("b.model"));
    assert!(desk.run("eval pieces --model a.model").contains("% of 64 labels"));
    assert_ne!(desk.run("finger in.tsv --model a.model"), desk.run("finger in.tsv"));
    assert_fails(&mut desk.command("finger in.tsv --model in.tsv"), "in.tsv: ");
}

#[test]
fn models_of_earlier_formats_still_choose_hands_and_fingers() {
    let desk = Desk::new();
    desk.write("scale.tsv", "pitch\nC4\nD4\nE4\nF4\nG4\nA4\nB4\nC5\n");
    desk.write("bass.tsv", "pitch\nC2\nG2\nC3\n");
    for model in [&include_bytes!("fixtures/model-1.model")[..], include_bytes!("fixtures/model-2.model")] {
        fs::write(desk.0.path().join("old.model"), model).unwrap();
        let column =
            |table: &str, index| table.lines().skip(1).flat_map(|row| row.split('\t').nth(index)).collect::<String>();
        let table = desk.run("finger scale.tsv --model old.model");
        assert_eq!([column(&table, 4), column(&table, 5)], ["RRRRRRRR", "12312345"]);
        assert_eq!(column(&desk.run("finger bass.tsv --model old.model --mode live"), 4), "LLL");
        assert_ne!(table, desk.run("finger scale.tsv"));
    }
}

#[test]
fn a_lesson_is_an_input_with_its_own_hand_size_and_its_score() {
    let desk = Desk::new();
    desk.write("a.handoscope", include_str!("fixtures/lesson-1.handoscope"));
    assert_eq!(desk.run("finger a.handoscope"), desk.run("finger a.handoscope --hand-span 185"));
    let motion = |span: &str| (desk.run(&format!("animate a.handoscope --to 0.1 -o a.bvh{span}")), desk.read("a.bvh"));
    assert!(motion("") == motion(" --hand-span 185") && motion("") != motion(" --hand-span 220"));
    desk.run("finger a.handoscope -o a.musicxml");
    assert!(String::from_utf8(desk.read("a.musicxml")).unwrap().contains("<fingering"));
}

#[test]
fn the_built_in_pieces_are_listed_and_read_by_name() {
    let desk = Desk::new();
    let list = desk.run("pieces");
    assert!(list.lines().count() >= 100 && list.contains("\nc-major-scale\tC major scale\texercise\n"), "{list}");
    assert!(list.lines().any(|line| line.starts_with("the-entertainer\t") && line.ends_with("for a child's hand")));
    desk.run("finger piece:cuckoo -o cuckoo.mid");
    assert!(desk.run("finger cuckoo.mid --script piece:cuckoo").lines().nth(1).unwrap().contains("\tR\t5"));
}

#[test]
fn the_demo_can_be_written_to_a_file_and_read_again() {
    let desk = Desk::new();
    desk.run("demo -o demo.mid");
    assert!(desk.run("finger demo.mid").lines().count() > 150);
}

#[test]
fn the_body_rig_hangs_the_same_hands_from_the_hips() {
    let desk = Desk::new();
    let [hands, body] = ["hands", "body"].map(|rig| {
        desk.run(&format!("animate in.tsv --rig {rig} -o a.bvh"));
        String::from_utf8(desk.read("a.bvh")).unwrap()
    });
    assert!(body.contains("ROOT Hips") && body.matches("JOINT").count() == 51 && hands.matches("JOINT").count() == 34);
    let last_fingers: Vec<&str> = hands.lines().last().unwrap().rsplit(' ').take(45).collect();
    let last_line: Vec<&str> = body.lines().last().unwrap().rsplit(' ').collect();
    assert!(last_line.windows(45).any(|words| words == last_fingers));
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let desk = Desk::new();
    desk.write("script.tsv", TABLE);
    for arguments in ["finger in.tsv --script script.tsv -o script.tsv", "train . --adapt -o script.tsv"] {
        let output = desk.command(arguments).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("it is also an input"), "{arguments}");
        assert_eq!(desk.read("script.tsv"), TABLE.as_bytes());
    }
}

#[test]
fn check_lists_the_problems_and_writes_a_part_that_has_none() {
    let desk = Desk::new();
    let pad = [36, 43, 48, 55, 60, 63, 67, 72, 75, 79].map(|pitch| format!("0\t1\t{pitch}\n")).concat();
    desk.write("pad.tsv", &format!("onset\toffset\tpitch\n{pad}"));
    assert_eq!(desk.run("check in.tsv"), "");
    let list = desk.run("check pad.tsv");
    let columns: Vec<&str> = list.trim_end().split('\t').collect();
    assert!(matches!(columns[..], [_, "cannot", _, mend] if mend.contains("rop the doubled")), "{list}");
    for name in ["playable.mid", "playable.musicxml"] {
        assert_eq!(desk.run(&format!("check pad.tsv -o {name}")), list);
        assert_eq!(desk.run(&format!("check {name}")), "");
    }
    assert!(desk.run("check playable.mid --hand-span 150").contains("cannot"));

    let before = desk.read("pad.tsv");
    assert_fails(&mut desk.command("check pad.tsv -o pad.tsv"), "pad.tsv");
    assert_fails(&mut desk.command("check pad.tsv -o pad.bvh"), "pad.bvh");
    assert_fails(&mut desk.command("check pad.tsv --mode live"), "the whole piece");
    assert_eq!(desk.read("pad.tsv"), before);
}

#[test]
fn the_bars_of_free_playing_are_settled_by_options() {
    let desk = Desk::new();
    let row = |index: u8| {
        let onset = 0.3 + 0.587 * f64::from(index);
        let [bass, upper @ ..] = [[48, 55, 64], [43, 59, 65]][usize::from(index / 3 % 2)];
        let pitches = if index.is_multiple_of(3) { vec![bass, upper[1] + 12] } else { upper.to_vec() };
        pitches.iter().map(|pitch| format!("{onset:.3}\t{:.3}\t{pitch}\t64\t?\t0\n", onset + 0.5)).collect::<String>()
    };
    desk.write("free.tsv", &(0..24).map(row).fold(TABLE.lines().next().unwrap().to_owned() + "\n", |a, b| a + &b));
    let score = |options: &str| {
        desk.run(&format!("finger free.tsv -o out.musicxml --metre 3/8 {options}"));
        String::from_utf8(desk.read("out.musicxml")).unwrap()
    };
    let bars = |options: &str| score(options).matches("<measure ").count();
    assert!(score("--beat found").contains("<beats>3</beats><beat-type>8</beat-type>"));
    assert_eq!(["--beat found", "--beat half", "--downbeat 0.9"].map(bars), [8, 4, 9]);
    assert_fails(&mut desk.command("finger free.tsv --metre 3/5"), "like 3/4 or 6/8");
    assert_fails(&mut desk.command("finger free.tsv --downbeat 1:00"), "free.tsv ends at 14.30 s");
}
