//! The keys of `watch`.

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Hint,
    Next,
    List,
    Trace,
    Demo,
    Lesson,
    /// Unfolds the answers in the lesson, or folds them.
    Answers,
    Solution,
    /// Sets the reference beside the answer.
    Compare,
    Rerun,
    Quit,
    /// Moves down this many lines, or up.
    Move(isize),
    Choose,
    Back,
}

impl Key {
    pub fn of_letter(letter: char) -> Option<Self> {
        Some(match letter.to_ascii_lowercase() {
            'h' => Self::Hint,
            'n' => Self::Next,
            'l' => Self::List,
            't' => Self::Trace,
            'd' => Self::Demo,
            'm' => Self::Lesson,
            'a' => Self::Answers,
            's' => Self::Solution,
            'c' => Self::Compare,
            'r' => Self::Rerun,
            'q' => Self::Quit,
            'j' => Self::Move(1),
            'k' => Self::Move(-1),
            _ => return None,
        })
    }
}
