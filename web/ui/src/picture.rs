//! Scenes as pixels and as files.

use leptos::prelude::document;
use plotters_canvas::CanvasBackend;
use riskglass_charts::{FONT_FAMILY, Font, Frame, Palette, SUBPIXELS, Scene};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use crate::host::{save, save_url};

/// Enough for print.
const PNG_PIXEL_RATIO: f64 = 3.0;

thread_local! {
    static RULER: Option<CanvasRenderingContext2d> = new_canvas().as_ref().and_then(context);
}

fn new_canvas() -> Option<HtmlCanvasElement> {
    Some(document().create_element("canvas").ok()?.unchecked_into())
}

fn context(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

/// Lays a scene out with this browser's fonts.
pub fn with_frame(width: f64, scene: &dyn Fn(Frame) -> Scene) -> Option<Scene> {
    let ruler = RULER.with(Clone::clone)?;
    let measure = |text: &str, font: Font| {
        ruler.set_font(&format!(
            "{} {}px {FONT_FAMILY}",
            if font.bold { "bold" } else { "normal" },
            font.size
        ));
        ruler.measure_text(text).map_or(0.0, |metrics| metrics.width())
    };
    Some(scene(Frame { width, measure: &measure }))
}

pub fn paint(
    canvas: &HtmlCanvasElement,
    scene: &Scene,
    palette: Palette,
    pixel_ratio: f64,
) -> Option<()> {
    canvas.set_width((scene.width * pixel_ratio).round() as u32);
    canvas.set_height((scene.height * pixel_ratio).round() as u32);
    context(canvas)?.scale(1.0 / SUBPIXELS, 1.0 / SUBPIXELS).ok()?;
    scene.draw(&mut CanvasBackend::with_canvas_object(canvas.clone())?, palette, pixel_ratio).ok()
}

pub fn svg_url(scene: &Scene, palette: Palette) -> String {
    format!(
        "data:image/svg+xml,{}",
        String::from(js_sys::encode_uri_component(&scene.to_svg(palette)))
    )
}

pub fn save_svg(name: &str, scene: &Scene, palette: Palette) -> Option<()> {
    save(&format!("{name}.svg"), scene.to_svg(palette).as_bytes(), "image/svg+xml")
}

pub fn save_png(name: &str, scene: &Scene, palette: Palette) -> Option<()> {
    let canvas = new_canvas()?;
    paint(&canvas, scene, palette, PNG_PIXEL_RATIO)?;
    save_url(&format!("{name}.png"), &canvas.to_data_url().ok()?)
}

/// The scene's pixels, row by row, as red, green, blue and opacity.
pub fn pixels(scene: &Scene, pixel_ratio: f64) -> Option<Vec<u8>> {
    let canvas = new_canvas()?;
    paint(&canvas, scene, Palette::default(), pixel_ratio)?;
    let image = context(&canvas)?
        .get_image_data(0.0, 0.0, canvas.width().into(), canvas.height().into())
        .ok()?;
    Some(image.data().0)
}
