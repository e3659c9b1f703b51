//! Every learner, by the name that recipes give it.

use serde::{Deserialize, Serialize};

use crate::neighbours::Neighbours;
use crate::{Data, Failure, Learn, Learnt, OutOfRange, bayes, ebm, logistic, network, svm, trees};

/// What is known of a learner, whatever its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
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
    ($($variant:ident($settings:ty) $id:literal, $name:literal, $complexity:literal, $effort:literal, $grid:literal;)*) => {
        /// Written as `learner = "lasso"` beside its settings.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "learner")]
        pub enum Learner { $(#[serde(rename = $id)] $variant($settings)),* }

        impl Learner {
            /// With their default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$variant(Default::default())),*]
            }

            pub fn profile(&self) -> Profile {
                match self {
                    $(Self::$variant(_) => Profile { id: $id, name: $name, complexity: $complexity, effort: $effort, usual_grid: $grid }),*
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
    Logistic(logistic::Plain) "logistic", "Logistic regression", 1, 0.1, "";
    Ridge(logistic::Ridge) "ridge", "Ridge", 1, 0.05, "c = [0.001, 0.01, 0.1, 1]";
    Lasso(logistic::Lasso) "lasso", "Lasso", 1, 0.05, "c = [0.01, 0.03, 0.1, 0.3, 1]";
    BoostedLogistic(logistic::Boosted) "boosted-logistic", "Boosted logistic", 1, 0.2, "rounds = [50, 150, 500]";
    GaussianBayes(bayes::Gaussian) "gaussian-bayes", "Naive Bayes", 2, 0.02, "smoothing = [0.001, 0.1, 1]";
    KernelBayes(bayes::Kernel) "kernel-bayes", "Kernel naive Bayes", 2, 0.05, "bandwidth = [0.5, 1, 2]";
    Cart(trees::Cart) "cart", "CART", 2, 0.02, "max_depth = [2, 3, 5, 8]\nmin_leaf = [7, 20]";
    Ebm(ebm::Settings) "ebm", "EBM", 3, 1.0, "pairs = [0, 8]\nlearning_rate = [0.02, 0.08]";
    AdaBoost(trees::AdaBoost) "adaboost", "AdaBoost", 4, 0.1, "trees = [50, 200]\nrate = [0.3, 1]";
    GradientBoosting(trees::GradientBoosting) "gradient-boosting", "Gradient boosting", 4, 0.1, "trees = [50, 150]\nmax_depth = [1, 2, 3]";
    DepthWise(trees::DepthWise) "depth-wise-boosting", "XGBoost-style boosting", 5, 0.3, "max_depth = [2, 4, 6]\nrate = [0.05, 0.15]";
    LeafWise(trees::LeafWise) "leaf-wise-boosting", "LightGBM-style boosting", 5, 0.4, "leaves = [4, 8, 31]\nrate = [0.03, 0.1]";
    Bagging(trees::Bagging) "bagged-cart", "Bagged CART", 5, 0.4, "min_leaf = [1, 5, 20]";
    RandomForest(trees::RandomForest) "random-forest", "Random forest", 5, 0.7, "max_depth = [4, 8, 16]";
    BoostedForest(trees::BoostedForest) "boosted-forest", "Boosted forest", 6, 0.7, "max_depth = [2, 4]";
    LinearSvm(svm::LinearSvm) "linear-svm", "Linear SVM", 2, 0.5, "c = [0.001, 0.01, 0.1, 1]";
    Mlp(network::Mlp) "mlp", "MLP", 7, 0.3, "units = [[5], [15]]\ndecay = [1, 10, 30]";
    Cnn(network::Cnn) "cnn", "CNN", 7, 2.0, "decay = [1, 10, 30]";
    Neighbours(Neighbours) "knn", "kNN", 8, 0.2, "k = [5, 15, 45]\nweighting = ['uniform', 'distance']";
    PolynomialSvm(svm::PolynomialSvm) "polynomial-svm", "Polynomial SVM", 8, 1.0, "c = [0.1, 1, 10]\ndegree = [2, 3]";
    RadialSvm(svm::RadialSvm) "radial-svm", "Radial SVM", 8, 1.0, "c = [0.1, 1, 10]";
}

impl Learner {
    pub fn is_regression(&self) -> bool {
        matches!(
            self,
            Self::Logistic(_) | Self::Ridge(_) | Self::Lasso(_) | Self::BoostedLogistic(_)
        )
    }

    /// Whether its log-odds is a straight line in every number.
    pub fn is_linear(&self) -> bool {
        self.is_regression() || matches!(self, Self::LinearSvm(_))
    }

    /// Whether its predictor holds training rows.
    pub fn keeps_patients(&self) -> bool {
        matches!(self, Self::Neighbours(_) | Self::PolynomialSvm(_) | Self::RadialSvm(_))
    }
}
