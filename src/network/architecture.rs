//! The settings that decide a network's size and inputs.

use serde::{Deserialize, Serialize};

/// The network's size and inputs: the `[network]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Architecture {
    /// The channels of each convolutional stage.
    pub channels: [usize; 3],
    /// The residual blocks in each stage.
    pub blocks: [usize; 3],
    /// The width of the dense layers.
    pub width: usize,
    /// The dense residual blocks.
    pub dense_blocks: usize,
    /// Whether the network sees where gains and losses lie, as the mean ratio of each 16 Mb window.
    pub position: bool,
    /// Whether it sees the features that show the size of a step.
    pub steps: bool,
    /// Whether ratios are divided by the profile's level (their typical deviation), rather than by a constant.
    pub robust_scale: bool,
    /// Whether it sees the most deviant long pieces one by one, and the inherited events and blood clones that are left
    /// out of its other inputs.
    pub outliers: bool,
    /// Whether it is for off-target reads, and sees the drift of their lab. Training sets it from `samples.capture`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub capture: bool,
}

impl Default for Architecture {
    fn default() -> Self {
        Architecture {
            channels: [16, 32, 48],
            blocks: [0, 1, 0],
            width: 192,
            dense_blocks: 3,
            position: true,
            steps: true,
            robust_scale: true,
            outliers: true,
            capture: false,
        }
    }
}

impl Architecture {
    /// Says what is out of range.
    pub fn check(&self) -> Result<(), String> {
        let widths = self.channels.iter().chain([&self.width]).all(|width| (2..=1024).contains(width));
        let depths = self.blocks.iter().chain([&self.dense_blocks]).all(|&blocks| blocks <= 16);
        if widths && depths {
            Ok(())
        } else {
            Err("a network has 2 to 1,024 channels and width, and up to 16 blocks".to_owned())
        }
    }
}
