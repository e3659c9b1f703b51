//! The flags that say what the outcome's levels mean, and when the event must come.

use riskglass_study::recipe::Outcome;
use riskglass_table::Coding;

/// What the outcome's levels mean.
#[derive(clap::Args, Default)]
pub struct LevelArgs {
    /// A level that is the event; may be repeated. Needed unless that is evident, as with 0 and 1
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    positive: Vec<String>,
    /// A level that is no event; may be repeated. Needed where more than one level is left
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    negative: Vec<String>,
    /// A level after which the event cannot come, such as death from another cause; may be repeated
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    competing: Vec<String>,
}

impl LevelArgs {
    /// Each list that is given replaces that of `stated`.
    pub fn over(&self, stated: Coding) -> Coding {
        let or = |given: &Vec<String>, own| if given.is_empty() { own } else { given.clone() };
        Coding {
            positive: or(&self.positive, stated.positive),
            negative: or(&self.negative, stated.negative),
            competing: or(&self.competing, stated.competing),
        }
    }
}

/// What is said of the outcome, besides its column.
#[derive(clap::Args, Default)]
pub struct EventArgs {
    #[command(flatten)]
    levels: LevelArgs,
    /// The follow-up time. Of several columns, the first that is not blank in a row
    #[arg(long, value_delimiter = ',', value_name = "COL")]
    time: Vec<String>,
    /// The time by which the event must come, in the same unit
    #[arg(long, value_name = "T")]
    horizon: Option<f64>,
    /// That unit, such as days
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<String>,
}

impl EventArgs {
    pub fn apply(&self, stated: &mut Outcome) {
        stated.set_coding(self.levels.over(stated.coding()));
        if !self.time.is_empty() {
            stated.time.clone_from(&self.time);
        }
        stated.horizon = self.horizon.or(stated.horizon);
        if let Some(unit) = &self.time_unit {
            stated.time_unit.clone_from(unit);
        }
    }
}
