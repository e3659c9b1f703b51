//! Which page is shown. It is held in the fragment, so the host needs no rules for paths.

use leptos::ev;
use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Calculator,
    Report,
    Model,
    /// With the lesson's index.
    Learn(usize),
}

impl Route {
    /// Anything unknown is the calculator.
    pub fn of(fragment: &str) -> Self {
        let mut parts = fragment.trim_start_matches(['#', '/']).split(['/', '?']);
        match parts.next() {
            Some("report") => Self::Report,
            Some("model") => Self::Model,
            Some("learn") => Self::Learn(
                parts
                    .next()
                    .and_then(|number| number.parse::<usize>().ok())
                    .unwrap_or(1)
                    .saturating_sub(1),
            ),
            _ => Self::Calculator,
        }
    }

    pub fn href(self) -> String {
        match self {
            Self::Calculator => "#/".into(),
            Self::Report => "#/report".into(),
            Self::Model => "#/model".into(),
            Self::Learn(lesson) => format!("#/learn/{}", lesson + 1),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Calculator => "Calculator",
            Self::Report => "Report",
            Self::Model => "Model",
            Self::Learn(_) => "Learn",
        }
    }
}

/// The address's fragment, as it changes.
pub fn fragment() -> ReadSignal<String> {
    let current = || window().location().hash().unwrap_or_default();
    let (fragment, set_fragment) = signal(current());
    window_event_listener(ev::hashchange, move |_| set_fragment.set(current()));
    fragment
}
