//! Work that the host has not saved.

use super::host::INSTRUMENT;
use super::song::Song;
use super::watched::{Plugin, eventually};

fn opened(project: &[u8]) -> Plugin {
    let mut plugin = Plugin::new(INSTRUMENT, 8000.0);
    plugin.load(project);
    plugin.shared.find_offers();
    plugin
}

/// The notes of the take that is offered.
fn offered(plugin: &Plugin) -> Option<usize> {
    Some(plugin.shared.offer()?.project.document().take.as_ref()?.lesson.piece.notes.len())
}

fn empty_project() -> Vec<u8> {
    Plugin::new(INSTRUMENT, 8000.0).save()
}

#[test]
fn a_pass_that_was_never_saved_is_offered_to_its_own_project_until_the_user_answers() {
    let project = empty_project();
    let mut plugin = opened(&project);
    // The host is closed while it plays, and has taken a snapshot for its own undo.
    Song::new(12).play_laps(&mut plugin, std::slice::from_ref(&(0.0..12.0)), None);
    plugin.save();
    drop(plugin);
    assert_eq!(offered(&opened(&empty_project())), None);

    // With the editor closed nobody sees the offer, so it outlasts more work and a save.
    let mut plugin = opened(&project);
    Song::new(3).play(&mut plugin, 0.0..4.0);
    let project = plugin.save();
    drop(plugin);
    let plugin = opened(&project);
    assert_eq!(offered(&plugin), Some(12));
    let offer = plugin.shared.offer().unwrap();
    plugin.solver.edit(|project| project.recover(&offer.project));
    plugin.shared.withdraw_offer(&offer);
    assert_eq!(plugin.take_script().len(), 12);
    plugin.solver.edit(crate::document::Project::undo);
    drop(plugin);
    assert_eq!(offered(&opened(&project)), None);
}

#[test]
fn saved_work_and_a_running_copy_of_the_track_are_never_offered() {
    let template = empty_project();
    let mut first = opened(&template);
    Song::new(5).play(&mut first, 0.0..8.0);
    first.shared.keep_copy().unwrap();
    assert_eq!(offered(&opened(&template)), None);
    let song = first.save();
    drop(first);

    // Another song from the same template leaves work behind, which is not the first song's.
    Song::new(9).play(&mut opened(&template), 0.0..12.0);
    assert_eq!((offered(&opened(&song)), offered(&opened(&template))), (None, Some(9)));
}

#[test]
fn a_host_that_crashes_leaves_a_copy_too() {
    let project = empty_project();
    let mut plugin = opened(&project);
    Song::new(7).play_laps(&mut plugin, std::slice::from_ref(&(0.0..7.0)), None);
    let id = plugin
        .shared
        .save()
        .split("\"project_id\":")
        .nth(1)
        .unwrap()
        .split('}')
        .next()
        .unwrap()
        .parse::<u64>()
        .unwrap();
    let copy = eventually("a copy", || {
        let mut files = std::fs::read_dir(crate::system::settings::path("recovery")?).ok()?.flatten();
        files.find(|file| file.file_name().to_string_lossy().ends_with(&format!("{id:016x}.json")))
    });
    assert_eq!(crate::document::open(&copy.path(), &Default::default()).unwrap().lesson.piece.notes.len(), 7);
}

#[test]
fn work_beside_a_damaged_state_is_kept_too() {
    let damaged = format!("{{\"format\":{}}}", fastrand::u32(3..));
    let open = || {
        let plugin = Plugin::new(INSTRUMENT, 8000.0);
        plugin.shared.load(damaged.clone());
        plugin.shared.find_offers();
        plugin
    };
    Song::new(4).play(&mut open(), 0.0..4.0);
    assert_eq!(offered(&open()), Some(4));
}
