//! Suspending the grader itself.

/// Does what Ctrl-Z does where the terminal is not in raw mode, and returns once the shell
/// resumes the job. Where there is no shell to do that, it returns at once.
pub fn suspend() {
    #[cfg(unix)]
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}
