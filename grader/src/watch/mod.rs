//! The loop behind `watch`. It never waits for anything but its next event:
//! grading happens on a second thread, which a save calls off.

mod editor;
mod event;
mod fit;
mod input;
mod job;
mod keys;
mod saves;
mod screen;
mod state;
mod view;

use std::sync::mpsc::{Receiver, Sender};
use std::thread;

pub use self::event::Event;
use self::event::TICK;
pub use self::job::Headway;
use self::job::{Finished, Job, Task};
use self::keys::Key;
use self::saves::Saves;
use self::screen::Screen;
use self::state::State;
use crate::course::{Course, Route};
use crate::error::{Error, Result};
use crate::format::links::Links;
use crate::format::paths::Paths;
use crate::format::{terminal, wording};
use crate::learner::{self, Tracer};
use crate::parallel::Cancel;
use crate::pipeline::{Grader, Owner, Reuse};
use crate::sandbox::job_control;
use crate::submission::{Answer, Taken};

pub struct Watch<'a> {
    pub course: &'a Course,
    pub route: Option<&'a str>,
    pub grader: &'a Grader,
    pub paths: &'a Paths,
    pub links: Links,
    pub cancel_job: &'a Cancel,
    pub quit: &'a Cancel,
    pub sender: Sender<Event>,
}

impl Watch<'_> {
    pub fn run(&self, first: Option<String>, events: &Receiver<Event>) -> Result<()> {
        let exercises = self.course.select(&[])?;
        let saves = Saves::watch(&exercises, self.sender.clone());
        let first = first.and_then(|name| exercises.iter().position(|e| e.name == name));
        let mut state = State::new(&exercises, first, learner::last_edited(&exercises));
        if let Some(name) = self.route {
            state.follow(Route::named(name, &exercises)?);
        }
        let screen = Screen::open(self.sender.clone(), self.links.clone())?;
        thread::scope(|scope| {
            let start = |job| {
                scope.spawn(move || self.sender.send(Event::Finished(Box::new(self.work(job)))));
            };
            let result = self.event_loop(state, saves, screen, events, &start);
            // The scope waits for the job, which ends its own processes.
            self.cancel_job.request();
            result
        })
    }

    fn event_loop(
        &self,
        mut state: State<'_>,
        mut saves: Saves<'_>,
        mut screen: Screen,
        events: &Receiver<Event>,
        start: &dyn Fn(Job),
    ) -> Result<()> {
        loop {
            if let Some(job) = state.start_next_job() {
                self.cancel_job.withdraw();
                start(job);
            } else if state.job_is_unwanted() {
                self.cancel_job.request();
            }
            screen.show(&mut state, self.paths)?;

            let mut saved = Vec::new();
            while saved.is_empty() {
                self.quit.check()?;
                let event = events.recv_timeout(TICK).ok();
                saved = saves.look_if_due(state.current);
                match event {
                    None => continue,
                    Some(Event::Touched(paths)) => {
                        saved.extend(saves.look_at(&paths));
                        continue;
                    }
                    Some(Event::Key(Key::Quit)) => return Ok(()),
                    Some(Event::Edit(_keys_are_held)) => {
                        let (file, line) = view::place_to_edit(&state);
                        let file = self.course.root.join(file);
                        state.tell_of(screen.give_way(|| editor::open(&file, line))?);
                    }
                    Some(Event::Key(key)) => state.press(key)?,
                    Some(Event::Resized) => {}
                    Some(Event::Suspend) => screen.give_way(job_control::suspend)?,
                    Some(Event::Progress(headway)) => state.reached(headway),
                    Some(Event::FirstFailure(so_far)) => state.failed(*so_far),
                    Some(Event::Finished(result)) => state.finish(*result),
                }
                break;
            }
            saved.into_iter().for_each(|index| state.saved(index));
        }
    }

    fn work(&self, Job { index, task }: Job) -> Result<Finished> {
        // Read anew, since a learner may have edited the visible checks too.
        let exercise = &self.course.exercise(&self.course.names[index])?;
        let (grader, taken) = (self.grader, &Taken::from_working_copy(exercise)?);
        let owner = &Owner::Learner;
        let reuse = if task == Task::Regrade { Reuse::Nothing } else { Reuse::Cached };
        let grade = || grader.grade(exercise, taken, owner, reuse);
        Ok(match (task, &taken.answer) {
            (Task::Grade | Task::Regrade, _) => Finished::Report(Box::new(grade()?)),
            (Task::Trace, _) => {
                let traced = Tracer { grader, exercise, taken, owner }.check(None)?;
                Finished::Trace(terminal::traced(&traced, self.paths))
            }
            (Task::Demo, _) => {
                let traced = Tracer { grader, exercise, taken, owner }.demo(&[])?;
                Finished::Demo(terminal::traced(&traced, self.paths))
            }
            (Task::WarmUp, _) => grader.warm_up(exercise).map(|()| Finished::WarmedUp)?,
            (Task::Advise, Answer::Files(files)) => {
                let report = wording::exercise(&grade()?);
                let clippy = grader.advice(exercise, files)?;
                Finished::Advice(terminal::advice(&clippy, &report, self.paths))
            }
            // The answer has gone since it passed, and that save is on its way.
            (Task::Advise, _) => return Err(Error::Interrupted),
        })
    }
}
