//! Which page is shown. It is held in the fragment, so the host needs no rules for paths.

use leptos::prelude::*;

use crate::ui::{catalogue, host};

thread_local! {
    /// The id in the address of the open model, which the links between its pages keep.
    pub static CHOSEN: ArcRwSignal<Option<String>> = ArcRwSignal::new(None);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Calculator,
    Report,
    Model,
    /// With the lesson's index.
    Learn(usize),
    Catalogue,
    /// Studio is a program of its own, which reads the rest of the fragment.
    Studio,
}

impl Route {
    /// Anything unknown is the calculator.
    pub fn of(fragment: &str) -> Self {
        let (id, rest) = catalogue::split_address(fragment);
        let mut parts = rest.split(['/', '?']);
        match parts.next() {
            Some("report") => Self::Report,
            Some("model") => Self::Model,
            Some("catalogue") if catalogue::exists() => Self::Catalogue,
            Some("studio") if id.is_none() && host::address("studio").is_some() => Self::Studio,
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

    pub fn shows_a_model(self) -> bool {
        !matches!(self, Self::Catalogue | Self::Studio)
    }

    /// For the open model.
    pub fn href(self) -> String {
        self.href_for(CHOSEN.with(|id| id.get()).as_deref())
    }

    pub fn href_for(self, id: Option<&str>) -> String {
        let page = match self {
            Self::Calculator => String::new(),
            Self::Learn(lesson) => format!("learn/{}", lesson + 1),
            _ => self.name().to_lowercase(),
        };
        catalogue::address(id.filter(|_| self.shows_a_model()), &page)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Calculator => "Calculator",
            Self::Report => "Report",
            Self::Model => "Model",
            Self::Learn(_) => "Learn",
            Self::Catalogue => "Catalogue",
            Self::Studio => "Studio",
        }
    }
}
