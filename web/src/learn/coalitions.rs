use leptos::prelude::*;
use riskglass_charts::Table;
use riskglass_core::text::precise;
use riskglass_worker::lessons::{Coalitions, Game};

use super::Lesson;
use crate::session::{Session, session};
use crate::ui::controls::{button, switch};
use crate::ui::figure::table;
use crate::ui::{dynamic, group, live, paragraph};
use crate::words::points;

pub const LESSON: Lesson = Lesson {
    name: "Coalitions",
    title: "Build a Shapley value",
    idea: "An input’s effect depends on what else is known. So add it to every coalition of the others, see how far the risk moves each time, and take a weighted average.",
    suits: |model| model.inputs.len() > 1,
    experiment,
    moral: "The weights are the share of orderings in which the input arrives just after that coalition. Only three inputs take part here. On the calculator they all do, and each one doubles the coalitions, so its values differ from these.",
};

const PLAYERS: usize = 3;

/// One coalition of the other players, and what the chosen one adds to it.
struct Step {
    coalition: usize,
    without: f64,
    with: f64,
    /// The weight is one over this.
    divisor: usize,
}

fn steps(game: &Game, player: usize) -> Vec<Step> {
    let (count, factorial) = (game.players.len(), |n: usize| (1..=n).product::<usize>());
    let step = |coalition: usize| {
        let size = coalition.count_ones() as usize;
        let divisor = factorial(count) / (factorial(size) * factorial(count - size - 1));
        Step {
            coalition,
            without: game.values[coalition],
            with: game.values[coalition | 1 << player],
            divisor,
        }
    };
    (0..game.values.len()).filter(|coalition| coalition >> player & 1 == 0).map(step).collect()
}

fn experiment() -> AnyView {
    let session = session();
    let game = session.engine.watch(|| Some(Coalitions { players: PLAYERS }));
    dynamic(move || game.with(|_, game| untrack(|| board(session, game.clone()))))
}

fn board(Session { patient, .. }: Session, game: Game) -> AnyView {
    let names: Vec<&str> =
        game.players.iter().map(|&input| &*patient.inputs[input].label).collect();
    let values: Vec<String> = (game.players.iter().zip(&names))
        .map(|(&input, name)| format!("{name} {}", patient.show_value(input, game.patient[input])))
        .collect();
    let setting = format!(
        "A patient with {}. An input outside the coalition takes the background’s values, and any others stay as they are.",
        values.join("; ")
    );
    let (player, shown, total) = (RwSignal::new(0), RwSignal::new(1), game.values.len() / 2);
    let chooser = switch("Input", &names, player);
    let (game, names) = (StoredValue::new(game), StoredValue::new(names));
    Effect::new(move || player.with(|_| shown.set(1)));

    let revealed = move || steps(&game.read_value(), player.get()).into_iter().take(shown.get());
    let rows = move || {
        let row = |Step { coalition, without, with, divisor }| {
            let members: Vec<&str> = names
                .read_value()
                .iter()
                .enumerate()
                .filter(|(bit, _)| coalition >> bit & 1 == 1)
                .map(|(_, name)| *name)
                .collect();
            let known = if members.is_empty() { "Nothing".into() } else { members.join(" and ") };
            vec![
                known,
                precise(without),
                precise(with),
                points(with - without),
                format!("1/{divisor}"),
                points((with - without) / divisor as f64),
            ]
        };
        Some(table(
            "Coalitions",
            Table::new(
                &["Already known", "Risk without", "Risk with", "Change", "Weight", "Counts as"],
                revealed().map(row).collect(),
            ),
        ))
    };
    let sum = move || {
        let so_far =
            points(revealed().map(|step| (step.with - step.without) / step.divisor as f64).sum());
        let (name, exact) =
            (names.read_value()[player.get()], points(game.read_value().shapley[player.get()]));
        if shown.get() < total {
            format!("So far, from {} of {total} coalitions: {so_far} points.", shown.get())
        } else {
            format!(
                "The Shapley value of {name} is {so_far} points among these inputs. The calculator’s faster method gives {exact}."
            )
        }
    };
    let label = Signal::derive(move || {
        if shown.get() < total { "Add the next coalition" } else { "Start again" }.to_owned()
    });
    let advance =
        button("primary", label, move || shown.update(|shown| *shown = *shown % total + 1));
    group(
        "stack",
        vec![
            paragraph("", setting),
            group("options", vec![chooser, advance]),
            dynamic(rows),
            live("finding", sum),
        ],
    )
}
