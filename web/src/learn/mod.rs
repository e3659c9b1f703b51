//! The Learn page: short lessons, computed live on the open model.

mod background;
mod coalitions;
mod filling;
mod maximum;
mod rare;
mod sampling;

use leptos::prelude::*;
use riskglass_worker::Summary;

use crate::route::Route;
use crate::session::session;
use crate::ui::chart::Enlarged;
use crate::ui::{page_title, paragraph};

struct Lesson {
    /// For the list of lessons.
    name: &'static str,
    title: &'static str,
    idea: &'static str,
    /// Whether it has anything to show on a model.
    suits: fn(&Summary) -> bool,
    experiment: fn() -> AnyView,
    moral: &'static str,
}

const LESSONS: [Lesson; 6] = [
    coalitions::LESSON,
    sampling::LESSON,
    background::LESSON,
    filling::LESSON,
    maximum::LESSON,
    rare::LESSON,
];

#[component]
pub fn LearnPage(lesson: usize) -> impl IntoView {
    provide_context(Enlarged);
    let model = session().model;
    let suited = || LESSONS.iter().enumerate().filter(|(_, lesson)| (lesson.suits)(model));
    // The last lesson suits every model.
    let current = suited()
        .map(|(index, _)| index)
        .find(|&index| index >= lesson)
        .unwrap_or(LESSONS.len() - 1);
    let Lesson { title, idea, experiment, moral, .. } = LESSONS[current];
    let link = |(index, lesson): (usize, &Lesson)| {
        view! { <li><a href=Route::Learn(index).href() aria-current=(index == current).then_some("step")>{lesson.name}</a></li> }
    };
    let next = suited().find(|(index, _)| *index > current).map(|(index, next)| view! { <a class="button" href=Route::Learn(index).href()>{format!("Next: {}", next.name)}</a> });
    view! {
        <div class="learn">
            <nav aria-label="Lessons"><ol>{suited().map(link).collect_view()}</ol></nav>
            {page_title(title, idea.into(), ())}
            <div class="card stack">{experiment()}</div>
            <div class="moral">{paragraph("", moral)}{next}</div>
            {paragraph("quiet", "Computed on this device by the calculator’s own engine, on invented patients.")}
        </div>
    }
}
