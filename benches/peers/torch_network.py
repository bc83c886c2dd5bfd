"""ctfrac's network in PyTorch, with the splines of nflows, the library under sbi's flows."""

import json
import math
from pathlib import Path

import torch
from nflows.transforms.splines import rational_quadratic_spline
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

KNOTS = 12
FRACTION_UNIT, PLOIDY_UNIT = 0.4, 0.12
PLOIDY_CENTRE = math.log(2.4)

# A row per example under each name: the features, and the true fraction and ploidy.
Batch = dict[str, Tensor]


class Stage(nn.Module):
    """A strided convolution, as a product over rows of one stride each, then residual blocks."""

    def __init__(self, inputs: int, width: int, blocks: int, sliding: bool) -> None:
        super().__init__()
        self.sliding = sliding
        self.entry = nn.Linear(inputs, width)
        self.inner = nn.ModuleList(
            nn.Conv1d(width, width, 3) if sliding else nn.Linear(width, width) for _ in range(2 * blocks)
        )

    def forward(self, values: Tensor) -> Tensor:
        values = self.entry(values.reshape(len(values), -1, self.entry.in_features)).relu()
        values = values.transpose(1, 2) if self.sliding else values
        edges = (1, 1) if self.sliding else (0, 0)
        for first, second in zip(self.inner[::2], self.inner[1::2], strict=True):
            values = values + functional.pad(second(functional.pad(first(values).relu(), edges)), edges)
        return values.transpose(1, 2) if self.sliding else values


class Network(nn.Module):
    """The encoder and the heads, with the blocks and weights of a model file and the given shapes of its layers."""

    def __init__(self, model: Path, shapes: list[tuple[int, int]]) -> None:
        super().__init__()
        with safe_open(model, "pt") as file:
            architecture = json.loads(file.metadata()["ctfrac"])["contents"]["architecture"]
            weights = file.get_tensor("parameters").float()
        depths, at = [*architecture["blocks"], architecture["dense_blocks"]], 0
        self.stages = nn.ModuleList()
        for index, blocks in enumerate(depths):
            self.stages.append(Stage(*shapes[at], blocks, sliding=index < len(depths) - 1))
            at += 1 + 2 * blocks
        self.position, self.summary, self.fraction, *ploidy = (nn.Linear(*shape) for shape in shapes[at:])
        self.ploidy = nn.Sequential(*(part for layer in ploidy for part in (nn.ReLU(), layer)))[1:]
        views = self.as_stored([parameter.data for parameter in self.parameters()])
        for view, values in zip(views, weights.split([view.numel() for view in views]), strict=True):
            view.copy_(values.view(view.shape))

    @staticmethod
    def as_stored(tensors: list[Tensor]) -> list[Tensor]:
        """Views in ctfrac's order: taps, then inputs, then outputs."""
        return [tensor.permute(*reversed(range(tensor.dim()))) for tensor in tensors]

    def forward(self, batch: Batch) -> Tensor:
        """Each example's summary."""
        values = batch["bins"]
        for stage in self.stages[:-1]:
            values = stage(values)
        joined = torch.cat([values.mean(1), self.position(batch["windows"]).relu(), batch["summaries"]], 1)
        return self.summary(self.stages[-1](joined)[:, 0]).relu()

    def fraction_head(self, summary: Tensor, batch: Batch) -> tuple[Tensor, "Spline"]:
        """The log odds of any tumour, and the distribution of the fraction's logit."""
        raw = self.fraction(summary)
        return raw[:, -1], Spline(raw[:, :-1], batch["log_level"] + 1.6, FRACTION_UNIT)

    def ploidy_head(self, summary: Tensor, batch: Batch, fraction: Tensor) -> "Spline":
        """The distribution of the ploidy's logarithm at `fraction`."""
        fraction = fraction.clamp(min=1e-3)
        given = torch.stack([4 * fraction - 1, 3 * (fraction.log() - batch["log_level"] - 1.4).clamp(-2, 2)], 1)
        return Spline(self.ploidy(torch.cat([summary, given], 1)), PLOIDY_CENTRE, PLOIDY_UNIT)

    def loss(self, batch: Batch) -> Tensor:
        """The summed negative log likelihood."""
        summary, present = self(batch), batch["fraction"] > 0
        log_odds, fraction = self.fraction_head(summary, batch)
        ploidy = self.ploidy_head(summary, batch, batch["fraction"])
        density = fraction.log_density(batch["fraction"].logit(1e-30)) + ploidy.log_density(batch["ploidy"].log())
        call = functional.binary_cross_entropy_with_logits(log_odds, present.float(), reduction="sum")
        return call - density[present].sum()


def bounded(raw: Tensor) -> Tensor:
    """As in ctfrac, the gradient passes through the bounds, so that an output beyond them can come back."""
    return raw + (raw.clamp(-8, 8) - raw).detach()


class Spline:
    """A distribution on the line for each row of `raw`: an affine map, a logistic, then a spline onto a uniform."""

    def __init__(self, raw: Tensor, centre: Tensor | float, unit: float) -> None:
        location, log_width, widths, heights, log_slopes = raw.double().split([1, 1, KNOTS, KNOTS, KNOTS + 1], 1)
        self.location, self.width = centre + unit * location[:, 0], unit * bounded(log_width[:, 0]).exp()
        slopes = bounded(log_slopes).exp()
        # nflows takes the slopes through a softplus.
        self.knots = widths, heights, slopes + torch.log(-torch.expm1(-slopes))

    def log_density(self, value: Tensor) -> Tensor:
        z = (value - self.location) / self.width
        _, log_slope = rational_quadratic_spline(z.sigmoid(), *self.knots, min_derivative=0)
        return log_slope + functional.logsigmoid(z) + functional.logsigmoid(-z) - self.width.log()

    def quantile(self, share: float) -> Tensor:
        shares = torch.full_like(self.width, share)
        base, _ = rational_quadratic_spline(shares, *self.knots, inverse=True, min_derivative=0)
        return (self.location + self.width * base.logit()).float()
