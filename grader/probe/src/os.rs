//! All of the kit's code that is `unsafe` or written for one operating system.

#![allow(unsafe_code)]

use std::io;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::task::{RawWaker, RawWakerVTable, Wake, Waker};

pub(crate) use channel::{Reply, receive_reply};
pub(crate) use signals::{report_stands_on_signals, return_addresses};

/// Hears of every clone and drop of a waker, which `Wake` alone cannot.
pub(crate) trait Observer: Wake + Send + Sync + Sized + 'static {
    /// A `static` made by [`Vtable::new`], since `will_wake` compares its address.
    fn vtable() -> &'static Vtable<Self>;
    /// Gives the reference that the new waker is to own.
    fn clone_waker(self: &Arc<Self>) -> Arc<Self>;
    fn drop_waker(self: Arc<Self>);
}

/// Each waker that has this for its table owns or borrows one reference to an `O`, so the
/// data pointer that the four entries get is always a live `Arc<O>`.
pub(crate) struct Vtable<O>(RawWakerVTable, PhantomData<O>);

/// The first waker of an observer. Unlike its clones, it comes and goes unobserved.
pub(crate) struct Observed<O> {
    observer: Arc<O>,
    waker: ManuallyDrop<Waker>,
}

impl<O: Observer> Vtable<O> {
    pub(crate) const fn new() -> Self {
        let entries = RawWakerVTable::new(Self::clone, Self::wake, Self::wake_by_ref, Self::drop);
        Self(entries, PhantomData)
    }

    unsafe fn clone(data: *const ()) -> RawWaker {
        // SAFETY: the waker being cloned keeps its reference, so this one must not be dropped.
        let observer = ManuallyDrop::new(unsafe { Arc::from_raw(data.cast::<O>()) });
        RawWaker::new(Arc::into_raw(observer.clone_waker()).cast(), &O::vtable().0)
    }

    unsafe fn wake(data: *const ()) {
        // SAFETY: this entry consumes the waker, and with it the reference that it owns.
        unsafe { Arc::from_raw(data.cast::<O>()) }.wake();
    }

    unsafe fn wake_by_ref(data: *const ()) {
        // SAFETY: the borrowed waker keeps its reference, so this one must not be dropped.
        ManuallyDrop::new(unsafe { Arc::from_raw(data.cast::<O>()) }).wake_by_ref();
    }

    unsafe fn drop(data: *const ()) {
        // SAFETY: the waker ends here, and gives up the reference that it owns.
        unsafe { Arc::from_raw(data.cast::<O>()) }.drop_waker();
    }
}

impl<O: Observer> Observed<O> {
    pub(crate) fn new(observer: Arc<O>) -> Self {
        // SAFETY: this waker borrows the reference beside it. It is only ever lent, so
        // nothing consumes it, and an `Observer` is `Send + Sync`.
        let waker = unsafe { Waker::new(Arc::as_ptr(&observer).cast(), &O::vtable().0) };
        Self { observer, waker: ManuallyDrop::new(waker) }
    }

    pub(crate) fn observer(&self) -> &O {
        &self.observer
    }

    pub(crate) fn waker(&self) -> &Waker {
        &self.waker
    }
}

/// Room for a thousand connections, both ends of each.
#[cfg(unix)]
const OPEN_FILES: u16 = 4096;

/// Grows the kernel's table of descriptors. Call it before any thread starts:
/// from then on, Linux pauses for some 20 ms each time that the table doubles.
pub(crate) fn reserve_descriptors() {
    #[cfg(target_os = "linux")]
    let _ = rustix::io::fcntl_dupfd_cloexec(std::io::stdin(), (OPEN_FILES - 1).into());
}

/// Fails if this process is out of descriptors, or too nearly so for a pipe or a poller.
pub(crate) fn try_more_files() -> io::Result<()> {
    let _pipes = (io::pipe()?, io::pipe()?);
    Ok(())
}

/// Writes to standard output without its lock, which another thread may hold for good.
pub(crate) fn write_unlocked(bytes: &[u8]) {
    #[cfg(unix)]
    let _ = rustix::io::write(io::stdout(), bytes);
    #[cfg(windows)]
    let _ = std::os::windows::io::AsHandle::as_handle(&io::stdout())
        .try_clone_to_owned()
        .and_then(|own| io::Write::write_all(&mut std::fs::File::from(own), bytes));
}

pub(crate) fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};

        let mut limit = getrlimit(Resource::Nofile);
        let wanted = limit.maximum.unwrap_or(u64::MAX).min(OPEN_FILES.into());
        limit.current = limit.current.map(|current| current.max(wanted));
        // Where this is refused, the connection that does not fit says so.
        let _ = setrlimit(Resource::Nofile, limit);
    }
}

#[cfg(target_os = "linux")]
mod channel {
    use std::io::{self, IoSliceMut};
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;

    use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};

    /// The grader's reply: yes or no, and perhaps a socket.
    pub(crate) struct Reply {
        pub(crate) yes: bool,
        socket: Option<OwnedFd>,
    }

    impl Reply {
        pub(crate) fn into_socket<S: From<OwnedFd>>(self) -> Option<S> {
            self.socket.map(S::from)
        }
    }

    /// Waits for the next reply, or for the grader to hang up.
    pub(crate) fn receive_reply() -> Option<Reply> {
        let mut byte = [0];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = rustix::io::retry_on_intr(|| {
            let buffers = &mut [IoSliceMut::new(&mut byte)];
            recvmsg(io::stdin(), buffers, &mut control, RecvFlags::empty())
        });
        let socket = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
            _ => None,
        });
        (received.ok()?.bytes == 1).then_some(Reply { yes: byte == [crate::protocol::YES], socket })
    }
}

/// Here the grader assists with nothing, so no reply ever comes.
#[cfg(not(target_os = "linux"))]
mod channel {
    pub(crate) struct Reply {
        pub(crate) yes: bool,
    }

    impl Reply {
        pub(crate) fn into_socket<S>(self) -> Option<S> {
            None
        }
    }

    pub(crate) fn receive_reply() -> Option<Reply> {
        None
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod signals {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;
    use std::{mem, ptr};

    use libc::{SA_ONSTACK, SA_RESETHAND, SA_RESTART, SA_SIGINFO, sigaction, siginfo_t};

    use crate::stand::{self, Occasion};

    type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    /// `std`'s own handler of a bad access, which names a stack overflow and aborts.
    static OF_STD: OnceLock<Handler> = OnceLock::new();

    /// Call it on the check's thread, which gets room to read a backtrace after an overflow.
    pub(crate) fn report_stands_on_signals() {
        probe_scheduler::hooks::use_the_large_signal_stack();
        handle(libc::SIGURG, on_a_question, SA_RESTART);
        handle(libc::SIGWINCH, on_a_question, SA_RESTART);
        for signal in [libc::SIGABRT, libc::SIGILL] {
            handle(signal, on_a_crash, SA_ONSTACK | SA_RESETHAND);
        }
        let earlier = handle(libc::SIGSEGV, on_a_crash, SA_ONSTACK | SA_RESETHAND);
        if earlier.sa_flags & SA_SIGINFO != 0 {
            // SAFETY: with that flag, the field holds a function of this type.
            OF_STD
                .get_or_init(|| unsafe { mem::transmute::<usize, Handler>(earlier.sa_sigaction) });
        }
    }

    /// Tells one stack of calls from another, without the cost of reading it.
    pub(crate) fn return_addresses() -> Option<Vec<usize>> {
        let mut addresses = [ptr::null_mut(); 256];
        // SAFETY: it is told how many there is room for.
        let found = unsafe { libc::backtrace(addresses.as_mut_ptr(), addresses.len() as c_int) };
        Some(addresses[..found as usize].iter().map(|address| address.addr()).collect())
    }

    /// Gives the action that it replaces.
    fn handle(signal: c_int, handler: Handler, flags: c_int) -> sigaction {
        // SAFETY: all zeros is an empty action, and the handler has the type that the flag states.
        unsafe {
            let (mut action, mut earlier): (sigaction, sigaction) = mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (handler as usize, flags | SA_SIGINFO);
            sigaction(signal, ptr::from_ref(&action), &mut earlier);
            earlier
        }
    }

    extern "C" fn on_a_question(signal: c_int, _: *mut siginfo_t, _: *mut c_void) {
        let is_awake = signal == libc::SIGURG;
        stand::report(if is_awake { Occasion::AskedAwake } else { Occasion::AskedAsleep });
    }

    /// When it returns, the same signal comes again, and ends the process.
    unsafe extern "C" fn on_a_crash(signal: c_int, cause: *mut siginfo_t, context: *mut c_void) {
        if let Some(of_std) = OF_STD.get().filter(|_| signal == libc::SIGSEGV) {
            // SAFETY: these are the arguments that it would have got.
            unsafe { of_std(signal, cause, context) };
        }
        stand::report(Occasion::Crashed);
    }
}

/// Here a build has no line tables, so a backtrace would name no line.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod signals {
    pub(crate) fn report_stands_on_signals() {}

    pub(crate) fn return_addresses() -> Option<Vec<usize>> {
        None
    }
}
