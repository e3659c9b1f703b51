//! Colours by role. Text colours reach 4.5:1 on the surface, and marks 3:1.

use plotters::style::RGBColor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    Text,
    Muted,
    Grid,
    Surface,
    Accent,
    Raises,
    Lowers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Palette {
    pub dark: bool,
}

impl Palette {
    pub(crate) fn colour(self, ink: Ink) -> RGBColor {
        let light_and_dark: [u32; 2] = match ink {
            Ink::Text => [0x16232b, 0xe6edf0],
            Ink::Muted => [0x566671, 0x9fb0ba],
            Ink::Grid => [0xe3e9ec, 0x2c3a43],
            Ink::Surface => [0xffffff, 0x172127],
            Ink::Accent => [0x0b6e75, 0x5cc6cc],
            Ink::Raises => [0xc2364b, 0xf2808f],
            Ink::Lowers => [0x2568b8, 0x7db4f5],
        };
        let [_, red, green, blue] = light_and_dark[usize::from(self.dark)].to_be_bytes();
        RGBColor(red, green, blue)
    }
}
