//! A trained model and its file.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Architecture, Network};
use crate::archive::{ArrayReader, ArrayWriter, Object, Stored};
use crate::profile::{Preprocessing, Sequencing, Templates};

/// A network, with the correction and thresholds that it was trained with and must be used with.
#[derive(Clone, Debug)]
pub struct Model {
    /// The weights.
    #[doc(hidden)]
    pub network: Network,
    /// The preprocessing of its training examples, which real samples must get too.
    pub preprocessing: Preprocessing,
    /// The templates and mask that its training examples were corrected with.
    #[doc(hidden)]
    pub templates: Templates,
    /// The thresholds of the call and the fit check.
    pub calibration: Calibration,
    /// How it was made.
    pub provenance: Provenance,
}

/// Thresholds, all set on simulated samples that training held out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The log odds of tumour above which a sample is `detected`.
    pub call_log_odds: f64,
    /// The median fraction that it must also pass. Only a model trained without blanks, whose odds
    /// mean nothing, sets this above 0.
    pub call_fraction: f64,
    /// The width of the prior's 95% interval of ploidy.
    pub prior_ploidy_width: f64,
    /// The largest noise at 500 kb that the model was trained for.
    pub max_noise: f32,
    /// The strongest background, likewise.
    pub max_background: f32,
    /// The largest share of lone spikes, likewise.
    pub max_spike_share: f32,
    /// The most pieces per measured bin, likewise.
    pub max_piece_share: f32,
}

/// The record of a training run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The recipe's name.
    pub name: String,
    /// The release that trained it.
    pub trained_by: String,
    /// The recipe as TOML, with every default written out.
    pub recipe: String,
    /// The recipe's seed.
    pub seed: u64,
    /// The tumours and controls behind it.
    pub sources: Vec<String>,
    /// The fingerprints of the controls behind its templates. Validating on those would flatter it.
    pub controls: Vec<String>,
    /// The examples that these weights had seen.
    pub examples: u64,
    /// Their negative log likelihood on the validation set.
    pub validation_loss: f64,
}

impl Model {
    /// The model in the binary.
    pub fn shipped() -> &'static Model {
        static SHIPPED: LazyLock<Model> = LazyLock::new(|| {
            #[repr(C, align(64))]
            struct Aligned<Bytes: ?Sized>(Bytes);
            static WEIGHTS: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/default.weights")));
            crate::archive::read(include_bytes!("../../assets/default.model"), Some(bytemuck::cast_slice(&WEIGHTS.0)))
                .expect("the embedded model is valid")
        });
        &SHIPPED
    }

    /// The model in the binary for the off-target reads of capture libraries. It has the templates of
    /// [`Model::shipped`].
    pub fn shipped_for_capture() -> &'static Model {
        static SHIPPED: LazyLock<Model> = LazyLock::new(|| {
            Model::from_bytes(include_bytes!("../../assets/capture.model")).expect("the embedded model is valid")
        });
        &SHIPPED
    }

    /// The model to use for `sequencing`. The shipped model gives way to the shipped capture model for off-target
    /// reads; a user's model is always used.
    pub(crate) fn serving(&self, sequencing: Sequencing) -> &Model {
        if sequencing.is_off_target() && self.hands_over() { Model::shipped_for_capture() } else { self }
    }

    /// Whether it gives way to the capture model.
    pub(crate) fn hands_over(&self) -> bool {
        std::ptr::eq(self, Model::shipped())
    }

    /// A short hexadecimal digest of the weights, which tells models of one name apart.
    pub fn fingerprint(&self) -> String {
        crate::archive::digest([&self.network.parameters[..]])
    }
}

/// The JSON part of a model file.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    architecture: Architecture,
    preprocessing: Preprocessing,
    templates: Templates,
    calibration: Calibration,
    provenance: Provenance,
}

impl Stored for Model {
    const KIND: &'static str = "model";
    type Contents = Contents;

    fn migrate_from_version_1(contents: &mut Object) {
        contents.insert("preprocessing".to_owned(), serde_json::json!(Preprocessing::GcAndRepeats));
        if let Some(architecture) = contents.get_mut("architecture").and_then(|value| value.as_object_mut()) {
            architecture.insert("outliers".to_owned(), false.into());
        }
    }

    fn pack(&self, arrays: &mut ArrayWriter) -> Contents {
        arrays.compact("parameters", &self.network.parameters);
        self.templates.pack(arrays);
        Contents {
            architecture: self.network.architecture.clone(),
            preprocessing: self.preprocessing,
            templates: self.templates.clone(),
            calibration: self.calibration.clone(),
            provenance: self.provenance.clone(),
        }
    }

    fn unpack(
        Contents { architecture, preprocessing, templates, calibration, provenance }: Contents,
        arrays: &ArrayReader,
    ) -> Result<Model, String> {
        architecture.check()?;
        let mut network = Network::layout(architecture);
        network.parameters = match arrays.weights {
            Some(weights) => weights.into(),
            None => arrays.get("parameters", network.parameter_count())?.into(),
        };
        if arrays.weights.is_none() && !crate::numeric::sum_by(&network.parameters, f32::abs).is_finite() {
            return Err("its weights are not finite".to_owned());
        }
        Ok(Model { network, preprocessing, templates: templates.unpack(arrays)?, calibration, provenance })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_in_the_binary_are_those_of_the_models_file() {
        let stored = Model::from_bytes(include_bytes!("../../assets/default.model")).unwrap();
        assert!(stored.network.parameters == Model::shipped().network.parameters);
    }

    #[test]
    fn the_shipped_models_correct_alike() {
        let [genome, capture] = [Model::shipped(), Model::shipped_for_capture()].map(|model| {
            (model.preprocessing, crate::archive::digest(model.templates.0.iter().map(|template| &template.values[..])))
        });
        assert_eq!(genome, capture);
    }
}
