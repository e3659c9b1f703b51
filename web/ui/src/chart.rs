//! A canvas that shows a scene, and keeps up with its width, the pixel ratio and the theme.

use std::time::Duration;

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html;
use leptos::prelude::*;
use riskglass_charts::{Frame, Region, Scene};
use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;

use crate::picture::{paint, with_frame};
use crate::settings::settings;

/// Provided by a page whose charts should be larger where there is room, as on a projector.
#[derive(Clone, Copy)]
pub struct Enlarged;

/// An enlarged chart is laid out at this width, and then scaled to fit.
const ENLARGED_FROM: f64 = 680.0;

/// `label` says what the chart shows. `scene` runs again when any signal that it reads changes.
pub fn chart(label: Signal<String>, scene: impl Fn(Frame) -> Scene + 'static) -> AnyView {
    canvas(label, Box::new(scene))
}

fn canvas(label: Signal<String>, scene: Box<dyn Fn(Frame) -> Scene>) -> AnyView {
    let (settings, is_enlarged) = (settings(), use_context::<Enlarged>().is_some());
    let (holder, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let width = width_of(holder);
    let regions = RwSignal::new(Vec::<Region>::new());
    Effect::new(move |_| {
        let (canvas, width) = (canvas.get()?, width.get()?);
        let zoom = if is_enlarged { (width / ENLARGED_FROM).max(1.0) } else { 1.0 };
        let scene = with_frame(width / zoom, &*scene)?;
        regions.set(
            scene
                .regions
                .iter()
                .map(|it| Region {
                    top: zoom * it.top,
                    bottom: zoom * it.bottom,
                    detail: it.detail.clone(),
                })
                .collect(),
        );
        let ratio = settings.pixel_ratio.get();
        paint(&canvas, &scene, settings.palette(), ratio * zoom)?;
        // The box is the same whole number of device pixels as the bitmap, so nothing is resampled.
        let style = web_sys::HtmlElement::style(&canvas);
        style.set_property("width", &format!("{}px", f64::from(canvas.width()) / ratio)).ok()?;
        style.set_property("height", &format!("{}px", f64::from(canvas.height()) / ratio)).ok()
    });

    let active = RwSignal::new(None::<usize>);
    let point = move |event: PointerEvent| {
        let y = f64::from(event.offset_y());
        active
            .set(regions.read().iter().position(|region| (region.top..region.bottom).contains(&y)));
    };
    let on_key = move |event: KeyboardEvent| {
        let last = regions.read().len().saturating_sub(1);
        active.set(match event.key().as_str() {
            "ArrowDown" => Some(active.get().map_or(0, |at| (at + 1).min(last))),
            "ArrowUp" => Some(active.get().map_or(last, |at| at.saturating_sub(1))),
            _ => return,
        });
        event.prevent_default();
    };
    let escape = window_event_listener(leptos::ev::keydown, move |event| {
        if event.key() == "Escape" {
            active.set(None);
        }
    });
    on_cleanup(move || escape.remove());
    let detail = move || {
        let Region { top, bottom, detail } = regions.read().get(active.get()?)?.clone();
        Some(view! {
            <div class="spotlight" style:top=format!("{top}px") style:height=format!("{}px", bottom - top)>
                <p class="tooltip">{detail}</p>
            </div>
        })
    };
    let has_regions = Memo::new(move |_| !regions.read().is_empty());
    view! {
        <div class="chart" node_ref=holder>
            <canvas
                node_ref=canvas
                role="img"
                aria-label=label
                tabindex=move || has_regions.get().then_some("0")
                aria-description=move || has_regions.get().then_some("The up and down arrows give each row’s details.")
                on:pointermove=point
                on:pointerdown=point
                on:mouseleave=move |_| active.set(None)
                on:focus=move |_| active.set(active.get().or(Some(0)))
                on:blur=move |_| { active.try_set(None); }
                on:keydown=on_key
            ></canvas>
            <div aria-live="polite">{detail}</div>
        </div>
    }
    .into_any()
}

/// `None` while the element takes no room.
fn width_of(element: NodeRef<html::Div>) -> ReadSignal<Option<f64>> {
    let (width, set_width) = signal(None);
    let measure = move || {
        let measured = element
            .try_get_untracked()
            .flatten()
            .map(|it| f64::from(it.client_width()))
            .filter(|&it| it > 0.0);
        set_width.try_maybe_update(|width| (std::mem::replace(width, measured) != measured, ()));
    };
    // A task for each chart, so that a page of them does not hold up the browser.
    let on_resize = Closure::<dyn Fn()>::new(move || set_timeout(measure, Duration::ZERO));
    let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok();
    let kept = StoredValue::new_local((observer, on_resize));
    Effect::new(move |_| {
        kept.with_value(|(observer, _)| {
            observer.as_ref().zip(element.get()).map(|(it, element)| it.observe(&element))
        })
    });
    on_cleanup(move || {
        kept.with_value(|(observer, _)| observer.iter().for_each(ResizeObserver::disconnect))
    });
    width
}
