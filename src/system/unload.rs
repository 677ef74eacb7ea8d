//! A host may unload the plugin's code once the last instance is gone, and any thread of ours that
//! still runs would then crash it. So threads are joined, or else the code is made to stay.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// A host must not seem to hang for longer.
const JOIN_TIMEOUT: Duration = Duration::from_secs(2);

/// A thread that is waited for when this is dropped. One that is stuck on a slow disk, another
/// program or a huge piece is left to end by itself.
pub struct OwnedThread<T>(Option<JoinHandle<T>>);

impl<T> OwnedThread<T> {
    pub fn new(thread: JoinHandle<T>) -> Self {
        Self(Some(thread))
    }

    pub fn is_finished(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for as long as it takes. The result is `None` after a panic.
    pub fn join(mut self) -> Option<T> {
        self.0.take()?.join().ok()
    }
}

impl<T> Drop for OwnedThread<T> {
    fn drop(&mut self) {
        let began = Instant::now();
        while !self.is_finished() {
            if began.elapsed() > JOIN_TIMEOUT {
                return keep_code_loaded();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let _ = self.0.take().map(JoinHandle::join);
    }
}

#[cfg(unix)]
pub fn keep_code_loaded() {
    // SAFETY: `dladdr` fills `info` for an address in our own code, and the name lives as long as that
    // code. The handle is never closed, which is the point.
    unsafe {
        let mut info = std::mem::zeroed();
        if libc::dladdr(keep_code_loaded as *const libc::c_void, &mut info) != 0 {
            libc::dlopen(info.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

#[cfg(windows)]
pub fn keep_code_loaded() {
    use windows_sys::Win32::System::LibraryLoader as loader;
    let flags = loader::GET_MODULE_HANDLE_EX_FLAG_PIN | loader::GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: with these flags the name is an address in our own code.
    unsafe { loader::GetModuleHandleExW(flags, keep_code_loaded as *const u16, &mut std::ptr::null_mut()) };
}
