//! Receiving by the Virtual Motion Capture protocol: OSC packets over UDP.

use std::io;
use std::net::UdpSocket;
use std::time::Duration;

use super::context::{StreamContext, StreamState};

/// The decoder recurses into bundles and arrays, and a packet of nothing else would overflow the stack.
fn is_shallow(bytes: &[u8]) -> bool {
    const MAX_BUNDLES: usize = 64;
    const MAX_ARRAYS: usize = 512;
    bytes.windows(7).filter(|word| word == b"#bundle").count() <= MAX_BUNDLES
        && bytes.iter().filter(|&&byte| byte == b'[').count() <= MAX_ARRAYS
}

/// Passes packets to the shared tracker until the stream is stopped.
pub fn listen(context: &mut StreamContext) -> io::Result<()> {
    let socket = UdpSocket::bind(context.endpoint.resolve()?)?;
    socket.set_read_timeout(Some(Duration::from_millis(100)))?;
    let mut buffer = vec![0; 1 << 16];
    while context.wait(Duration::ZERO) {
        let bytes = socket.recv(&mut buffer).ok().map(|count| &buffer[..count]).filter(|bytes| is_shallow(bytes));
        let packet = bytes.and_then(|bytes| rosc::decoder::decode_udp(bytes).ok());
        let tracker = &mut *context.shared.tracker.lock();
        tracker.forget_if_silent();
        if let Some((_, packet)) = packet {
            tracker.take(packet);
        }
        context.report(if tracker.heard.is_some() { StreamState::Flowing } else { StreamState::NoPeer });
    }
    Ok(())
}
