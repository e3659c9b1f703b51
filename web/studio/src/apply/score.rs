//! Scores the whole table in the pool, and saves it with the results.

use std::sync::Arc;

use futures::future::try_join_all;
use leptos::prelude::*;
use riskglass_core::text::{counted, grouped};
use riskglass_studio_worker::applying::{AnswerRows, Block, ReadRows, WriteScores};
use riskglass_studio_worker::publishing::OpenModel;
use riskglass_study::apply::matching::Matched;
use riskglass_ui::fields::tick;
use riskglass_ui::{group, paragraph};

use crate::parts::{action, afresh, card};
use crate::publish::{file_stem, save};
use crate::state::{OpenedModel, Studio, studio};

pub fn offer(model: Arc<OpenedModel>, table_name: &str) -> AnyView {
    let (studio, wanted) = (studio(), studio().applying.wanted);
    let stem = file_stem(table_name.rsplit_once('.').map_or(table_name, |(stem, _)| stem));
    let download = |class, extension: &'static str| {
        let (model, name) = (model.clone(), format!("{stem}-risks.{extension}"));
        let start = move || studio.work.run("Scoring", score(studio, model.clone(), name.clone()));
        action(
            class,
            format!("Score to {}", extension.to_uppercase()),
            move || studio.applying.is_mapped(),
            start,
        )
    };
    let mut parts = vec![
        tick(
            "The range that blanks leave, and the verdict",
            move || wanted.get().range,
            move |is| wanted.write().range = is,
        ),
        tick(
            "Each input’s contribution",
            move || wanted.get().explanation,
            move |is| wanted.write().explanation = is,
        ),
        group("buttons", vec![download("primary", "xlsx"), download("", "csv")]),
        unsettled(model.clone()),
    ];
    if !model.summary.gives_risk {
        parts.push(paragraph(
            "caution",
            "This model is not calibrated: it gives a score, and not a risk.",
        ));
    }
    card("Score every row", parts)
}

/// Names the inputs that keep the buttons waiting, since they may be far down the list.
fn unsettled(model: Arc<OpenedModel>) -> AnyView {
    let matched = studio().applying.matched;
    afresh(move || {
        let waiting = |all: &Vec<Matched>| {
            let inputs = model.summary.inputs.iter().zip(all);
            inputs
                .filter(|(_, it)| it.obstacle.is_some())
                .map(|(input, _)| input.label.clone())
                .collect::<Vec<_>>()
        };
        let labels = matched.with(waiting).filter(|labels| !labels.is_empty())?;
        Some(paragraph("message refused", format!("First settle {}.", labels.join("; "))))
    })
}

async fn score(studio: Studio, model: Arc<OpenedModel>, name: String) -> Result<(), String> {
    let (session_worker, work) = (studio.session_worker(), studio.work);
    let (mapping, wanted) =
        (studio.applying.mapping.get_untracked(), studio.applying.wanted.get_untracked());
    let as_workbook = name.ends_with("xlsx");
    let blocks =
        session_worker.ask(ReadRows { mapping: mapping.clone(), wanted, as_workbook }).await?;
    let rows: usize = blocks.iter().map(|block| block.rows).sum();
    let scored: usize = blocks.iter().map(|block| block.scorable).sum();
    let with_notes: usize = blocks.iter().map(|block| block.with_notes).sum();
    work.measure(rows);
    let workers = untrack(|| studio.worker_count()).min(blocks.len().max(1));
    let pool = &session_worker.pool(workers - 1, OpenModel, model.file[..].into()).await?;
    // It has the model open already, so it starts while the others are opening it.
    let channel = session_worker.channel().await?;
    pool.add(async { Some(channel) });
    let answer = |block: Block| async move {
        let count = block.rows;
        pool.ask(AnswerRows(wanted, block)).await.inspect(|_| work.advance(count))
    };
    let answers = pool.during(try_join_all(blocks.into_iter().map(answer))).await?;
    let (file, warnings) =
        session_worker.ask(WriteScores { mapping, wanted, answers, as_workbook }).await?;
    save(&name, &file)?;

    let others = if scored < rows {
        ". The others have no result, and the column “notes” says why"
    } else {
        ""
    };
    work.note(format!("scored {} of {}{others}", grouped(scored), counted(rows, "row")));
    if with_notes > 0 {
        work.note(format!(
            "the column “notes” has a caution for {}",
            counted(with_notes, "scored row")
        ));
    }
    for warning in warnings {
        work.note(warning);
    }
    Ok(())
}
