//! Parts that several pages use, on the site and in Studio.
//!
//! They take boxed closures and return erased views, so that the
//! site holds one copy of each.

pub mod catalogue;
pub mod channel;
pub mod chart;
pub mod controls;
pub mod fields;
pub mod figure;
pub mod host;
pub mod picture;
pub mod settings;

use leptos::prelude::*;
use leptos::task::{spawn_local, tick};
use wasm_bindgen::JsCast;

/// Waits for the element to be drawn.
pub fn focus(id: String) {
    spawn_local(async move {
        tick().await;
        document()
            .get_element_by_id(&id)
            .map(|element| element.unchecked_into::<web_sys::HtmlElement>().focus());
    });
}

/// A page's heading, which takes the focus when the page is opened.
pub fn page_title(title: &str, subtitle: String, actions: impl IntoAny) -> AnyView {
    view! {
        <div class="title">
            <div>
                <h1 id="page-title" tabindex="-1">{title.to_owned()}</h1>
                <p>{subtitle}</p>
            </div>
            <div class="actions">{actions.into_any()}</div>
        </div>
    }
    .into_any()
}

pub fn paragraph(class: &'static str, text: impl Into<Signal<String>>) -> AnyView {
    let text: Signal<String> = text.into();
    view! { <p class=class>{text}</p> }.into_any()
}

/// A paragraph that follows the signals it reads, and is read out when it changes.
pub fn live(class: &'static str, text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    let text = Signal::derive(text);
    view! { <div aria-live="polite">{paragraph(class, text)}</div> }.into_any()
}

pub fn bullets(items: &[String]) -> AnyView {
    view! { <ul class="bullets">{items.iter().map(|item| view! { <li>{item.clone()}</li> }).collect_view()}</ul> }.into_any()
}

/// Terms and what they are. Those with nothing to say are left out.
pub fn facts(facts: Vec<(&str, String)>) -> AnyView {
    let fact = |(term, value): (&str, String)| view! { <div><dt>{term.to_owned()}</dt><dd>{value}</dd></div> };
    view! { <dl class="facts">{facts.into_iter().filter(|(_, value)| !value.is_empty()).map(fact).collect_view()}</dl> }.into_any()
}

pub fn group(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

/// Content that is built again when a signal that it reads changes.
pub fn dynamic(content: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    let content: Box<dyn Fn() -> Option<AnyView> + Send + Sync> = Box::new(content);
    erased(content)
}

fn erased(content: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    content.into_any()
}

/// Content that is there while `when` holds, and is not built again meanwhile.
pub fn while_true(
    when: impl Fn() -> bool + Send + Sync + 'static,
    content: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let when = Memo::new(move |_| when());
    dynamic(move || when.get().then(|| untrack(&content)))
}

/// Content that stays folded away, and is not built, until it is asked for.
pub fn disclosure(
    summary: &str,
    spoken: String,
    content: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let open = RwSignal::new(false);
    folded(summary.into(), spoken, open, dynamic(move || open.get().then(&content)))
}

fn folded(summary: String, spoken: String, open: RwSignal<bool>, content: AnyView) -> AnyView {
    view! {
        <details prop:open=open on:toggle=move |event| open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
            <summary aria-label=spoken>{summary}</summary>
            {content}
        </details>
    }
    .into_any()
}

/// The address's fragment, as it changes.
pub fn fragment() -> ReadSignal<String> {
    let current = || window().location().hash().unwrap_or_default();
    let (fragment, set_fragment) = signal(current());
    window_event_listener(leptos::ev::hashchange, move |_| {
        fields::finish_typing();
        set_fragment.set(current());
    });
    fragment
}
