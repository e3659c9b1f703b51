use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib;
use riskglass_core::math::random::{RngExt, seeded};
use riskglass_core::predictor::SCORE_STEP;
use riskglass_core::predictor::ebm::Ebm;
use riskglass_core::{BLANK, Calculator, Combine, Model, ModelError, Predictor, Scale};

use crate::models::{self, Shape};

const HEADER: usize = 6;

fn model() -> Model {
    models::random(
        Shape { inputs: 3, members: 2, combine: Combine::Max, order: 2, disagreement: 0.2 },
        &mut seeded(0, 0),
    )
}

fn error(bytes: &[u8]) -> ModelError {
    Calculator::from_bytes(bytes).err().expect("the file was accepted")
}

#[test]
fn exact_and_rounded_scores_come_back_unchanged() {
    let mut model = model();
    let Predictor::Ebm(ebm) = &mut model.members[0] else { panic!("not an EBM") };
    ebm.terms[0].scores =
        [3.0, -700.0, 0.0, 32_767.0, -32_768.0, 1.0].map(|steps| steps * SCORE_STEP).into();
    ebm.terms[1].scores = [1000.0; 6].into();
    assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()), Ok(model));
}

#[test]
fn terms_that_every_member_has_are_stored_once() {
    let rng = &mut seeded(0, 0);
    let shared = [[0, 1], [1, 2]].map(|inputs| models::term(&inputs, 0.5, rng));
    let size = |members: usize| {
        let member = |number: usize| Ebm {
            intercept: number as f64 / 100.0,
            terms: [&[models::term(&[0], 0.5, &mut seeded(1, number))], &shared[..]].concat(),
        };
        let model =
            models::model(3, (0..members).map(member).collect(), Combine::Max, &mut seeded(0, 0));
        let bytes = model.to_bytes().unwrap();
        assert_eq!(Model::from_bytes(&bytes).as_ref(), Ok(&model));
        decompress_to_vec_zlib(&bytes[HEADER..]).unwrap().len()
    };
    // Nine bytes for each score, were they stored again.
    assert!(size(3) - size(2) < 9 * shared[0].scores.len());
}

#[test]
fn a_newer_format_is_named() {
    let mut bytes = model().to_bytes().unwrap();
    bytes[4] = 200;
    assert!(error(&bytes).to_string().contains("format 200"));
}

#[test]
fn other_files_are_not_models() {
    for bytes in [&b""[..], b"age,sex\n1,2\n", b"<!doctype html>"] {
        assert_eq!(error(bytes), ModelError::NotAModel);
    }
}

#[test]
fn a_cut_or_a_changed_byte_never_gives_another_model() {
    let (model, bytes) = (model(), model().to_bytes().unwrap());
    for at in HEADER..bytes.len() {
        assert!(matches!(error(&bytes[..at]), ModelError::Damaged(_)));
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert!(Model::from_bytes(&changed).ok().is_none_or(|read| read == model));
    }
}

#[test]
fn whatever_passes_the_checks_can_be_used() {
    [model(), crate::families::small(), crate::stacks::small()]
        .iter()
        .for_each(use_with_each_byte_changed);
}

fn use_with_each_byte_changed(model: &Model) {
    let bytes = model.to_bytes().unwrap();
    let (unpacked, rng) = (decompress_to_vec_zlib(&bytes[HEADER..]).unwrap(), &mut seeded(0, 0));
    let mut refused_as_invalid = 0;
    for at in 0..unpacked.len() {
        let mut changed = unpacked.clone();
        changed[at] = rng.random();
        match Calculator::from_bytes(
            &[&bytes[..HEADER], &compress_to_vec_zlib(&changed, 0)].concat(),
        ) {
            Ok(calculator) => {
                let row = [0.7, BLANK, -2.0];
                assert!((0.0..=1.0).contains(&calculator.assess(&row).range.high));
                assert!(
                    calculator
                        .explainer(Scale::Probability)
                        .explain(&row, None)
                        .values
                        .iter()
                        .all(|value| value.is_finite())
                );
            }
            Err(error) => {
                refused_as_invalid += usize::from(matches!(error, ModelError::Invalid(_)))
            }
        }
    }
    assert!(refused_as_invalid > 100);
}
