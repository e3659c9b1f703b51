//! A chart as a journal takes it: at the width of one column or of two, with its title and its note.

use riskglass_charts::{Palette, Scene};

use crate::Finding;
use crate::html::frame;

/// At this scale, a chart's smallest text prints at 8 points.
const PIXELS_PER_MM: f64 = 4.2;
const DOTS_PER_MM: f64 = 300.0 / 25.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FigureWidth {
    OneColumn,
    TwoColumns,
}

impl FigureWidth {
    pub fn millimetres(self) -> f64 {
        match self {
            Self::OneColumn => 85.0,
            Self::TwoColumns => 175.0,
        }
    }
}

pub struct Figure {
    pub scene: Scene,
}

impl Figure {
    /// What the scene is enlarged by, to print at 300 dpi.
    pub const PIXEL_RATIO: f64 = DOTS_PER_MM / PIXELS_PER_MM;

    /// With no `width`, the one that suits the finding. `None` if it has no chart.
    pub fn of(finding: &Finding, width: Option<FigureWidth>) -> Option<Self> {
        let frame = frame(
            width.unwrap_or(finding.width).millimetres() * PIXELS_PER_MM - 2.0 * Scene::SIDE_MARGIN,
        );
        Some(Self {
            scene: finding.chart.as_ref()?.scene(frame).framed(frame, finding.title, &finding.note),
        })
    }

    pub fn svg(&self) -> String {
        self.scene
            .to_svg_sized(Palette::default(), |pixels| format!("{:.1}mm", pixels / PIXELS_PER_MM))
    }

    /// The width and height of its PNG.
    pub fn dots(&self) -> [u32; 2] {
        [self.scene.width, self.scene.height]
            .map(|pixels| (pixels * Self::PIXEL_RATIO).round() as u32)
    }

    /// A file that states its resolution. The host paints the scene as `rgba`, at the size of [`Self::dots`].
    pub fn png(&self, rgba: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
        let (mut file, [width, height]) = (Vec::new(), self.dots());
        let mut encoder = png::Encoder::new(&mut file, width, height);
        let per_metre = (1000.0 * DOTS_PER_MM).round() as u32;
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_pixel_dims(Some(png::PixelDimensions {
            xppu: per_metre,
            yppu: per_metre,
            unit: png::Unit::Meter,
        }));
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgba)?;
        writer.finish()?;
        Ok(file)
    }
}
