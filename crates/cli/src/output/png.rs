//! Paints a figure. The font is built in, so a machine with none gives the same picture.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree, fontdb};
use riskglass_report::Figure;

static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(fonts));

fn fonts() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_data(dejavu::sans_condensed::regular().into());
    fonts.load_font_data(dejavu::sans_condensed::bold().into());
    let family =
        fonts.faces().find_map(|face| Some(face.families.first()?.0.clone())).unwrap_or_default();
    fonts.set_sans_serif_family(family);
    fonts
}

pub fn paint(figure: &Figure) -> Result<Vec<u8>> {
    let tree = Tree::from_str(
        &figure.svg(),
        &Options::default(),
        &Resolvers { font: &*FONTS, ..Resolvers::default() },
    )?;
    let [width, height] = figure.dots();
    let mut pixels = Pixmap::new(width, height).context("the figure is too large to paint")?;
    let scale = width as f32 / tree.size().width();
    pixels.fill(Color::WHITE);
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Ok(figure.png(pixels.data())?)
}
