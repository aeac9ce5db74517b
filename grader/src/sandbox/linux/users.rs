//! Running answers as another user, on a host without Landlock.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::{PermissionsExt as _, lchown};
use std::path::Path;

use nix::unistd::{setfsgid, setfsuid};
use walkdir::WalkDir;

use crate::sandbox::{Confinement, User};

pub fn user_named(name: &str) -> Result<User, String> {
    match nix::unistd::User::from_name(name) {
        _ if !rustix::process::geteuid().is_root() => {
            Err("only root can act as another user".into())
        }
        Ok(Some(user)) if user.uid.is_root() => Err(format!("`{name}` is root")),
        Ok(Some(user)) => Ok(User { uid: user.uid.as_raw(), gid: user.gid.as_raw() }),
        _ => Err(format!("there is no user called `{name}`")),
    }
}

/// Lets the user who runs answers write in `folder`.
pub fn lend(folder: &Path, confinement: Confinement) -> io::Result<()> {
    let Confinement::OtherUser(User { uid, gid }) = confinement else { return Ok(()) };
    WalkDir::new(folder)
        .into_iter()
        .try_for_each(|entry| lchown(entry?.path(), Some(uid), Some(gid)))
}

/// Runs `look` with this thread's access to files made that of the user who runs
/// answers. Root in a container lacks the right to look into another user's process.
pub fn as_its_owner<T>(confinement: Confinement, look: impl FnOnce() -> T) -> T {
    let Confinement::OtherUser(User { uid, gid }) = confinement else { return look() };
    let (own_gid, own_uid) = (setfsgid(gid.into()), setfsuid(uid.into()));
    let seen = look();
    setfsuid(own_uid);
    setfsgid(own_gid);
    seen
}

/// Keeps other users out of `folder`.
pub fn keep_private(folder: &Path) -> io::Result<()> {
    fs_err::set_permissions(folder, Permissions::from_mode(0o700))
}
