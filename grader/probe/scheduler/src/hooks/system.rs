//! The C library's waits, threads and clocks.
//!
//! The dynamic linker finds these before the library's own, for `std` too. The
//! contract of each is that of the function that it stands in for, and that is what
//! makes each `unsafe` block here sound.

#![cfg_attr(not(wakelab_hooks), allow(dead_code))]

use std::ffi::{c_int, c_long, c_uint, c_void};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;
use std::{mem, ptr};

use libc::{
    CLOCK_MONOTONIC, clockid_t, epoll_event, pthread_attr_t, pthread_t, sockaddr, socklen_t,
    timespec,
};

use super::cores::stay_on_this_core;
use crate::calls::{self, Birth};
use crate::run::{FILES, NOWHERE, Op};
use crate::turn::{is_scheduled, unscheduled};
use crate::world::{Cause, For};

/// Defines stand-ins. A body runs only in a scheduled thread, and gets the real function.
macro_rules! stand_in {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty = |$real:pat_param| $body:expr;)+) => {$(
        #[cfg_attr(wakelab_hooks, unsafe(no_mangle))]
        unsafe extern "C" fn $name($($argument: $type),*) -> $output {
            type Real = unsafe extern "C" fn($($type),*) -> $output;
            static REAL: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
            let name = concat!(stringify!($name), "\0");
            unsafe {
                let real = mem::transmute::<*mut c_void, Real>(next_definition(name, &REAL));
                if !is_scheduled() {
                    return real($($argument),*);
                }
                let $real = real;
                $body
            }
        }
    )+};
}

type Start = unsafe extern "C" fn(*mut c_void) -> *mut c_void;

stand_in! {
    fn syscall(
        number: c_long, a: usize, b: usize, c: usize, d: usize, e: usize, f: usize
    ) -> c_long = |real| match number {
        libc::SYS_futex => futex(a as _, b as _, c as _, d as _),
        _ => real(number, a, b, c, d, e, f),
    };

    fn pthread_create(
        handle: *mut pthread_t, settings: *const pthread_attr_t, start: Start, argument: *mut c_void
    ) -> c_int = |real| {
        let mut error = 0;
        calls::spawn(&mut |birth| {
            let parcel = Box::into_raw(Box::new((birth, start, argument)));
            error = real(handle, settings, start_in_turn, parcel.cast());
            (error == 0).then(|| *handle as usize)
        });
        error
    };

    fn pthread_join(handle: pthread_t, result: *mut *mut c_void) -> c_int = |real| {
        calls::join(handle as usize);
        real(handle, result)
    };

    // As after a panic in a destructor, which a poisoned lock often brings about.
    fn abort() -> () = |_| calls::abort();

    fn sched_yield() -> c_int = |_| calls::load(NOWHERE, Relaxed, &mut || 0) as c_int;

    fn clock_gettime(clock: clockid_t, time: *mut timespec) -> c_int = |real| {
        let Some(start) = start_of(clock) else { return real(clock, time) };
        let now = start + calls::now();
        ((*time).tv_sec, (*time).tv_nsec) = (now.as_secs() as _, now.subsec_nanos() as _);
        0
    };

    fn nanosleep(time: *const timespec, left: *mut timespec) -> c_int = |_| {
        clock_nanosleep(CLOCK_MONOTONIC, 0, time, left)
    };

    fn clock_nanosleep(
        clock: clockid_t, flags: c_int, time: *const timespec, left: *mut timespec
    ) -> c_int = |_| {
        let until = (flags == libc::TIMER_ABSTIME).then_some(clock);
        calls::wait(For::Nothing, deadline(time, until));
        0
    };

    // Or the order of each `HashMap` would differ from one run to the next.
    fn getrandom(buffer: *mut u8, length: usize, flags: c_uint) -> isize = |_| {
        buffer.write_bytes(0x5a, length);
        length as isize
    };

    fn epoll_wait(poller: c_int, events: *mut epoll_event, room: c_int, ms: c_int) -> c_int = |real| {
        let deadline = u64::try_from(ms).ok().map(|ms| calls::deadline_in(Duration::from_millis(ms)));
        loop {
            let count = on_files(&|| real(poller, events, room, 0) as isize);
            if count != 0 || ms == 0 || await_input(poller, deadline) == Cause::Deadline {
                return count as c_int;
            }
        }
    };

    fn read(file: c_int, buffer: *mut c_void, length: usize) -> isize = |real| {
        take_input(file, &|| real(file, buffer, length))
    };

    fn recv(socket: c_int, buffer: *mut c_void, length: usize, flags: c_int) -> isize = |real| {
        take_input(socket, &|| real(socket, buffer, length, flags))
    };

    fn accept4(
        socket: c_int, peer: *mut sockaddr, length: *mut socklen_t, flags: c_int
    ) -> c_int = |real| take_input(socket, &|| real(socket, peer, length, flags) as isize) as c_int;

    fn write(file: c_int, bytes: *const c_void, length: usize) -> isize = |real| match file {
        libc::STDOUT_FILENO | libc::STDERR_FILENO if calls::may_print() => real(file, bytes, length),
        libc::STDOUT_FILENO | libc::STDERR_FILENO => length as isize,
        _ => on_files(&|| real(file, bytes, length)),
    };

    fn send(socket: c_int, bytes: *const c_void, length: usize, flags: c_int) -> isize = |real| {
        on_files(&|| real(socket, bytes, length, flags))
    };

    fn epoll_ctl(poller: c_int, change: c_int, file: c_int, event: *mut epoll_event) -> c_int = |real| {
        on_files(&|| real(poller, change, file, event) as isize) as c_int
    };
}

fn next_definition(name: &str, known: &AtomicPtr<c_void>) -> *mut c_void {
    unscheduled(|| {
        if known.load(Relaxed).is_null() {
            // SAFETY: the name ends in a zero.
            known.store(unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()) }, Relaxed);
        }
        known.load(Relaxed)
    })
}

unsafe extern "C" fn start_in_turn(parcel: *mut c_void) -> *mut c_void {
    let (birth, start, argument) =
        *unsafe { Box::from_raw(parcel.cast::<(Birth, Start, *mut c_void)>()) };
    // Or `std` would map and unmap one for each thread.
    use_the_large_signal_stack();
    if birth.is_the_scenes {
        stay_on_this_core();
    }
    birth.await_turn();
    unsafe { start(argument) }
}

/// There is one, for threads of which only one runs at a time.
pub fn use_the_large_signal_stack() {
    const SIZE: usize = 1024 * 1024;
    static STACK: LazyLock<usize> =
        LazyLock::new(|| Vec::leak(vec![0_u8; SIZE]).as_mut_ptr().expose_provenance());
    let start = ptr::with_exposed_provenance_mut(*STACK);
    let stack = libc::stack_t { ss_sp: start, ss_flags: 0, ss_size: SIZE };
    // SAFETY: the memory is never freed, and has no other use.
    unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
}

unsafe fn futex(word: *const AtomicU32, call: c_int, value: u32, time: *const timespec) -> c_long {
    let until = match call & libc::FUTEX_CMD_MASK {
        libc::FUTEX_WAKE | libc::FUTEX_WAKE_BITSET => {
            return calls::wake(word.addr(), value as usize) as c_long;
        }
        libc::FUTEX_WAIT => None,
        libc::FUTEX_WAIT_BITSET => Some(CLOCK_MONOTONIC),
        _ => return fail_with(libc::ENOSYS),
    };
    let is_unchanged = |_: &_| unsafe { &*word }.load(SeqCst) == value;
    match calls::wait_if(&is_unchanged, For::Futex(word.addr()), unsafe { deadline(time, until) }) {
        None => fail_with(libc::EAGAIN),
        Some(Cause::Deadline) => fail_with(libc::ETIMEDOUT),
        Some(_) => 0,
    }
}

/// `time` is a moment on the clock `until`, or else a length of time.
unsafe fn deadline(time: *const timespec, until: Option<clockid_t>) -> Option<Duration> {
    let time = duration(unsafe { time.as_ref() }?);
    Some(match until.and_then(start_of) {
        Some(start) => time.saturating_sub(start),
        None => calls::deadline_in(time),
    })
}

/// What a clock really said when it was first read. Clocks of CPU time stay real.
fn start_of(clock: clockid_t) -> Option<Duration> {
    static STARTS: [OnceLock<Duration>; 2] = [const { OnceLock::new() }; 2];
    let index = [CLOCK_MONOTONIC, libc::CLOCK_REALTIME].iter().position(|&known| known == clock)?;
    let read = || {
        // SAFETY: all zeros is a time, and the call gets room for one.
        unsafe {
            let mut time = mem::zeroed();
            libc::clock_gettime(clock, &mut time);
            duration(&time)
        }
    };
    Some(unscheduled(|| *STARTS[index].get_or_init(read)))
}

fn duration(time: &timespec) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// One step, of a call that returns at once.
fn on_files(call: &dyn Fn() -> isize) -> isize {
    let (mut result, mut error) = (0, 0);
    calls::step(FILES, Relaxed, &mut || {
        result = call();
        error = std::io::Error::last_os_error().raw_os_error().unwrap_or_default();
        (Op::Update, 0)
    });
    if result < 0 { fail_with(error) as isize } else { result }
}

/// Makes a call that may block, once it no longer would.
fn take_input(file: c_int, call: &dyn Fn() -> isize) -> isize {
    // SAFETY: this only reads the file's flags. A bad file has them all.
    let blocks = unsafe { libc::fcntl(file, libc::F_GETFL) } & libc::O_NONBLOCK == 0;
    loop {
        let would_block = std::cell::Cell::new(false);
        let result = on_files(&|| {
            would_block.set(blocks && !has_input(file));
            if would_block.get() { 0 } else { call() }
        });
        if !would_block.get() {
            return result;
        }
        await_input(file, None);
    }
}

fn await_input(file: c_int, deadline: Option<Duration>) -> Cause {
    calls::wait(For::File(Box::new(move || has_input(file))), deadline)
}

fn has_input(file: c_int) -> bool {
    let mut question = libc::pollfd { fd: file, events: libc::POLLIN, revents: 0 };
    // SAFETY: there is one entry, as stated.
    unsafe { libc::poll(&mut question, 1, 0) > 0 }
}

fn fail_with(error: c_int) -> c_long {
    // SAFETY: each thread has an `errno` of its own.
    unsafe { *libc::__errno_location() = error };
    -1
}
