//! scikit-learn's pipelines, as skl2onnx writes them.
//!
//! The graph is not run but traced: each tensor is followed as a formula of the inputs, until the
//! probabilities are one predictor. Whatever cannot be followed exactly is refused.

mod encoders;
mod operators;
mod proto;
mod trees;
mod value;

use std::collections::HashMap;
use std::rc::Rc;

use prost::Message;
use riskglass_core::input::MAX_INPUTS;
use riskglass_core::predictor::feature::Feature;

use crate::source::{Source, Variable};
use crate::{Context, ImportError};
use encoders::Text;
use proto::{Graph, Node};
use value::{Precision, Value};

const ADVICE: &str = "a pipeline may impute, scale, encode, select or project its columns, and end \
    in a logistic model, trees or an MLP";

const UNCHECKED: &str = "the import gives the ONNX file's risks, and skl2onnx's are not always \
    scikit-learn's, as for trees after a scaler; check it against a column of predict_proba";

/// Why a tensor cannot be followed. It matters only if the probabilities depend on it.
#[derive(Clone)]
enum Obstacle {
    /// The operator at hand is unknown, or is used in an unknown way.
    Here,
    At(String),
    Malformed(String),
    /// A step was fitted on more columns than the file gives it.
    LostColumns {
        expected: usize,
        found: usize,
    },
    Regression,
}

type Traced<T = Value> = Result<T, Obstacle>;

pub(crate) fn read(bytes: &[u8], context: &Context) -> Result<Source, ImportError> {
    let model = proto::Model::decode(bytes).map_err(|error| match error.to_string() {
        problem if problem.contains("underflow") => ImportError::Truncated,
        problem => ImportError::Malformed(problem),
    })?;
    let graph = model.graph.ok_or(ImportError::Truncated)?;
    let classes = classes(&graph);
    if classes.len() > 2 {
        return Err(ImportError::Multiclass(classes.len()));
    }
    let mut tensors: HashMap<&str, Traced> =
        graph.initializers.iter().map(|tensor| (&*tensor.name, Value::constant(tensor))).collect();
    let mut variables = read_inputs(&graph, &mut tensors, context)?;
    for node in &graph.nodes {
        let result = trace(node, &tensors, &mut variables);
        // A classifier gives its label first, and then its scores.
        let Some((last, others)) = node.outputs.split_last() else { continue };
        let label = result.clone().and(Err(Obstacle::At(node.operator.clone())));
        tensors.extend(others.iter().map(|name| (&**name, label.clone())));
        tensors.insert(last, result);
    }

    // A label comes before the probabilities, and a list of the classes may come after them.
    let mut outputs = graph.outputs.iter().filter(|port| port.name != "class_labels");
    let output = outputs.next_back().and_then(|port| tensors.remove(&*port.name));
    let output = output.ok_or_else(|| ImportError::malformed("it has no output"))??;
    let scorer = output.risk_of_event().ok_or_else(|| {
        if classes.is_empty() {
            Obstacle::Regression.into()
        } else {
            ImportError::NotAClassifier("classifier that gives no probabilities".into())
        }
    })?;
    let scorer = Rc::unwrap_or_clone(scorer);
    let mut source = Source::new(variables, scorer.predictor);
    (source.columns, source.event) = (scorer.columns, classes.get(1).cloned());
    trees::check_category_splits(&source, context)?;
    if scorer.may_have_lost_routes {
        source.cautions.extend(trees::lost_routes(&source, context));
    }
    if !context.is_checked {
        source.warnings.push(UNCHECKED.into());
    }
    Ok(source)
}

/// The class labels, wherever the graph keeps them.
fn classes(graph: &Graph) -> Vec<String> {
    let in_nodes = graph.nodes.iter().map(|node| node.labels("classlabels"));
    let in_tensors =
        graph.initializers.iter().filter(|tensor| tensor.name == "classes").map(|tensor| {
            tensor
                .numbers()
                .iter()
                .map(f64::to_string)
                .chain(tensor.strings.iter().cloned())
                .collect()
        });
    in_nodes.chain(in_tensors).find(|labels: &Vec<String>| !labels.is_empty()).unwrap_or_default()
}

fn read_inputs<'a>(
    graph: &'a Graph,
    tensors: &mut HashMap<&'a str, Traced>,
    context: &Context,
) -> Result<Vec<Variable>, ImportError> {
    let ports: Vec<_> =
        graph.inputs.iter().filter(|port| !tensors.contains_key(&*port.name)).collect();
    let mut count = 0;
    for port in &ports {
        let unsupported = || {
            let what = format!("the type or shape of the input “{}”", port.name);
            ImportError::Unsupported(what, "give to_onnx a row of the training table as its sample")
        };
        let layout = port.layout().filter(|&(_, width)| width <= 10 * MAX_INPUTS);
        let (element, width) = layout.ok_or_else(unsupported)?;
        let variables = count..count + width;
        count += width;
        let value = match Precision::of(element) {
            None if element == proto::STRING => Value::Text(variables.map(Text::new).collect()),
            None => return Err(unsupported()),
            Some(precision) => {
                let column = |input| Feature { input, transforms: Vec::new() };
                Value::columns(variables.map(column).collect(), precision)
            }
        };
        tensors.insert(&port.name, Ok(value));
    }
    match ports.len() {
        named if named == count => context
            .variables(&ports.iter().map(|port| port.name.clone()).collect::<Vec<_>>(), count),
        2.. if context.order.is_empty() => Err(ImportError::ColumnOrder {
            needed: count,
            found: "it takes them in several blocks".into(),
        }),
        _ => context.variables(&[], count),
    }
}

fn trace(node: &Node, tensors: &HashMap<&str, Traced>, variables: &mut [Variable]) -> Traced {
    if node.operator.ends_with("Regressor") {
        return Err(Obstacle::Regression);
    }
    let find = |name: &String| match tensors.get(&**name) {
        // An optional input that is left out has no name.
        None if name.is_empty() => Ok(Value::Absent),
        None => Err(Obstacle::Malformed(format!("nothing gives the tensor “{name}”"))),
        Some(traced) => traced.clone(),
    };
    let inputs: Traced<Vec<Value>> = node.inputs.iter().map(find).collect();
    let is_standard = ["", "ai.onnx", "ai.onnx.ml"].contains(&&*node.domain);
    let result = inputs.and_then(|inputs| {
        if is_standard { operators::apply(node, inputs, variables) } else { Err(Obstacle::Here) }
    });
    result.map_err(|obstacle| match obstacle {
        Obstacle::Here => Obstacle::At(node.operator.clone()),
        other => other,
    })
}

impl From<Obstacle> for ImportError {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::LostColumns { expected, found } => Self::LostColumns { expected, found },
            Obstacle::Here => Self::Unsupported("one of its tensors".into(), ADVICE),
            Obstacle::At(operator) => Self::Unsupported(
                format!("the ONNX operator {operator}, as it is used here,"),
                ADVICE,
            ),
            Obstacle::Malformed(problem) => Self::Malformed(problem),
            Obstacle::Regression => Self::NotAClassifier("regression model".into()),
        }
    }
}
