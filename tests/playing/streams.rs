//! The BVH feed and VMC, against peers of our own on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, UdpSocket};
use std::time::{Duration, Instant};

use handoscope::internals::body::Expression;
use handoscope::internals::instance::Instance;
use handoscope::internals::piano::Input;
use handoscope::internals::stream::{Endpoint, StreamKind, StreamState};
use rosc::{OscMessage, OscPacket, OscType};

use crate::editor::{Window, start_instance};

fn wire(instance: &Instance, line: StreamKind, port: u16) {
    let endpoint = Endpoint { is_on: true, host: "127.0.0.1".into(), port };
    instance.change_preferences(|preferences| *preferences.streams.endpoint_mut(line) = endpoint);
}

#[track_caller]
fn until(mut ready: impl FnMut() -> bool) {
    let began = Instant::now();
    while !ready() {
        assert!(began.elapsed() < Duration::from_secs(40), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[track_caller]
fn until_state(instance: &Instance, line: StreamKind, state: StreamState) {
    until(|| instance.solver.view().is_some_and(|view| view.streams[line as usize] == state));
}

fn socket(port: u16) -> (UdpSocket, u16) {
    let socket = UdpSocket::bind(("127.0.0.1", port)).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

/// One whole frame: each message's numbers, by its name or else its address.
fn frame(socket: &UdpSocket) -> BTreeMap<String, Vec<f32>> {
    let (mut frame, mut buffer) = (BTreeMap::new(), [0; 1472]);
    loop {
        let count = socket.recv(&mut buffer).unwrap();
        let packets = match rosc::decoder::decode_udp(&buffer[..count]).unwrap().1 {
            OscPacket::Bundle(bundle) => bundle.content,
            message => vec![message],
        };
        for packet in packets {
            let OscPacket::Message(OscMessage { addr, args }) = packet else { panic!("a bundle in a bundle") };
            if addr == "/VMC/Ext/OK" && frame.contains_key(&addr) {
                return frame;
            } else if addr == "/VMC/Ext/OK" || !frame.is_empty() {
                let name = args.first().cloned().and_then(OscType::string).unwrap_or(addr);
                frame.insert(name, args.into_iter().filter_map(OscType::float).collect());
            }
        }
    }
}

#[test]
fn the_feed_outlasts_a_server_that_is_absent_stalls_and_comes_back() {
    let running = start_instance();
    // Bound and not listening: the port is ours, and refuses.
    let server = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    server.set_recv_buffer_size(2048).unwrap();
    server.bind(&std::net::SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    wire(&running.instance, StreamKind::BvhOut, server.local_addr().unwrap().as_socket().unwrap().port());
    until_state(&running.instance, StreamKind::BvhOut, StreamState::NoPeer);
    std::thread::sleep(Duration::from_millis(700));
    server.listen(1).unwrap();
    let server = TcpListener::from(server);
    for _ in 0..2 {
        let mut lines = BufReader::new(server.accept().unwrap().0).lines().map(Result::unwrap);
        let header: Vec<String> = lines.by_ref().take_while(|line| !line.starts_with("Frame Time: 0.04166")).collect();
        assert_eq!(header[..2], ["HIERARCHY", "ROOT Hips"]);
        until_state(&running.instance, StreamKind::BvhOut, StreamState::Stalled);
        // The hands go on meanwhile, and no line is torn.
        running.instance.solver.play(Input::note(60, 90).unwrap());
        until(|| running.instance.solver.view().unwrap().frame.keys[39].depth == 1.0);
        for line in lines.by_ref().take(45) {
            assert_eq!(
                line.split(' ').map(|word| word.parse::<f32>().unwrap()).filter(|value| value.is_finite()).count(),
                3 + 3 * 52
            );
        }
    }
}

#[test]
fn vmc_runs_unwatched_and_notices_a_receiver_that_goes_and_comes_back() {
    let (running, (receiver, port)) = (start_instance(), socket(0));
    wire(&running.instance, StreamKind::VmcOut, port);
    let whole = frame(&receiver);
    assert_eq!(whole.values().filter(|numbers| numbers.len() == 7).count(), 1 + 52);
    assert!(
        whole.contains_key("Joy")
            && whole.contains_key("/VMC/Ext/Blend/Apply")
            && (0.5..0.7).contains(&whole["Hips"][1])
    );
    // In a T-pose the right arm lies along +X and the left along -X, and a finger curls down about Z.
    for (side, sign) in [("Right", 1.0), ("Left", -1.0)] {
        let bone = &whole[&format!("{side}MiddleIntermediate")];
        assert!(sign * bone[0] > 0.04 && bone[1].abs() + bone[2].abs() < 1e-4, "{bone:?}");
        assert!(sign * bone[5] * bone[6] < -0.2 && bone[3].abs() + bone[4].abs() < 1e-4, "{bone:?}");
    }
    drop(receiver);
    until_state(&running.instance, StreamKind::VmcOut, StreamState::NoPeer);
    running.instance.change_preferences(|preferences| preferences.streams.whole_figure = false);
    let (receiver, _) = socket(port);
    until(|| frame(&receiver).len() == 2 + 2 * 16);
    until_state(&running.instance, StreamKind::VmcOut, StreamState::Flowing);
}

#[test]
fn a_trackers_body_and_face_pass_with_our_fingers_and_bad_packets_are_dropped() {
    let (running, (receiver, out), (tracker, _), (taken, port)) = (start_instance(), socket(0), socket(0), socket(0));
    let instance = &running.instance;
    wire(instance, StreamKind::VmcOut, out);
    wire(instance, StreamKind::VmcIn, port);
    until(|| {
        instance
            .solver
            .view()
            .is_some_and(|view| matches!(view.streams[StreamKind::VmcIn as usize], StreamState::Failed(_)))
    });
    drop(taken);
    let packet = |addr: &str, name: &str, numbers: &[f32]| {
        let args = [name.into()].into_iter().chain(numbers.iter().map(|&number| number.into())).collect();
        rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: format!("/VMC/{addr}"), args })).unwrap()
    };
    // In Unity, a turn about +Y looks to the right.
    let head = [0.0, 0.07, 0.0, 0.0, 15_f32.to_radians().sin(), 0.0, 15_f32.to_radians().cos()];
    let nested = (0..3000).fold(Vec::new(), |inner, _| {
        [b"#bundle\0\0\0\0\0\0\0\0\x01", &(inner.len() as u32).to_be_bytes()[..], &inner].concat()
    });
    let packets = [
        packet("Ext/Bone/Pos", "Head", &head),
        packet("Ext/Bone/Pos", "RightIndexIntermediate", &[0.033, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
        packet("Ext/Blend/Val", "Joy", &[0.75]),
        packet("Thru/a/b", "passed", &[3.0]),
        packet("Ext/Bone/Pos", "Head", &[f32::NAN; 7]),
        packet("Ext/Bone/Pos", "Head", &[0.0; 7]),
        packet("Ext/Bone/Pos", "Neck", &[1.0; 6]),
        packet("Ext/Bone/Pos", "Head", &head)[..30].to_vec(),
        vec![0xFF; 9],
        nested,
    ];
    let track = || packets.iter().for_each(|packet| _ = tracker.send_to(packet, ("127.0.0.1", port)));
    let mut merged = BTreeMap::new();
    until(|| {
        track();
        merged = frame(&receiver);
        merged.contains_key("passed")
    });
    assert_eq!((&merged["Head"][..], &merged["Joy"][..]), (&head[..], &[0.75][..]));
    assert!(!merged.contains_key("Neck") && !merged.contains_key("Sorrow"));
    assert!(merged["RightIndexIntermediate"][0] == 0.033 && merged["RightIndexIntermediate"][5].abs() > 0.2);
    until(|| {
        track();
        let body = instance.solver.view().unwrap().frame.figure.body.unwrap();
        (body.posture[5].y - 30.0).abs() < 1.0 && (body.bearing.face[Expression::Joy] - 0.75).abs() < 0.01
    });
    // Without the tracker, the figure is our own again.
    until_state(instance, StreamKind::VmcIn, StreamState::NoPeer);
    until(|| frame(&receiver).contains_key("Neck"));
}

#[test]
fn a_project_that_reaches_beyond_this_machine_waits_for_a_yes() {
    let mut window = Window::new();
    let state = |host: &str| {
        let endpoint = format!(r#"{{"is_on":true,"host":"{host}","port":9}}"#);
        format!(r#"{{"format":1,"preferences":{{"wiring":{{"vmc_out":{endpoint}}}}}}}"#)
    };
    // No such address can be parsed or looked up, so nothing could leave even if the guard failed.
    window.instance.load(state("\\u0000"));
    window.until_shown("May VMC out send your playing to another computer");
    until_state(&window.instance, StreamKind::VmcOut, StreamState::NeedsConsent);
    window.click("Allow");
    until(|| {
        matches!(window.instance.solver.view().unwrap().streams[StreamKind::VmcOut as usize], StreamState::Failed(_))
    });
    window.instance.load(window.instance.save());
    window.until_shown("May VMC out");
    window.click("Switch it off");
    until_state(&window.instance, StreamKind::VmcOut, StreamState::Off);
    let is_loopback = |host: &str| Endpoint { is_on: true, host: host.into(), port: 9 }.is_loopback();
    assert!(["127.0.0.1", " LocalHost", "::1"].into_iter().all(is_loopback));
    assert!(!["0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example", ""].into_iter().any(is_loopback));
}
