//! The ways through a course, which follow from what each exercise's manifest says.

use super::exercise::Exercise;
use crate::error::{Error, Result};

pub struct Route<'a> {
    pub name: &'a str,
    /// Where its exercises stand in the course, in order.
    pub stops: Vec<usize>,
}

impl<'a> Route<'a> {
    /// In the order in which the course first names them.
    pub fn all(exercises: &'a [Exercise]) -> Vec<Self> {
        let mut routes: Vec<Self> = Vec::new();
        for (index, exercise) in exercises.iter().enumerate() {
            for name in &exercise.teaching.routes {
                match routes.iter_mut().find(|route| route.name == name) {
                    Some(route) => route.stops.push(index),
                    None => routes.push(Self { name, stops: vec![index] }),
                }
            }
        }
        routes
    }

    pub fn named(name: &str, exercises: &'a [Exercise]) -> Result<Self> {
        let routes = Self::all(exercises);
        let names: Vec<_> = routes.iter().map(|route| route.name).collect();
        routes.into_iter().find(|route| route.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            Error::Usage(format!("there is no route `{name}`; this course has {known}"))
        })
    }
}
