//! Copies of the course for students and for grading platforms.
//!
//! Each is put together from what is known to be needed, never by copying
//! everything and then taking the secrets out.

mod links;
mod modules;
mod packer;
mod targets;
mod tree;

pub use self::packer::Packed;
use self::packer::Packer;
pub use self::tree::Tree;
use crate::assignment::Assignment;
use crate::course::{Course, Exercise, Side};
use crate::error::Result;
use crate::parallel::Cancel;

/// The students' repository.
pub fn handout(
    course: &Course,
    exercises: &[Exercise],
    assignment: Option<&Assignment>,
    cancel: &Cancel,
) -> Result<Packed> {
    let mut packer = Packer::new(course, &[Side::Visible]);
    packer.file("docs/learning.md")?;
    packer.cargo_config("docs")?;
    let mut heading = String::new();
    if let Some(assignment @ Assignment { name, title, .. }) = assignment {
        packer.file(&assignment.path())?;
        let terms = assignment.terms().map(|terms| terms + "\n").unwrap_or_default();
        let flag = if name.contains(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)) {
            format!("{name:?}")
        } else {
            name.clone()
        };
        heading = format!(
            "## {title}\n\n{terms}`grade` and `pack` take `--assignment {flag}` for these exercises alone.\n\n"
        );
    }
    let mut packed = packer.workspace(exercises, cancel)?;

    let mut readme = include_str!("../../templates/handout/README.md").to_owned();
    readme += &format!("\n{heading}| exercise | you build |\n|---|---|\n");
    for exercise in exercises {
        let (name, lesson) = (&exercise.name, exercise.layout().lesson());
        readme += &format!("| [{name}]({lesson}) | {} |\n", exercise.settings.title);
    }
    packed.tree.add("README.md", readme);
    let workflow = include_str!("../../templates/handout/grade.yml");
    packed.tree.add(".github/workflows/grade.yml", workflow);
    Ok(packed)
}

/// The hidden checks go to Gradescope, and the references do not.
pub fn gradescope(course: &Course, exercises: &[Exercise], cancel: &Cancel) -> Result<Packed> {
    let mut packed = Packer::new(course, &Side::BOTH).workspace(exercises, cancel)?;
    packed.tree = packed.tree.inside("course");
    packed.tree.add("setup.sh", include_str!("../../templates/gradescope/setup.sh"));
    packed.tree.add("run_autograder", include_str!("../../templates/gradescope/run_autograder"));
    Ok(packed)
}

/// Anyone can read this bundle, so it holds no more than a handout does.
pub fn classroom50(course: &Course, exercises: &[Exercise], cancel: &Cancel) -> Result<Packed> {
    let mut packed = Packer::new(course, &[Side::Visible]).workspace(exercises, cancel)?;
    packed.tree = packed.tree.inside("course");
    packed.tree.add("autograder.py", include_str!("../../templates/classroom50/autograder.py"));
    Ok(packed)
}
