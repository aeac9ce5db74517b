//! Landlock: which files a confined process can open.

use std::io;
use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
use std::path::Path;

use fs_err::os::unix::fs::OpenOptionsExt as _;
use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible as _, PathBeneath, Ruleset,
    RulesetAttr as _, RulesetCreated, RulesetCreatedAttr as _, RulesetError, RulesetStatus, Scope,
};

use crate::sandbox::{Policy, Role};

/// Linux 6.2. Before it, a file that may only be read can still be emptied.
const REQUIRED: ABI = ABI::V3;

/// Not all of `/usr`: containers often keep the project in `/usr/src`.
const LIBRARIES: &[&str] =
    &["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/nix/store", "/gnu/store"];
const LINKERS: &[&str] = &[
    "/bin",
    "/usr/bin",
    "/usr/libexec",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/libexec",
    "/etc/alternatives",
];

/// Two settings of the machine, without which rustc's allocator is a tenth slower.
const MEMORY_SETTINGS: &[&str] =
    &["/sys/kernel/mm/transparent_hugepage/enabled", "/proc/sys/vm/overcommit_memory"];

pub fn available(secrets: &[&Path]) -> Result<(), String> {
    if required_rules().is_err() {
        return Err("this kernel has no Landlock, or one from before Linux 6.2".into());
    }
    for folder in LIBRARIES.iter().chain(LINKERS) {
        if let Some(secret) = secrets.iter().find(|secret| secret.starts_with(folder)) {
            return Err(format!("{} is inside {folder}, which compilers read", secret.display()));
        }
    }
    Ok(())
}

/// Whether Landlock keeps a process from signalling any outside its sandbox.
pub fn scopes_signals() -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::Signal).is_ok()
}

fn required_rules() -> Result<Ruleset, RulesetError> {
    // By default the crate does its best, which may be nothing at all.
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(REQUIRED))
}

pub fn ruleset(policy: Policy<'_>) -> io::Result<RulesetCreated> {
    let read = AccessFs::from_read(REQUIRED);
    let write = AccessFs::ReadFile
        | AccessFs::ReadDir
        | AccessFs::WriteFile
        | AccessFs::Truncate
        | AccessFs::MakeReg
        | AccessFs::MakeDir
        | AccessFs::RemoveFile
        | AccessFs::RemoveDir
        | AccessFs::Refer;
    let for_role = match policy.role {
        Role::CompileChecks => [LINKERS, MEMORY_SETTINGS].concat(),
        Role::CompileAnswer => MEMORY_SETTINGS.to_vec(),
        Role::RunCheck { .. } | Role::Trusted => Vec::new(),
    };
    let system = LIBRARIES.iter().chain(&for_role).map(Path::new);
    let readable = system.chain(policy.read.iter().copied()).map(|path| (path, read));
    let writable = policy.write.iter().copied().chain([Path::new("/dev/null")]);

    let best_effort = |rules: Ruleset| rules.set_compatibility(CompatLevel::BestEffort);
    let scoped =
        required_rules().and_then(|rules| best_effort(rules).scope(Scope::from_all(ABI::V6)));
    let mut ruleset = scoped.and_then(Ruleset::create).map_err(io::Error::other)?;
    for (path, access) in readable.chain(writable.map(|path| (path, write))) {
        // The crate's own helper passes over a path that it fails to open, for any reason.
        match fs_err::OpenOptions::new().read(true).custom_flags(libc::O_PATH).open(path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => {}
            file => {
                let rule = PathBeneath::new(file?.into_file(), access);
                ruleset = ruleset.add_rule(rule).map_err(io::Error::other)?;
            }
        }
    }
    Ok(ruleset)
}

pub fn enforce(ruleset: RulesetCreated) -> io::Result<()> {
    match ruleset.restrict_self() {
        Ok(status) if status.ruleset != RulesetStatus::NotEnforced => Ok(()),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}
