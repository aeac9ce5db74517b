//! Noticing that a process, or one that it started, will get no further by itself.
//!
//! Waiting for a core or for a disk counts for nothing here, so a busy machine is never a stall.

use std::time::Duration;

use super::{Member, Process};

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// Time enough for whatever throttles or inspects a process to let it go on.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Stall {
    #[error("was stopped from outside, and not continued")]
    Stopped,
    #[error("hung in a deadlock")]
    Deadlocked,
    #[error("did nothing for {} s", .0.as_secs())]
    Idle(Duration),
    #[error("had not finished after {} s", .0.as_secs())]
    Overdue(Duration),
}

#[derive(Default)]
pub struct Vigil {
    looked_at: Duration,
    /// Each process as it was last seen, and since when it has been so.
    members: Vec<(Member, Duration)>,
}

impl Vigil {
    /// Call it as often as you like. `now` is by a [`Stopwatch`](super::Stopwatch).
    pub fn watch(&mut self, process: &Process, now: Duration) {
        if now >= self.looked_at + BETWEEN_LOOKS {
            // A look that fails proves nothing, and the count starts again.
            self.see(process.members().unwrap_or_default(), now);
        }
    }

    fn see(&mut self, members: Vec<Member>, now: Duration) {
        let dated = |member: Member| {
            let is_at_rest = member.is_stopped || member.asleep.is_some();
            let unchanged = self.members.iter().find(|earlier| is_at_rest && earlier.0 == member);
            (member, unchanged.map_or(now, |earlier| earlier.1))
        };
        self.members = members.into_iter().map(dated).collect();
        self.looked_at = now;
    }

    pub fn is_stopped(&self) -> bool {
        self.unchanged_for(GRACE).any(|member| member.is_stopped)
    }

    /// `patience` is how long all of them may wait for something outside, such as a network.
    pub fn stall(&self, patience: Duration) -> Option<Stall> {
        let mut asleep = self.unchanged_for(GRACE).filter_map(|member| member.asleep.as_ref());
        if self.is_stopped() {
            Some(Stall::Stopped)
        } else if asleep.any(|threads| threads.timed + threads.on_sockets == 0) {
            Some(Stall::Deadlocked)
        } else {
            let idle = self.unchanged_for(patience).count();
            (idle > 0 && idle == self.members.len()).then_some(Stall::Idle(patience))
        }
    }

    fn unchanged_for(&self, time: Duration) -> impl Iterator<Item = &Member> {
        let members = self.members.iter();
        members.filter(move |(_, since)| self.looked_at - *since >= time).map(|(member, _)| member)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Asleep;

    const PATIENCE: Duration = Duration::from_secs(30);

    /// The first stall, and its second, where a parent sleeps and its child is `child` at each.
    fn first_stall(child: impl Fn(u64) -> Member) -> Option<(u64, Stall)> {
        let mut vigil = Vigil::default();
        (0..100).find_map(|second| {
            let parent = Member { id: 1, ..sleeping(0, 1) };
            vigil.see(vec![parent, child(second)], Duration::from_secs(second));
            Some((second, vigil.stall(PATIENCE)?))
        })
    }

    fn wanting_a_core() -> Member {
        Member { id: 2, cpu: Duration::ZERO, is_stopped: false, asleep: None }
    }

    fn sleeping(switches: u64, timed: usize) -> Member {
        let asleep = Some(Asleep { switches: vec![(2, switches)], timed, on_sockets: 0 });
        Member { asleep, ..wanting_a_core() }
    }

    fn stopped(ticks: u64) -> Member {
        Member { cpu: Duration::from_millis(ticks * 10), is_stopped: true, ..wanting_a_core() }
    }

    #[test]
    fn a_child_that_stays_put_is_a_stall() {
        assert_eq!(first_stall(|_| stopped(0)), Some((5, Stall::Stopped)));
        assert_eq!(first_stall(|_| sleeping(0, 0)), Some((5, Stall::Deadlocked)));
        assert_eq!(first_stall(|_| sleeping(0, 1)), Some((30, Stall::Idle(PATIENCE))));
    }

    #[test]
    fn a_starved_or_throttled_child_or_a_slow_download_is_none() {
        assert_eq!(first_stall(|_| wanting_a_core()), None);
        assert_eq!(first_stall(|second| stopped(second / 3)), None);
        assert_eq!(first_stall(|second| sleeping(second / 20, 1)), None);
    }
}
