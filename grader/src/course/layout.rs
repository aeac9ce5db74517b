//! Where things lie in a course. Paths are from its root, with `/` on every system.

/// Which of an exercise's two folders something lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Visible,
    Hidden,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Visible, Self::Hidden];

    /// The folder that holds this side of every exercise.
    pub const fn top_folder(self) -> &'static str {
        match self {
            Self::Visible => "exercises",
            Self::Hidden => "solutions",
        }
    }

    /// The module, and the file's stem, of this side's tests.
    pub fn module(self) -> &'static str {
        match self {
            Self::Visible => "visible",
            Self::Hidden => "hidden",
        }
    }
}

/// The paths of one exercise.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    exercise: &'a str,
}

/// What a path in one of an exercise's folders is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub exercise: &'a str,
    pub side: Side,
    pub part: Part<'a>,
}

/// A variant's text is the rest of the path, and is empty for the folder itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    Answer(&'a str),
    Reference(&'a str),
    Starter(&'a str),
    /// Tests, their modules and compile cases.
    Checks(&'a str),
    Backups(&'a str),
    Other(&'a str),
}

impl<'a> Layout<'a> {
    /// The name of a folder of backups, in an exercise or at the course's root.
    pub const BACKUPS: &'static str = ".backups";
    /// What the grader remembers for one learner. Git ignores it.
    pub const STATE: &'static str = ".wakelab";
    /// The program that `run` runs, in an exercise's visible folder.
    pub const DEMO: &'static str = "examples/demo.rs";
    /// The folders of the packages that come with every copy of the course.
    pub const TOOLS: [&'static str; 2] = ["grader", "xtask"];

    pub fn of(exercise: &'a str) -> Self {
        Self { exercise }
    }

    /// Nothing for a path outside every exercise. This does not look at the disk.
    pub fn classify(path: &'a str) -> Option<Place<'a>> {
        let split = |path: &'a str| path.split_once('/').unwrap_or((path, ""));
        let (top, below) = path.split_once('/')?;
        let side = Side::BOTH.into_iter().find(|side| side.top_folder() == top)?;
        let (exercise, inside) = split(below);
        let part = match (side, split(inside)) {
            (Side::Visible, ("src", rest)) => Part::Answer(rest),
            (Side::Hidden, ("src", rest)) => Part::Reference(rest),
            (Side::Visible, (".starter", rest)) => Part::Starter(rest),
            (Side::Visible, (Self::BACKUPS, rest)) => Part::Backups(rest),
            (_, ("tests", rest)) => Part::Checks(rest),
            _ => Part::Other(inside),
        };
        Some(Place { exercise, side, part })
    }

    pub fn is_of_a_tool(path: &str) -> bool {
        path.split('/').next().is_some_and(|top| Self::TOOLS.contains(&top))
    }

    pub fn folder(self, side: Side) -> String {
        format!("{}/{}", side.top_folder(), self.exercise)
    }

    pub fn manifest(self, side: Side) -> String {
        self.inside(side, "Cargo.toml")
    }

    pub fn lesson(self) -> String {
        self.inside(Side::Visible, "README.md")
    }

    pub fn hints(self) -> String {
        self.inside(Side::Visible, ".hints.toml")
    }

    pub fn debrief(self) -> String {
        self.inside(Side::Hidden, "DEBRIEF.md")
    }

    pub fn answer_folder(self) -> String {
        self.inside(Side::Visible, "src")
    }

    pub fn starter_folder(self) -> String {
        self.inside(Side::Visible, ".starter")
    }

    pub fn reference_folder(self) -> String {
        self.inside(Side::Hidden, "src")
    }

    pub fn tests_folder(self, side: Side) -> String {
        self.inside(side, "tests")
    }

    pub fn tests_file(self, side: Side) -> String {
        format!("{}/{}.rs", self.tests_folder(side), side.module())
    }

    pub fn cases_folder(self, side: Side) -> String {
        format!("{}/ui", self.tests_folder(side))
    }

    /// The test that runs the visible cases under plain `cargo test`.
    pub fn cases_runner(self) -> String {
        self.inside(Side::Visible, "tests/compile.rs")
    }

    pub fn mistakes(self) -> String {
        self.inside(Side::Hidden, "mistakes.toml")
    }

    pub fn alternatives_folder(self) -> String {
        self.inside(Side::Hidden, "alternatives")
    }

    pub fn examples_folder(self) -> String {
        self.inside(Side::Visible, "examples")
    }

    pub fn demo(self) -> String {
        self.inside(Side::Visible, Self::DEMO)
    }

    /// Files and folders that only a full course has.
    pub fn signs_of_a_hidden_side(self) -> [String; 4] {
        ["tests/hidden.rs", "tests/main.rs", "mistakes.toml", "alternatives"]
            .map(|path| self.inside(Side::Hidden, path))
    }

    pub fn backups_folder(self) -> String {
        self.inside(Side::Visible, Self::BACKUPS)
    }

    /// Holds how many hints have been given, for each stage.
    pub fn hint_counts(self) -> String {
        format!("{}/hints/{}", Self::STATE, self.exercise)
    }

    fn inside(self, side: Side, path: &str) -> String {
        format!("{}/{path}", self.folder(side))
    }
}

/// The 6 and the `sleep` of `06_sleep`.
pub fn number_and_words(exercise: &str) -> (Option<u32>, &str) {
    let (number, words) = exercise.split_once('_').unwrap_or((exercise, exercise));
    (number.parse().ok(), words)
}
