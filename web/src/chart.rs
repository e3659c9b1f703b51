//! A canvas that shows a scene, and keeps up with its width, the pixel ratio and the theme.

use leptos::html;
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use riskglass_charts::{FONT_FAMILY, Font, Frame, Palette, SUBPIXELS, Scene};
use wasm_bindgen::prelude::*;
use web_sys::{
    AddEventListenerOptions, CanvasRenderingContext2d, HtmlCanvasElement, ResizeObserver,
};

/// How charts must be drawn on this screen.
#[derive(Clone, Copy)]
pub struct Display {
    dark: RwSignal<bool>,
    pixel_ratio: RwSignal<f64>,
}

impl Display {
    pub fn provide() {
        let display = Self { dark: RwSignal::new(false), pixel_ratio: RwSignal::new(1.0) };
        display.follow_theme();
        display.follow_pixel_ratio();
        provide_context(display);
    }

    fn follow_theme(self) {
        self.dark.set(match_media("(prefers-color-scheme: dark)", move || self.follow_theme()));
    }

    fn follow_pixel_ratio(self) {
        let ratio = window().device_pixel_ratio();
        match_media(&format!("(resolution: {ratio}dppx)"), move || self.follow_pixel_ratio());
        self.pixel_ratio.set(ratio);
    }
}

/// Whether a media query holds now. Calls `on_change` once, when that changes.
fn match_media(query: &str, on_change: impl FnOnce() + 'static) -> bool {
    let Ok(Some(list)) = window().match_media(query) else { return false };
    let once = AddEventListenerOptions::new();
    once.set_once(true);
    let listener = Closure::once_into_js(on_change);
    list.add_event_listener_with_callback_and_add_event_listener_options(
        "change",
        listener.unchecked_ref(),
        &once,
    )
    .ok();
    list.matches()
}

#[component]
pub fn Chart(
    /// What the chart shows, for those who cannot see it.
    #[prop(into)]
    label: Signal<String>,
    /// Lays the chart out. It runs again when any signal that it reads changes.
    scene: impl Fn(Frame) -> Scene + 'static,
) -> impl IntoView {
    canvas(label, Box::new(scene))
}

/// Not generic, so that the site holds one copy of it.
fn canvas(label: Signal<String>, scene: Box<dyn Fn(Frame) -> Scene>) -> impl IntoView {
    let display: Display = expect_context();
    let (holder, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let width = width_of(holder);
    Effect::new(move |_| {
        let palette = Palette { dark: display.dark.get() };
        paint(&canvas.get()?, &scene, width.get()?, palette, display.pixel_ratio.get())
    });
    view! {
        <div class="chart" node_ref=holder>
            <canvas node_ref=canvas role="img" aria-label=label></canvas>
        </div>
    }
}

/// `None` while the element takes no room.
fn width_of(element: NodeRef<html::Div>) -> Memo<Option<f64>> {
    let resized = Trigger::new();
    let on_resize = Closure::<dyn Fn()>::new(move || resized.notify());
    let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok();
    let kept = StoredValue::new_local((observer, on_resize));
    element.on_load(move |element| {
        kept.with_value(|(observer, _)| observer.iter().for_each(|it| it.observe(&element)))
    });
    on_cleanup(move || {
        kept.with_value(|(observer, _)| observer.iter().for_each(ResizeObserver::disconnect))
    });
    Memo::new(move |_| {
        resized.track();
        Some(f64::from(element.get()?.client_width())).filter(|&width| width > 0.0)
    })
}

fn paint(
    canvas: &HtmlCanvasElement,
    scene: &dyn Fn(Frame) -> Scene,
    width: f64,
    palette: Palette,
    ratio: f64,
) -> Option<()> {
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    let measure = |text: &str, font: Font| {
        context.set_font(&format!(
            "{} {}px {FONT_FAMILY}",
            if font.bold { "bold" } else { "normal" },
            font.size
        ));
        context.measure_text(text).map_or(0.0, |metrics| metrics.width())
    };
    let scene = scene(Frame { width, measure: &measure });
    // The bitmap and its box are the same whole number of device pixels, so nothing is resampled.
    let [across, down] = [scene.width, scene.height].map(|length| (length * ratio).round());
    canvas.set_width(across as u32);
    canvas.set_height(down as u32);
    let style = web_sys::HtmlElement::style(canvas);
    style.set_property("width", &format!("{}px", across / ratio)).ok()?;
    style.set_property("height", &format!("{}px", down / ratio)).ok()?;
    context.scale(1.0 / SUBPIXELS, 1.0 / SUBPIXELS).ok()?;
    scene.draw(&mut CanvasBackend::with_canvas_object(canvas.clone())?, palette, ratio).ok()
}
