//! What `watch` knows, what it is showing, and what it has yet to do.

use std::collections::VecDeque;

use super::job::{Finished, Headway, Job, Task};
use super::keys::Key;
use crate::course::{Exercise, Route};
use crate::error::{Error, Result};
use crate::files::{self, Sources};
use crate::format::terminal::Answers;
use crate::format::text::{terminal_width, wrapped};
use crate::format::{comparison, terminal};
use crate::learner::hints::{self, Given};
use crate::report::ExerciseReport;
use crate::submission::Taken;
use crate::verdict::Outcome;

#[derive(PartialEq)]
pub enum Page {
    Verdict,
    List {
        selected: usize,
    },
    /// These two are empty until they have been drawn.
    Trace(String),
    Demo(String),
    Lesson {
        markdown: String,
        answers: Answers,
    },
    Solution(String),
    Comparison(String),
}

pub struct State<'a> {
    pub exercises: &'a [Exercise],
    pub reports: Vec<Option<ExerciseReport>>,
    pub current: usize,
    /// Only its exercises come next. Without one, all do.
    pub route: Option<Route<'a>>,
    pub page: Page,
    pub scroll: usize,
    /// These are of the current exercise.
    pub hints: String,
    pub advice: String,
    pub error: String,
    pub headway: Headway,
    /// The verdicts as far as the first failure, while later checks are running.
    pub so_far: Option<ExerciseReport>,
    /// Goes up with each thing that a reader of plain lines should be told.
    pub news: u64,
    /// Until the learner acts, finished exercises are passed over.
    finding_place: bool,
    running: Option<Job>,
    running_is_unwanted: bool,
    queue: VecDeque<Job>,
}

impl<'a> State<'a> {
    pub fn new(exercises: &'a [Exercise], chosen: Option<usize>, last_edited: usize) -> Self {
        let current = chosen.unwrap_or(last_edited);
        let all = (current..exercises.len()).chain(0..current);
        Self {
            exercises,
            reports: vec![None; exercises.len()],
            current,
            route: None,
            page: Page::Verdict,
            scroll: 0,
            hints: String::new(),
            advice: String::new(),
            error: String::new(),
            headway: Headway::Compiling,
            so_far: None,
            news: 0,
            finding_place: chosen.is_none(),
            running: None,
            running_is_unwanted: false,
            queue: all.map(|index| Job { index, task: Task::Grade }).collect(),
        }
    }

    /// Unless an exercise was chosen, it also begins on the route.
    pub fn follow(&mut self, route: Route<'a>) {
        self.route = Some(route);
        if self.finding_place && !self.is_on_the_way(self.current) {
            self.go_to(self.next_unfinished().unwrap_or(self.current), Task::Grade);
        }
    }

    pub fn is_on_the_way(&self, index: usize) -> bool {
        self.route.as_ref().is_none_or(|route| route.stops.contains(&index))
    }

    pub fn start_next_job(&mut self) -> Option<Job> {
        if self.running.is_some() {
            return None;
        }
        self.running = self.queue.pop_front();
        self.running
    }

    pub fn job_is_unwanted(&self) -> bool {
        self.running_is_unwanted
    }

    /// Whether the current exercise's verdict is out of date.
    pub fn is_grading(&self) -> bool {
        let mut jobs = self.running.iter().chain(&self.queue);
        jobs.any(|job| job.index == self.current && matches!(job.task, Task::Grade | Task::Regrade))
    }

    pub fn has_passed(&self, index: usize) -> bool {
        self.reports[index].as_ref().is_some_and(ExerciseReport::has_passed)
    }

    pub fn reached(&mut self, headway: Headway) {
        if !self.running_is_unwanted {
            self.headway = headway;
        }
    }

    pub fn failed(&mut self, so_far: Outcome) {
        if self.running.is_some_and(|job| job.index == self.current) && !self.running_is_unwanted {
            let exercise = &self.exercises[self.current];
            self.so_far = Some(ExerciseReport::in_part(exercise, so_far));
        }
    }

    pub fn saved(&mut self, index: usize) {
        self.finding_place = false;
        self.go_to(index, Task::Grade);
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        self.finding_place = false;
        self.news += 1;
        match (key, &mut self.page) {
            (Key::Move(lines), Page::List { selected }) => {
                *selected = selected.saturating_add_signed(lines).min(self.exercises.len() - 1);
            }
            (Key::Move(lines), _) => self.scroll = self.scroll.saturating_add_signed(lines),
            (Key::Choose, &mut Page::List { selected }) => self.go_to(selected, Task::Grade),
            (Key::Choose | Key::Back | Key::Quit, _)
            | (Key::List, Page::List { .. })
            | (Key::Lesson, Page::Lesson { .. })
            | (Key::Solution, Page::Solution(_))
            | (Key::Compare, Page::Comparison(_))
            | (Key::Demo, Page::Demo(_))
            | (Key::Trace, Page::Trace(_)) => self.turn_to(Page::Verdict),
            (Key::List, _) => self.turn_to(Page::List { selected: self.current }),
            (Key::Trace, _) => {
                self.turn_to(Page::Trace(String::new()));
                self.do_now(Task::Trace);
            }
            (Key::Demo, _) => {
                self.turn_to(Page::Demo(String::new()));
                self.do_now(Task::Demo);
            }
            (Key::Lesson, _) => {
                let lesson = files::read_text(&self.exercises[self.current].lesson());
                self.open(
                    lesson.map(|markdown| Page::Lesson { markdown, answers: Answers::Folded }),
                );
            }
            (Key::Answers, Page::Lesson { answers, .. }) => {
                *answers = match answers {
                    Answers::Folded => Answers::Shown,
                    Answers::Shown => Answers::Folded,
                };
            }
            (Key::Answers, _) => {}
            (Key::Solution, _) => {
                let text = self.once_passed(|exercise, reference| {
                    Ok(terminal::solution(exercise.debrief()?.as_deref(), reference))
                });
                self.open(text.map(Page::Solution));
            }
            (Key::Compare, _) => {
                let text = self.once_passed(|exercise, reference| {
                    let own = Taken::from_working_copy(exercise)?.into_files();
                    Ok(comparison::answers(&own, reference, terminal_width()))
                });
                self.open(text.map(Page::Comparison));
            }
            (Key::Hint, _) => {
                let exercise = &self.exercises[self.current];
                let outcome = self.reports[self.current].as_ref().map(|report| &report.outcome);
                let Given { stage, hints } = hints::give_next(exercise, outcome)?;
                self.hints = terminal::hints(exercise, stage, hints);
                self.turn_to(Page::Verdict);
                // The hints are at the foot of the page.
                self.scroll = usize::MAX;
            }
            (Key::Next, _) => {
                let following = (self.current + 1) % self.exercises.len();
                self.go_to(self.next_unfinished().unwrap_or(following), Task::Grade);
            }
            (Key::Rerun, _) => self.go_to(self.current, Task::Regrade),
        }
        Ok(())
    }

    pub fn finish(&mut self, result: Result<Finished>) {
        let Some(Job { index, .. }) = self.running.take() else { return };
        (self.headway, self.so_far) = (Headway::Compiling, None);
        if std::mem::take(&mut self.running_is_unwanted) {
            return;
        }
        let is_current = index == self.current;
        match result {
            Ok(Finished::Report(report)) => self.graded(index, *report),
            _ if !is_current => return,
            Ok(Finished::Trace(trace)) if matches!(self.page, Page::Trace(_)) => {
                self.page = Page::Trace(trace);
            }
            Ok(Finished::Demo(text)) if matches!(self.page, Page::Demo(_)) => {
                self.page = Page::Demo(text);
            }
            Ok(Finished::Advice(advice)) if !advice.is_empty() => self.advice = advice,
            Ok(_) | Err(Error::Interrupted) => return,
            Err(error) => self.tell_of(Err(error)),
        }
        self.news += u64::from(is_current);
    }

    /// Shows the error, if there is one.
    pub fn tell_of(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.error = wrapped(&format!("error: {error}"), 0);
            self.turn_to(Page::Verdict);
        }
    }

    fn open(&mut self, page: Result<Page>) {
        let opened = page.map(|page| self.turn_to(page));
        self.tell_of(opened);
    }

    /// What `show` makes of the reference, or why the learner may not see that.
    fn once_passed(&self, show: fn(&Exercise, &Sources) -> Result<String>) -> Result<String> {
        let exercise = &self.exercises[self.current];
        Ok(match exercise.reference_if_any()? {
            None => "This copy of the course has no solutions.\n".into(),
            Some(_) if !self.has_passed(self.current) || self.is_grading() => format!(
                "It is shown once your answer passes.\n\
                 `cargo xtask solution {} --force` shows it now, if you insist.\n",
                exercise.name
            ),
            Some(reference) => show(exercise, &reference)?,
        })
    }

    fn graded(&mut self, index: usize, report: ExerciseReport) {
        let stage_of = |report: &ExerciseReport| Some(report.outcome.failures().next()?.stage);
        let was_at = self.reports[index].as_ref().filter(|old| old.outcome.stopped.is_none());
        let has_moved = was_at.is_some_and(|old| stage_of(old) != stage_of(&report));
        if index == self.current && has_moved && report.outcome.stopped.is_none() {
            self.hints.clear();
        }
        let is_untouched = self.reports[index].insert(report).is_untouched();
        let skip_to = self.next_unfinished().filter(|_| self.finding_place);
        match (self.has_passed(index), skip_to) {
            _ if index != self.current => {}
            (true, Some(next)) => self.go_to(next, Task::Grade),
            (true, None) => self.queue.push_front(Job { index, task: Task::Advise }),
            (false, _) if is_untouched => self.queue.push_back(Job { index, task: Task::WarmUp }),
            (false, _) => {}
        }
    }

    fn next_unfinished(&self) -> Option<usize> {
        let mut after = (self.current + 1..self.exercises.len()).chain(0..self.current);
        after.find(|&index| self.is_on_the_way(index) && !self.has_passed(index))
    }

    fn go_to(&mut self, index: usize, task: Task) {
        if index != self.current {
            self.hints.clear();
        }
        (self.current, self.so_far) = (index, None);
        self.advice.clear();
        self.error.clear();
        self.turn_to(Page::Verdict);
        self.queue.retain(|job| job.index != index && job.task == Task::Grade);
        self.do_now(task);
    }

    fn turn_to(&mut self, page: Page) {
        self.page = page;
        self.scroll = 0;
    }

    /// Calls off the running job. A grade that is still wanted is done later.
    fn do_now(&mut self, task: Task) {
        let job = Job { index: self.current, task };
        if let Some(running) = self.running
            && !std::mem::replace(&mut self.running_is_unwanted, true)
            && matches!(running.task, Task::Grade | Task::Regrade)
            && (running.index != job.index || matches!(task, Task::Trace | Task::Demo))
        {
            self.queue.push_front(Job { task: Task::Grade, ..running });
        }
        self.queue.push_front(job);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::{Course, Layout, Side};
    use crate::verdict::Stop;

    const PASSED: Option<Stop> = None;
    const UNTOUCHED: Option<Stop> = Some(Stop::Untouched);
    const FAILED: Option<Stop> = Some(Stop::Missing);

    fn three_exercises() -> (tempfile::TempDir, Vec<Exercise>) {
        let root = tempfile::tempdir().unwrap();
        let write = |path: String, text: &str| files::write(&root.path().join(path), text).unwrap();
        write("Cargo.toml".into(), "[workspace]");
        for name in ["01_first", "02_second", "03_third"] {
            let manifest = format!(
                "lib.name = 'small'\n[package]\nname = 'exercise-{name}'\n\
                 metadata.wakelab = {{ title = '', part = '', hints = ['A nudge.'] }}"
            );
            let layout = Layout::of(name);
            write(layout.manifest(Side::Visible), &manifest);
            write(layout.starter_folder() + "/lib.rs", "");
            write(layout.tests_file(Side::Visible), "");
        }
        let exercises = Course::find(root.path()).unwrap().select(&[]).unwrap();
        (root, exercises)
    }

    fn report(exercise: &Exercise, stopped: Option<Stop>) -> Result<Finished> {
        let outcome = Outcome { stopped, warnings: String::new(), checks: Vec::new() };
        let report = ExerciseReport::new(exercise, &Taken::from_working_copy(exercise)?, outcome);
        Ok(Finished::Report(Box::new(report)))
    }

    #[track_caller]
    fn starts(state: &mut State<'_>, index: usize, task: Task) {
        assert!(state.start_next_job() == Some(Job { index, task }), "another job came next");
    }

    #[track_caller]
    fn grades(state: &mut State<'_>, index: usize, stopped: Option<Stop>) {
        starts(state, index, Task::Grade);
        state.finish(report(&state.exercises[index], stopped));
    }

    #[test]
    fn it_passes_over_finished_exercises_and_warms_up_last() {
        let (_root, exercises) = three_exercises();
        let state = &mut State::new(&exercises, None, 0);
        grades(state, 0, PASSED);
        grades(state, 1, UNTOUCHED);
        grades(state, 2, UNTOUCHED);
        assert_eq!(state.current, 1);
        starts(state, 1, Task::WarmUp);
    }

    #[test]
    fn a_route_decides_where_it_begins_and_what_comes_next() {
        let (_root, exercises) = three_exercises();
        let state = &mut State::new(&exercises, None, 1);
        state.follow(Route { name: "short", stops: vec![0, 2] });
        grades(state, 2, FAILED);
        for next in [0, 2, 0] {
            state.press(Key::Next).unwrap();
            assert_eq!(state.current, next);
        }
    }

    #[test]
    fn it_stays_on_a_chosen_exercise_and_advises_once_that_passes() {
        let (_root, exercises) = three_exercises();
        let state = &mut State::new(&exercises, Some(2), 0);
        grades(state, 2, PASSED);
        starts(state, 2, Task::Advise);
        state.finish(Ok(Finished::Advice("Drop the `return`.".into())));
        assert_eq!((state.current, state.advice.as_str()), (2, "Drop the `return`."));
        state.saved(2);
        assert_eq!(state.advice, "");
    }

    #[test]
    fn a_save_discards_the_verdict_on_the_text_before_it() {
        let (_root, exercises) = three_exercises();
        let state = &mut State::new(&exercises, Some(0), 0);
        starts(state, 0, Task::Grade);
        state.saved(0);
        state.saved(0);
        assert!(state.job_is_unwanted() && state.start_next_job().is_none());
        state.finish(report(&exercises[0], PASSED));
        assert!(!state.has_passed(0) && state.is_grading());
        grades(state, 0, FAILED);
        assert!(!state.is_grading());
    }

    #[test]
    fn a_grade_that_is_called_off_for_other_work_is_done_afterwards() {
        let (_root, exercises) = three_exercises();
        let state = &mut State::new(&exercises, Some(0), 0);
        starts(state, 0, Task::Grade);
        state.saved(2);
        state.finish(Err(Error::Interrupted));
        grades(state, 2, FAILED);
        grades(state, 0, FAILED);
        grades(state, 1, FAILED);
        assert!(state.current == 2 && state.start_next_job().is_none());
    }

    #[test]
    fn an_error_is_shown_and_is_no_verdict() {
        let (_root, exercises) = three_exercises();
        let state = &mut State::new(&exercises, Some(0), 0);
        starts(state, 0, Task::Grade);
        state.finish(Err(Error::Usage("the disk is full".into())));
        assert!(state.error.contains("the disk is full") && state.reports[0].is_none());
        state.press(Key::Rerun).unwrap();
        assert_eq!(state.error, "");
        starts(state, 0, Task::Regrade);
    }

    #[test]
    fn the_list_stops_at_its_ends_and_a_choice_leaves_the_hints_behind() {
        let (_root, exercises) = three_exercises();
        let state = &mut State::new(&exercises, Some(1), 0);
        state.press(Key::Hint).unwrap();
        assert!(state.hints.contains("A nudge."));
        state.press(Key::List).unwrap();
        for (lines, selected) in [(-10, 0), (10, 2)] {
            state.press(Key::Move(lines)).unwrap();
            assert!(state.page == Page::List { selected });
        }
        state.press(Key::Choose).unwrap();
        assert!(state.current == 2 && state.page == Page::Verdict && state.hints.is_empty());
    }
}
