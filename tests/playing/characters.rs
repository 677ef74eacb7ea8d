//! The user's own character: finding its humanoid, fitting it to the piano, and refusing what cannot play.

use std::sync::Arc;

use handoscope::ErrorKind;
use handoscope::internals::body::{Expression, Face};
use handoscope::internals::character::{self, Build, Cast, Character, Deformation, Sex, SkinBone, SkinVertex};
use handoscope::internals::engine::{BodyEvent, Event, Frame, Presence, Settings};
use handoscope::internals::export::Mode;
use handoscope::internals::fingering::{Fingerer, Player};
use handoscope::internals::piano::{Finger, Hand, HandSpan, Key};
use handoscope::internals::render::{Background, Look, Offscreen, Quality, Scene, View};
use handoscope::internals::rig::{BodyPart, Bone, Joint, Vec3, world};
use serde_json::{Value, json};

use crate::editor::Window;
use crate::music::*;

/// The file of the built-in man, which has finger bones of its own, after `change` to its description.
fn changed(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    patched(include_bytes!("../../assets/pianists/man.glb"), change)
}

pub fn patched(file: &[u8], change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let end = 20 + u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let mut description: Value = serde_json::from_slice(&file[20..end]).unwrap();
    change(&mut description);
    let text = description.to_string().into_bytes();
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    [&file[..8], &length(20 + text.len() + file.len() - end), &length(text.len()), b"JSON", &text, &file[end..]]
        .concat()
}

/// Where the renderer draws `vertex`, when each bone has its deformation in `palette`.
fn skinned(vertex: &SkinVertex, palette: &[Deformation]) -> Vec3 {
    let bones = || vertex.shares().map(|(bone, share)| (palette[bone], share));
    let first = palette[vertex.bones[0] as usize].motion.real;
    let motions = bones().map(|(it, share)| *it.motion * share.copysign(it.motion.real.dot(&first)));
    let motion = nalgebra::UnitDualQuaternion::new_normalize(motions.reduce(|sum, it| sum + it).unwrap_or_default());
    let stretched = |it: Deformation| Vec3::from(vertex.position) * it.scale + it.shift;
    let whole = motion.transform_point(&bones().map(|(it, share)| stretched(it) * share).sum::<Vec3>().into());
    let linear: Vec3 = bones().map(|(it, share)| it.motion.transform_point(&stretched(it).into()).coords * share).sum();
    let is_finger = |bone: usize| SkinBone::all().nth(bone).is_some_and(|it| it.joint().finger().is_some());
    let of_fingers: f32 = vertex.shares().filter(|it| is_finger(it.0)).map(|it| it.1).sum();
    linear.lerp(&whole.coords, (of_fingers / Deformation::KNUCKLE_WEIGHT).min(1.0))
}

fn rename(description: &mut Value, name: impl Fn(&str) -> String) {
    for node in description["nodes"].as_array_mut().unwrap() {
        node["name"] = name(node["name"].as_str().unwrap()).into();
    }
}

fn node(description: &Value, name: &str) -> usize {
    description["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap()
}

/// The man as a VRM of `version`, whose nodes' names say nothing.
pub fn vrm(version: u8, meta: Value) -> Vec<u8> {
    changed(|description| {
        let trunk = ["pelvis", "spine_01", "spine_02", "spine_03", "neck_01", "head"];
        let limbs = ["clavicle", "upperarm", "thigh", "calf", "foot", "ball"];
        let bone = |joint: Joint| {
            let side = joint.side().map_or(String::new(), |side| format!("_{}", side.name()[..1].to_lowercase()));
            let own = match (joint.body_part(), joint.hand_bone().map(|it| it.bone)) {
                (Some(part), _) => [trunk, limbs].concat()[part as usize].to_owned(),
                (_, Some(Bone::Phalanx { finger, index })) => {
                    format!("{}_0{}", finger.name().to_lowercase().replace("little", "pinky"), index + 1)
                }
                (_, bone) => if bone == Some(Bone::Hand) { "hand" } else { "lowerarm" }.to_owned(),
            };
            let mut name = joint.name();
            name[..1].make_ascii_lowercase();
            if version == 1 {
                name = name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
            }
            (name, json!({ "bone": joint.name(), "node": node(description, &(own + &side)) }))
        };
        let bones: Vec<(String, Value)> = Joint::all().map(bone).collect();
        let blink = json!([{ "mesh": 2, "node": node(description, "Skin"), "index": 4, "weight": if version == 0 { 100 } else { 1 } }]);
        description["extensions"] = match version {
            0 => json!({ "VRM": {
                "meta": meta,
                "humanoid": { "humanBones": Value::from_iter(bones.into_iter().map(|bone| bone.1)) },
                "blendShapeMaster": { "blendShapeGroups": [{ "presetName": "blink", "binds": blink }] },
            }}),
            _ => json!({ "VRMC_vrm": {
                "meta": meta,
                "humanoid": { "humanBones": Value::from_iter(bones) },
                "expressions": { "preset": { "blink": { "morphTargetBinds": blink } } },
            }}),
        };
        rename(description, |_| "node".into());
    })
}

pub fn played(character: &Arc<Character>, text: &str, time_s: f64) -> Frame {
    let settings = Fingerer { character: character.hands, ..Fingerer::default() }.settings();
    let source = source_of(beats(text, 0.5), settings, Mode::WholePiece);
    let performance = source.performance_of(&[Arc::clone(&character.skeleton)], 0.0);
    performance.with(f64::MIN, Event::Body(BodyEvent::Presence(Presence::Alive))).frame_at(time_s)
}

#[test]
fn a_characters_own_fingertips_hold_the_keys_down_and_its_skin_is_not_torn() {
    let character = Arc::new(character::parse(&changed(|_| {})).unwrap());
    let frame = played(&character, "C3+G3+E4+G4+C5", 1.2);
    let down: Vec<Key> = Key::all().filter(|key| frame.keys[key.index()].depth == 1.0).collect();
    assert_eq!(down.len(), 5);
    for key in down {
        let mark = frame.keys[key.index()].mark.unwrap();
        let pad = world::point(mark.hand, frame.figure.posed_hand(mark.hand).pads[mark.finger.index()]);
        assert!((pad.x - key.centre_mm()).abs() < 11.0 && (-12.0..-5.0).contains(&pad.y), "{key}: {pad:?}");
    }
    let palette = character.palette(&frame.figure);
    for mesh in character.parts.iter().map(|part| &part.mesh) {
        for [a, b, _] in mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize])) {
            // The trousers' crotch does stretch, where sitting hides it.
            if a.bones[0] == 0.0 || b.bones[0] == 0.0 {
                continue;
            }
            let at_rest_mm = (Vec3::from(a.position) - Vec3::from(b.position)).norm();
            let posed_mm = (skinned(&a, &palette) - skinned(&b, &palette)).norm();
            assert!(posed_mm < 3.0 * at_rest_mm + 60.0, "{at_rest_mm} to {posed_mm} mm from {a:?} to {b:?}");
        }
    }
}

#[test]
fn a_characters_bent_knuckle_keeps_its_thickness() {
    let character = Arc::new(character::parse(&changed(|_| {})).unwrap());
    let mut figure = played(&character, "E4", 0.2).figure;
    figure.hands[Hand::Right].digits[Finger::Middle.index()][2] = 90_f32.to_radians();
    let [first, second] =
        [0, 1].map(|index| Joint::of_hand(Hand::Right, Bone::Phalanx { finger: Finger::Middle, index }).number());
    // A point 9 mm above the joint, which both bones move alike.
    let position = character.binds[second].transform_point(&[0.0, 9.0, 0.0].into()).into();
    let (bones, weights) = ([first as f32, second as f32, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]);
    let vertex = SkinVertex { position, bones, weights, ..character.parts[0].mesh.vertices[0] };
    let from_joint = skinned(&vertex, &character.palette(&figure)) - figure.transforms()[second].translation.vector;
    assert!((from_joint.norm() - 9.0).abs() < 0.3, "{from_joint:?}");
}

#[test]
fn both_kinds_of_vrm_and_other_names_give_the_same_figure_with_its_terms_and_its_blink() {
    let plain = character::parse(&changed(|_| {})).unwrap();
    let mixamo = changed(|description| {
        rename(description, |name| match name.rsplit_once('_') {
            Some((bone, "l")) => {
                format!("mixamorig:Left_{}", bone.replace("lowerarm", "ForeArm").replace("calf", "Leg"))
            }
            Some((bone, "r")) => {
                format!("mixamorig:Right_{}", bone.replace("upperarm", "Arm").replace("thigh", "UpLeg"))
            }
            _ => name.into(),
        })
    });
    let old = vrm(0, json!({ "title": "Old", "allowedUserName": "OnlyAuthor", "licenseName": "CC_BY" }));
    let new = vrm(1, json!({ "name": "New", "authors": ["A", "B\nC"] }));
    let [mixamo, old, new] = [mixamo, old, new].map(|bytes| character::parse(&bytes).unwrap());
    for other in [&mixamo, &old, &new] {
        assert!((other.hands.unwrap().span.mm() - plain.hands.unwrap().span.mm()).abs() < 0.1);
        assert!((other.skeleton.seat.distance_mm - plain.skeleton.seat.distance_mm).abs() < 0.1);
        assert!(other.parts.iter().any(|part| part.morphs[Expression::Blink as usize].len() > 50));
    }
    assert_eq!(
        (old.name.as_str(), old.terms.summary().as_str()),
        ("Old", "Who may perform as it: only author; Licence: CC BY")
    );
    // What VRM 1 leaves out is forbidden.
    assert!(new.terms.summary().starts_with("Author: A, B C; Who may perform as it: only author"));
    assert_eq!([&old, &new].map(|it| it.terms.forbidden), [None, Some("passing it on")]);
}

#[test]
fn a_vrm_rounds_and_overrides_its_expressions_and_gets_the_winks_that_it_lacks() {
    use Expression::*;
    let file = patched(&vrm(1, json!({})), |description| {
        let presets = &mut description["extensions"]["VRMC_vrm"]["expressions"]["preset"];
        presets["happy"] = json!({ "overrideMouth": "blend", "overrideBlink": "block" });
        presets["angry"] = json!({ "isBinary": true });
    });
    let character = character::parse(&file).unwrap();
    let shown = |joy: f32, anger: f32| {
        let face = character.face_rules.apply(Face::of([(Joy, joy), (Anger, anger), (A, 1.0), (Blink, 1.0)]));
        [Joy, Anger, A, Blink].map(|expression| face[expression])
    };
    assert_eq!([shown(0.0, 0.4), shown(0.25, 0.6)], [[0.0, 0.0, 1.0, 1.0], [0.25, 1.0, 0.75, 0.0]]);
    let moved = |it: Expression| character.parts.iter().map(|part| part.morphs[it as usize].len()).sum::<usize>();
    assert!(moved(BlinkLeft) > 20 && moved(BlinkLeft) + moved(BlinkRight) == moved(Blink));
}

#[test]
fn terms_that_forbid_an_export_are_found_in_switches_names_and_addresses() {
    let [passing_on, changing, changed_copy] = ["passing it on", "changing it", "passing on a changed copy"].map(Some);
    let hub =
        |query: &str| format!("https://hub.vroid.com/license?credit=unnecessary&{query}&sexual_expression=disallow");
    let free = |licence: &str| json!({ "allowRedistribution": true, "modification": "allowModificationRedistribution", "otherLicenseUrl": licence });
    for (version, meta, forbidden) in [
        (0, json!({ "licenseName": "Other", "otherLicenseUrl": hub("modification=allow&redistribution=allow") }), None),
        (0, json!({ "otherLicenseUrl": hub("modification=disallow&redistribution=disallow") }), passing_on),
        (0, json!({ "otherPermissionUrl": hub("modification=disallow&redistribution=allow") }), changing),
        (0, json!({ "licenseName": "Redistribution_Prohibited" }), passing_on),
        (0, json!({ "licenseName": "CC_BY_ND" }), changed_copy),
        (0, json!({ "licenseName": "CC_BY_NC_ND" }), changed_copy),
        (0, json!({ "licenseName": "CC_BY_NC_SA", "modification": "ALLOW" }), None),
        (1, json!({ "allowRedistribution": true }), changing),
        (1, json!({ "allowRedistribution": true, "modification": "prohibited" }), changing),
        (1, json!({ "allowRedistribution": true, "modification": "allowModification" }), changed_copy),
        (1, free("https://creativecommons.org/licenses/by-nd/4.0/"), changed_copy),
        (1, free("https://creativecommons.org/licenses/by/4.0/"), None),
    ] {
        assert_eq!(character::parse(&vrm(version, meta.clone())).unwrap().terms.forbidden, forbidden, "{meta}");
    }
    for (field, said) in
        [("copyright", json!("Ann, CC BY-ND 4.0")), ("extras", json!({ "license": "CC-BY-NC-ND-4.0" }))]
    {
        let file = changed(|description| description["asset"][field] = said);
        assert_eq!(character::parse(&file).unwrap().terms.forbidden, changed_copy, "{field}");
    }
}

#[test]
fn the_command_line_warns_before_it_exports_a_character_against_its_terms() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.vrm"), vrm(0, json!({ "licenseName": "CC_BY_ND" }))).unwrap();
    std::fs::write(folder.path().join("a.tsv"), "pitch\nC4\n").unwrap();
    for (output, warns) in [("a.glb", true), ("a.bvh", false)] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_handoscope"));
        command.current_dir(&folder).args("animate a.tsv --avatar a.vrm --to 0.1 -o".split(' ')).arg(output);
        let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
        assert_eq!(said.contains("warning: a.vrm: its terms forbid passing on a changed copy"), warns, "{said}");
    }
}

#[test]
fn a_missing_finger_is_never_chosen_even_where_it_is_given() {
    let file = changed(|description| rename(description, |name| name.replace("ring", "spare")));
    let character = character::parse(&file).unwrap();
    assert_eq!(character.remarks, ["it has no ring finger, and plays with the others"]);
    let settings = Fingerer { character: character.hands, ..Fingerer::default() }.settings();
    let mut notes = random_playing(2, 120);
    notes[0].finger = Some(Finger::Ring);
    for mode in [Mode::WholePiece, Mode::LiveGuess] {
        let source = source_of(notes.clone(), settings, mode);
        let fingers = source
            .choices()
            .iter()
            .map(|it| it.unwrap())
            .flat_map(|it| [it.finger, it.handover.map_or(it.finger, |it| it.to)]);
        assert_eq!(fingers.map(Finger::number).collect::<std::collections::BTreeSet<_>>(), [1, 2, 3, 5].into());
    }
}

#[test]
fn a_giant_and_a_figure_that_lies_on_its_back_are_stood_up_and_scaled_and_the_user_is_told() {
    for scale in [100.0, 0.2] {
        let file = changed(|description| {
            let armature = json!({ "children": [node(description, "pelvis")], "scale": [scale, scale, scale], "rotation": [0.5, 0.5, 0.5, 0.5] });
            description["nodes"].as_array_mut().unwrap().push(armature);
        });
        let character = character::parse(&file).unwrap();
        assert!(character.remarks[0].contains("so it is scaled to"), "{:?}", character.remarks);
        assert!((155.0..=245.1).contains(&character.skeleton.hands[Hand::Left].span_mm.round()));
        assert!(character.skeleton.body.offset(BodyPart::Neck, Hand::Left).y > 50.0);
    }
}

#[test]
fn what_cannot_play_is_refused_with_its_cause() {
    let whole = changed(|_| {});
    let many = |description: &mut Value| {
        let suit = description["nodes"][node(description, "male_elegantsuit01")].clone();
        description["nodes"].as_array_mut().unwrap().extend(vec![suit; 40]);
        let count = description["nodes"].as_array().unwrap().len();
        description["scenes"][0]["nodes"].as_array_mut().unwrap().extend((count - 40..count).map(Value::from));
    };
    for (bytes, kind, words) in [
        (b"MThd".to_vec(), ErrorKind::InvalidInput, "not a VRM or glTF"),
        (whole[..whole.len() / 2].to_vec(), ErrorKind::InvalidInput, "damaged"),
        (changed(|it| rename(it, |_| "Cube".into())), ErrorKind::InvalidInput, "no humanoid skeleton"),
        (
            changed(|it| it["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"])),
            ErrorKind::InvalidInput,
            "export it without that",
        ),
        (
            changed(|it| it["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])),
            ErrorKind::InvalidInput,
            "KHR_draco",
        ),
        (
            changed(|it| it["images"][0] = json!({ "uri": "skin.png" })),
            ErrorKind::InvalidInput,
            "nothing outside it is read",
        ),
        (changed(|it| it["nodes"][1]["children"] = json!([1])), ErrorKind::InvalidInput, "two parents"),
        (changed(|it| it["accessors"][1]["count"] = json!(900_000)), ErrorKind::InvalidInput, "mesh 0: it is damaged"),
        (changed(many), ErrorKind::LimitExceeded, "triangles, and the limit is 500000"),
        (
            changed(|it| it["nodes"].as_array_mut().unwrap().resize(2001, json!({}))),
            ErrorKind::LimitExceeded,
            "2001 bones",
        ),
    ] {
        let error = character::parse(&bytes).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{words}: {error}");
    }
}

#[test]
fn each_built_in_pianist_sits_with_soles_on_the_ground_and_sleeves_at_the_wrists() {
    for (sex, span_mm) in [(Sex::Man, 270.0), (Sex::Woman, 180.0), (Sex::Man, 150.0), (Sex::Woman, 175.0)] {
        let span = HandSpan::clamped(span_mm);
        let character = Build::new(sex, span).character();
        let settings = Settings { player: Player { span, ..Player::default() }, ..Settings::default() };
        let performance = source_of(beats("C3+C5", 1.0), settings, Mode::WholePiece)
            .performance_of(&[Arc::clone(&character.skeleton)], 0.0);
        let figure = performance.with(f64::MIN, Event::Body(BodyEvent::Presence(Presence::Alive))).frame_at(1.5).figure;
        let palette = character.palette(&figure);
        let skin = || character.parts.iter().flat_map(|part| &part.mesh.vertices);
        let lowest_mm = skin().map(|vertex| skinned(vertex, &palette).y).fold(0.0, f32::min);
        assert!(
            (lowest_mm + 720.0 - character.skeleton.seat.extender.y).abs() < 12.0,
            "{}: {lowest_mm}",
            character.name
        );
        assert_eq!(character.skeleton.seat.extender.y > 0.0, span_mm < 178.0);
        let forearm = SkinBone::Joint(Joint::of_hand(Hand::Left, Bone::Forearm)).index() as f32;
        let wrist = figure.transforms()[Joint::of_hand(Hand::Left, Bone::Hand).number()].translation.vector;
        let cuff =
            skin().filter(|vertex| vertex.bones[0] == forearm).map(|vertex| (skinned(vertex, &palette) - wrist).norm());
        // The hand's own skin ends 62 mm up the arm.
        assert!(
            (35.0..62.0).contains(&(cuff.fold(f32::MAX, f32::min) / figure.hands[Hand::Left].scale)),
            "{}",
            character.name
        );
    }
}

/// Figures that are green when they are drawn rightly.
const SPECULAR: &[u8] = include_bytes!("avatars/specular-glossiness.glb");
const EMISSIVE: &[u8] = include_bytes!("avatars/emission.glb");
/// Its texture is red on the left and green on the right, and is moved by half its width.
const OFFSET: &[u8] = include_bytes!("avatars/texture-offset.vrm");
const FINGERLESS: &[u8] = include_bytes!("avatars/without-fingers.vrm");

fn is_green(file: &[u8]) -> bool {
    let character = Arc::new(character::parse(file).unwrap());
    let look =
        Look { view: View::Pianist, background: Background::Transparent, quality: Quality::Fast, ..Look::default() };
    let scene = Scene::new(&played(&character, "C4", 0.1), look, [240, 135]);
    let image = Offscreen::new().unwrap().draw(&Scene { cast: Cast(vec![character]), ..scene }).unwrap();
    image.rgba.chunks(4).filter(|pixel| pixel[1].saturating_sub(pixel[0].max(pixel[2])) > 50).count() > 600
}

/// The glTF file that `animate` writes of `notes` with these `options`, and with `avatar` in the file `a.vrm`.
fn exported(avatar: &[u8], notes: &str, options: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.vrm"), avatar).unwrap();
    std::fs::write(folder.path().join("a.tsv"), notes).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_handoscope"));
    command.current_dir(&folder).args("animate a.tsv --to 0.1 -o a.glb".split(' ')).args(options.split(' '));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    std::fs::read(folder.path().join("a.glb")).unwrap()
}

fn triangles(character: &Character) -> usize {
    character.parts.iter().map(|part| part.mesh.triangles.len()).sum()
}

#[test]
fn diffuse_colour_and_emission_are_drawn_and_exported() {
    let required = patched(SPECULAR, |it| it["extensionsRequired"] = json!(["KHR_materials_pbrSpecularGlossiness"]));
    assert!(is_green(&required) && is_green(EMISSIVE));
    assert!(!is_green(&patched(EMISSIVE, |it| it["materials"][0]["emissiveFactor"] = json!([0, 0, 0]))));
    let strong = patched(EMISSIVE, |it| {
        it["materials"][0]["emissiveFactor"] = json!([0, 0.5, 0]);
        it["materials"][0]["extensions"] = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    });
    let copy = exported(&strong, "pitch\nC4\n", "--avatar a.vrm");
    assert_eq!(character::parse(&copy).unwrap().parts[0].material.emission, [0.0, 2.0, 0.0]);
    assert!(is_green(&copy));
    let coated = patched(SPECULAR, |it| it["extensionsRequired"] = json!(["KHR_materials_clearcoat"]));
    assert!(character::parse(&coated).unwrap().remarks[0].contains("KHR_materials_clearcoat"));
}

#[test]
fn a_texture_lies_where_its_offset_and_its_sampler_put_it() {
    const MIRRORED_REPEAT: u32 = 33_648;
    const CLAMP_TO_EDGE: u32 = 33_071;
    let with = |placing: [f32; 4], sampler: Value| {
        patched(OFFSET, |it| {
            it["extensions"]["VRM"]["materialProperties"][0]["vectorProperties"]["_MainTex"] = json!(placing);
            it["samplers"][0] = sampler;
        })
    };
    assert!(is_green(OFFSET));
    let beyond = [1.0, 0.0, 1.0, 1.0];
    assert!(is_green(&with(beyond, json!({ "wrapS": MIRRORED_REPEAT }))));
    assert!(is_green(&with(beyond, json!({ "wrapS": CLAMP_TO_EDGE }))));
    assert!(!is_green(&with(beyond, json!({ "wrapT": MIRRORED_REPEAT }))));
    // Unity counts upward.
    let uv = |placing| character::parse(&with(placing, json!({}))).unwrap().parts[0].mesh.vertices[0].uv;
    let ([u, v], moved) = (uv([0.0, 0.0, 1.0, 1.0]), uv([0.25, 0.125, 2.0, 0.5]));
    assert!((moved[0] - (2.0 * u + 0.25)).abs() + (1.0 - moved[1] - (0.5 * (1.0 - v) + 0.125)).abs() < 1e-5);
}

#[test]
fn default_morph_weights_shape_the_figure_and_a_nodes_own_come_first() {
    let file = include_bytes!("avatars/default-shape.glb");
    let remarks = |file: &[u8]| character::parse(file).unwrap().remarks;
    let on_node = |of_mesh: f32, of_node: f32| {
        patched(file, |it| {
            it["meshes"][0]["weights"] = json!([of_mesh]);
            let owner = it["nodes"].as_array_mut().unwrap().iter_mut().find(|node| node["mesh"] == 0);
            owner.unwrap()["weights"] = json!([of_node]);
        })
    };
    assert!(remarks(file).is_empty() && remarks(&on_node(0.0, 1.0)).is_empty());
    assert!(remarks(&on_node(1.0, 0.0))[0].contains("scaled"));
}

#[test]
fn other_scenes_and_absent_indices_are_left_out_and_strips_are_drawn() {
    let count = |change: fn(&mut Value)| triangles(&character::parse(&patched(SPECULAR, change)).unwrap());
    let plain = count(|_| {});
    let second_scene = |it: &mut Value| {
        let nodes = it["nodes"].as_array_mut().unwrap();
        nodes.push(json!({ "name": "Head", "mesh": 0 }));
        let other = json!({ "nodes": [nodes.len() - 1] });
        it["scenes"].as_array_mut().unwrap().insert(0, other);
        it["scene"] = json!(1);
    };
    let early_univrm = |it: &mut Value| {
        it["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0, "NORMAL": -1, "TANGENT": -1 }]);
        it["materials"][0]["normalTexture"] = json!({ "index": -1 });
        it["nodes"][0]["skin"] = json!(-1);
    };
    assert_eq!([count(second_scene), count(early_univrm)], [plain; 2]);
    // Long edges across an arm are split besides.
    assert!(count(|it| it["meshes"][0]["primitives"][0]["mode"] = json!(5)) > 2 * plain);
}

#[test]
fn a_character_with_no_finger_bones_plays_with_whole_hands_that_reach_the_keys() {
    // The built-in man has no skin on his own hands, but his export has.
    let pianist = exported(&[], "pitch\nC4\n", "--rig body");
    let stripped = |side: &str| {
        let is_finger = |name: &str| ["Index", "Middle", "Ring", "Little"].iter().any(|it| name.contains(it));
        patched(&pianist, |it| {
            rename(it, |name| if is_finger(name) && name.starts_with(side) { "spare" } else { name }.into())
        })
    };
    let both = "it has no finger bones, so it plays with whole hands";
    for (file, remark) in [
        (FINGERLESS.to_vec(), both),
        (stripped(""), both),
        (stripped("Right"), "its right hand has no finger bones, so it plays as a whole"),
        (exported(FINGERLESS, "pitch\nC4\n", "--avatar a.vrm"), both),
    ] {
        let character = Arc::new(character::parse(&file).unwrap());
        assert_eq!(character.remarks.last().unwrap(), remark);
        assert!(character.skeleton.body.seated_height_mm() < 1000.0, "{:?}", character.remarks);
        assert_eq!(character.hands.unwrap().missing.iter().count(), 0);
        let frame = played(&character, "C5+E5+G5", 1.2);
        assert_eq!(frame.keys.iter().filter(|key| key.depth == 1.0).count(), 3);
        let (palette, hand) = (character.palette(&frame.figure), Joint::of_hand(Hand::Right, Bone::Hand).number());
        let skin = character.parts.iter().flat_map(|part| &part.mesh.vertices).filter(|it| it.bones[0] == hand as f32);
        let over_keys = skin.map(|vertex| skinned(vertex, &palette)).filter(|point| point.z < 0.0);
        let lowest_mm = over_keys.map(|point| point.y).fold(f32::MAX, f32::min);
        assert!((-20.0..12.0).contains(&lowest_mm), "{remark}: {lowest_mm}");
    }
}

#[test]
fn our_own_export_opens_as_the_character_without_the_piano_or_the_partner() {
    let file = patched(&vrm(1, json!({})), |it| {
        let bones = it["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].as_object_mut().unwrap();
        bones.retain(|name, _| !name.contains("Ring"));
    });
    let duet = "pitch\tplayer\nC5\tprimo\nC3\tsecondo\n";
    let [own, copy] = [file.clone(), exported(&file, duet, "--avatar a.vrm")].map(|it| character::parse(&it).unwrap());
    assert_eq!(
        (triangles(&copy), &copy.remarks, copy.terms.forbidden),
        (triangles(&own), &own.remarks, own.terms.forbidden)
    );
    assert!((copy.hands.unwrap().span.mm() - own.hands.unwrap().span.mm()).abs() < 1.0);

    let pianist = character::parse(&exported(&[], "pitch\nC4\n", "--rig body --hand-span 190")).unwrap();
    assert!(pianist.parts.iter().all(|part| part.material.name != "Ivory") && pianist.remarks.is_empty());
    assert!((pianist.hands.unwrap().span.mm() - 190.0).abs() < 8.0, "{:?}", pianist.hands);
}

#[test]
fn our_own_export_of_the_hands_alone_plays_without_a_body() {
    let hands = Arc::new(character::parse(&exported(&[], "pitch\nC4\n", "--hand-span 200")).unwrap());
    assert!(hands.parts.len() == 2 && hands.remarks.len() == 1 && hands.remarks[0].contains("only hands"));
    assert!((hands.hands.unwrap().span.mm() - 200.0).abs() < 8.0, "{:?}", hands.hands);
    let frame = played(&hands, "C3+G3+E4+G4+C5", 1.2);
    assert_eq!(frame.keys.iter().filter(|key| key.depth == 1.0).count(), 5);
    let palette = hands.palette(&frame.figure);
    for part in &hands.parts {
        let over_keys = part.mesh.vertices.iter().map(|vertex| skinned(vertex, &palette)).filter(|point| point.z < 0.0);
        let lowest_mm = over_keys.map(|point| point.y).fold(f32::MAX, f32::min);
        assert!((-16.0..-4.0).contains(&lowest_mm), "{lowest_mm}");
    }
}

fn plays(window: &Window, name: &str) -> bool {
    let view = window.instance.solver.view();
    view.is_some_and(|view| view.cast.character_of(&view.frame.figure).is_some_and(|it| it.name == name))
}

#[test]
fn a_refused_character_leaves_the_one_that_plays_and_the_choice_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let [good, bad] = ["Good.vrm", "Bad.vrm"].map(|name| folder.path().join(name));
    std::fs::write(&good, vrm(1, json!({ "name": "Myself" }))).unwrap();
    std::fs::write(&bad, "no character").unwrap();
    let mut window = Window::with_script();
    window.harness.state_mut().picks = Some(good.clone());
    window.click("Settings");
    window.click("Your character…");
    window.until(|window| plays(window, "Myself"));

    window.harness.state_mut().picks = Some(bad);
    window.click("Open…");
    window.until_shown("not a VRM or glTF");
    assert!(plays(&window, "Myself"));
    assert_eq!(window.instance.preferences().avatar, Some(good));
}

#[test]
fn the_editor_opens_a_character_and_falls_back_with_a_message_once_its_file_has_gone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Me.vrm");
    std::fs::write(&path, vrm(1, json!({ "name": "Myself", "commercialUsage": "corporation" }))).unwrap();
    let mut window = Window::with_script();
    window.harness.state_mut().picks = Some(path.clone());
    window.click("Settings");
    window.click("Your character…");
    window.until_shown("Commercial use: corporation");
    window.click("Hands, ");
    window.until_shown("Your character's own hands");
    window.until(|window| plays(window, "Myself"));

    std::fs::remove_file(&path).unwrap();
    let mut reopened = Window::new();
    reopened.instance.load(window.instance.save());
    reopened.until_shown("The built-in pianist plays instead");
    reopened.until(|window| plays(window, "Man"));
    // A dialog that is cancelled leaves the path, and the same file can be chosen once it is back.
    reopened.click("Settings");
    reopened.click("Your character…");
    assert_eq!(reopened.instance.preferences().avatar, Some(path.clone()));
    std::fs::write(&path, vrm(1, json!({ "name": "Back" }))).unwrap();
    reopened.harness.state_mut().picks = Some(path);
    reopened.click("Open…");
    reopened.until(|window| plays(window, "Back"));
}
