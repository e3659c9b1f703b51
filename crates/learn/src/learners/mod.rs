//! Every learner, with a folder or a file for each family, and the list that names them.
//!
//! To add one, implement [`Learn`] for its settings, give it an entry in `learners!` below, and call
//! `conformance::check` on it in this crate's tests. It must yield one of `core`'s predictors, and is
//! then compared, tuned, stacked, explained and exported. Check too whether it belongs in any of the
//! short lists at the end of this file.

pub mod bayes;
pub mod ebm;
pub(crate) mod interface;
pub mod logistic;
pub mod neighbours;
pub mod network;
pub mod splines;
pub mod svm;
pub mod tree;

use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::error::{Failure, OutOfRange};
use interface::{Learn, Learnt};
use neighbours::Neighbours;

/// What is known of a learner, whatever its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LearnerInfo {
    /// As a recipe writes it.
    pub id: &'static str,
    pub name: &'static str,
    /// Higher is harder to read, check and carry elsewhere.
    pub complexity: u8,
    /// The work of one fit with its default settings, roughly in EBMs of one bag.
    pub effort: f64,
    /// The values that are usually worth trying, as TOML.
    pub usual_grid: &'static str,
}

macro_rules! learners {
    ($($variant:ident($settings:ty) { id: $id:literal, $($fact:ident: $value:literal),* })*) => {
        /// Written as `learner = "lasso"` beside its settings.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "learner")]
        pub enum Learner { $(#[serde(rename = $id)] $variant($settings)),* }

        impl Learner {
            /// With their default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$variant(Default::default())),*]
            }

            pub fn info(&self) -> LearnerInfo {
                match self {
                    $(Self::$variant(_) => LearnerInfo { id: $id, $($fact: $value),* }),*
                }
            }
        }

        impl Learn for Learner {
            fn check(&self) -> Result<(), OutOfRange> {
                match self { $(Self::$variant(settings) => Learn::check(settings)),* }
            }

            fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
                match self { $(Self::$variant(settings) => Learn::fit(settings, data, seed)),* }
            }
        }
    };
}

learners! {
    Logistic(logistic::Plain) {
        id: "logistic", name: "Logistic regression", complexity: 1, effort: 0.1,
        usual_grid: ""
    }
    Ridge(logistic::Ridge) {
        id: "ridge", name: "Ridge", complexity: 1, effort: 0.05,
        usual_grid: "c = [0.001, 0.01, 0.1, 1]"
    }
    Lasso(logistic::Lasso) {
        id: "lasso", name: "Lasso", complexity: 1, effort: 0.05,
        usual_grid: "c = [0.01, 0.03, 0.1, 0.3, 1]"
    }
    BoostedLogistic(logistic::Boosted) {
        id: "boosted-logistic", name: "Boosted logistic", complexity: 1, effort: 0.2,
        usual_grid: "rounds = [50, 150, 500]"
    }
    SplineLogistic(splines::Logistic) {
        id: "spline-logistic", name: "Spline logistic", complexity: 2, effort: 0.5,
        usual_grid: "knots = [3, 4, 5]"
    }
    Cox(splines::Cox) {
        id: "cox", name: "Cox regression", complexity: 2, effort: 1.0,
        usual_grid: ""
    }
    GaussianBayes(bayes::Gaussian) {
        id: "gaussian-bayes", name: "Naive Bayes", complexity: 2, effort: 0.02,
        usual_grid: "smoothing = [0.001, 0.1, 1]"
    }
    KernelBayes(bayes::Kernel) {
        id: "kernel-bayes", name: "Kernel naive Bayes", complexity: 2, effort: 0.05,
        usual_grid: "bandwidth = [0.5, 1, 2]"
    }
    Cart(tree::Cart) {
        id: "cart", name: "CART", complexity: 2, effort: 0.02,
        usual_grid: "max_depth = [2, 3, 5, 8]\nmin_leaf = [7, 20]"
    }
    Ebm(ebm::Settings) {
        id: "ebm", name: "EBM", complexity: 3, effort: 1.0,
        usual_grid: "pairs = [0, 8]\nlearning_rate = [0.02, 0.08]"
    }
    AdaBoost(tree::AdaBoost) {
        id: "adaboost", name: "AdaBoost", complexity: 4, effort: 0.1,
        usual_grid: "trees = [50, 200]\nrate = [0.3, 1]"
    }
    GradientBoosting(tree::GradientBoosting) {
        id: "gradient-boosting", name: "Gradient boosting", complexity: 4, effort: 0.1,
        usual_grid: "trees = [50, 150]\nmax_depth = [1, 2, 3]"
    }
    DepthWise(tree::DepthWise) {
        id: "depth-wise-boosting", name: "XGBoost-style boosting", complexity: 5, effort: 0.3,
        usual_grid: "max_depth = [2, 4, 6]\nrate = [0.05, 0.15]"
    }
    LeafWise(tree::LeafWise) {
        id: "leaf-wise-boosting", name: "LightGBM-style boosting", complexity: 5, effort: 0.4,
        usual_grid: "leaves = [4, 8, 31]\nrate = [0.03, 0.1]"
    }
    Bagging(tree::Bagging) {
        id: "bagged-cart", name: "Bagged CART", complexity: 5, effort: 0.4,
        usual_grid: "min_leaf = [1, 5, 20]"
    }
    RandomForest(tree::RandomForest) {
        id: "random-forest", name: "Random forest", complexity: 5, effort: 0.7,
        usual_grid: "max_depth = [4, 8, 16]"
    }
    BoostedForest(tree::BoostedForest) {
        id: "boosted-forest", name: "Boosted forest", complexity: 6, effort: 0.7,
        usual_grid: "max_depth = [2, 4]"
    }
    LinearSvm(svm::LinearSvm) {
        id: "linear-svm", name: "Linear SVM", complexity: 2, effort: 0.5,
        usual_grid: "c = [0.001, 0.01, 0.1, 1]"
    }
    Mlp(network::Mlp) {
        id: "mlp", name: "MLP", complexity: 7, effort: 0.3,
        usual_grid: "units = [[5], [15]]\ndecay = [1, 10, 30]"
    }
    Cnn(network::Cnn) {
        id: "cnn", name: "CNN", complexity: 7, effort: 2.0,
        usual_grid: "decay = [1, 10, 30]"
    }
    Neighbours(Neighbours) {
        id: "knn", name: "kNN", complexity: 8, effort: 0.2,
        usual_grid: "k = [5, 15, 45]\nweighting = ['uniform', 'distance']"
    }
    PolynomialSvm(svm::PolynomialSvm) {
        id: "polynomial-svm", name: "Polynomial SVM", complexity: 8, effort: 1.0,
        usual_grid: "c = [0.1, 1, 10]\ndegree = [2, 3]"
    }
    RadialSvm(svm::RadialSvm) {
        id: "radial-svm", name: "Radial SVM", complexity: 8, effort: 1.0,
        usual_grid: "c = [0.1, 1, 10]"
    }
}

impl Learner {
    /// Whether it is a logistic regression, whose risks are then given their sampling error.
    pub fn is_regression(&self) -> bool {
        matches!(
            self,
            Self::Logistic(_) | Self::Ridge(_) | Self::Lasso(_) | Self::BoostedLogistic(_)
        )
    }

    /// Whether it is too stiff to single out one value of a number. It then learns from the expected
    /// value of each blank, where other learners get a random draw.
    pub fn is_stiff(&self) -> bool {
        self.is_regression() || self.has_splines() || matches!(self, Self::LinearSvm(_))
    }

    /// These choose their own penalty by held-out likelihood, so their risks need no calibration.
    pub fn has_splines(&self) -> bool {
        matches!(self, Self::SplineLogistic(_) | Self::Cox(_))
    }

    /// Refuses at once the data that fitting would refuse, so that no search is run in vain.
    pub fn check_size(&self, data: &Data) -> Result<(), Failure> {
        match self {
            Self::PolynomialSvm(_) | Self::RadialSvm(_) => svm::check_kernel_rows(data),
            _ => Ok(()),
        }
    }

    /// Whether its predictor holds training rows.
    pub fn keeps_patients(&self) -> bool {
        matches!(self, Self::Neighbours(_) | Self::PolynomialSvm(_) | Self::RadialSvm(_))
    }
}
