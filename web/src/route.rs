//! Which page is shown. It is held in the fragment, so the host needs no rules for paths.

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Calculator,
    Report,
    Model,
    /// With the lesson's index.
    Learn(usize),
    /// Studio is a program of its own, which reads the rest of the fragment.
    Studio,
}

impl Route {
    /// Anything unknown is the calculator.
    pub fn of(fragment: &str) -> Self {
        let mut parts = fragment.trim_start_matches(['#', '/']).split(['/', '?']);
        match parts.next() {
            Some("report") => Self::Report,
            Some("model") => Self::Model,
            Some("studio") if crate::host::address("studio").is_some() => Self::Studio,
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
            Self::Studio => "#/studio".into(),
            Self::Learn(lesson) => format!("#/learn/{}", lesson + 1),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Calculator => "Calculator",
            Self::Report => "Report",
            Self::Model => "Model",
            Self::Studio => "Studio",
            Self::Learn(_) => "Learn",
        }
    }
}
