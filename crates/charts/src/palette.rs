//! Colours by role. Text colours reach 4.5:1 on the surface, and marks 3:1.

use plotters::style::RGBColor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    Text,
    Muted,
    /// For marks, not text.
    Faint,
    Grid,
    Surface,
    Accent,
    Raises,
    Lowers,
    /// These two only tell groups apart.
    Amber,
    Violet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Palette {
    pub dark: bool,
    /// Blue raises and red lowers, where red usually raises.
    pub swapped: bool,
}

impl Palette {
    pub(crate) fn colour(self, ink: Ink) -> RGBColor {
        let light_and_dark: [u32; 2] = match ink {
            Ink::Text => [0x16232b, 0xe6edf0],
            Ink::Muted => [0x566671, 0x9fb0ba],
            Ink::Faint => [0x84949e, 0x687a85],
            Ink::Grid => [0xe3e9ec, 0x2c3a43],
            Ink::Surface => [0xffffff, 0x172127],
            Ink::Accent => [0x0b6e75, 0x5cc6cc],
            Ink::Amber => [0xb26a00, 0xe8b14f],
            Ink::Violet => [0x9446c2, 0xc9a0f0],
            Ink::Raises | Ink::Lowers if (ink == Ink::Raises) != self.swapped => {
                [0xc2364b, 0xf2808f]
            }
            Ink::Raises | Ink::Lowers => [0x2568b8, 0x7db4f5],
        };
        let [_, red, green, blue] = light_and_dark[usize::from(self.dark)].to_be_bytes();
        RGBColor(red, green, blue)
    }
}
