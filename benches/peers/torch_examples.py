"""Training examples made in PyTorch, a whole batch at a time, for timing.

It takes the steps of ctfrac's simulator and correction that are tensor operations, on random patterns of the real
sizes. It leaves out the rest, in PyTorch's favour: mixing clones, the search for breakpoints, the second background
fit, mappability, events, missing bins and the lift between builds.
"""

import itertools
import math

import torch
from torch import Tensor
from torch.nn import functional

from torch_network import Batch

BINS, MEASURED, WINDOW = 5856, 4800, 32
NOISE_PATTERNS, REGRESSORS, PIECES, PERIODS, HISTOGRAM, SCALARS = 14, 27, 96, 56, 48, 46
# The 500 kb bins in one of a sample's, as often as in the default recipe.
COARSENESS = [1, 2, 1, 2, 5, 1, 2, 1, 2, 10, 1, 2]


def soft_log(values: Tensor) -> Tensor:
    """asinh, which is faster written out than as PyTorch's own."""
    return (values.abs() + (values * values).add_(1).sqrt_()).log_().copysign_(values)


class Examples:
    def __init__(self) -> None:
        self.tumors = torch.randint(1, 5, (512, PIECES)).float().repeat_interleave(MEASURED // PIECES, 1)
        self.patterns, self.gc = 0.01 * torch.randn(NOISE_PATTERNS, MEASURED), torch.randn(BINS)
        self.regressors = {width: torch.randn(REGRESSORS, MEASURED // width) for width in set(COARSENESS)}
        # With fixed stretches, the fit of the background is one linear map.
        self.fits = {width: torch.linalg.pinv(self.wiggles(rows)) for width, rows in self.regressors.items()}
        self.widths = itertools.cycle(COARSENESS)
        self.measured = torch.randperm(BINS)[:MEASURED].sort().values
        self.blank = torch.tensor([0.0, 0.0, 1.0, 0.0]).repeat(BINS, 1)
        self.blank[self.measured, 2:] = torch.stack([torch.zeros(MEASURED), self.gc[self.measured]], 1)

    @staticmethod
    def wiggles(rows: Tensor) -> Tensor:
        stretches = rows.view(len(rows), PIECES, -1)
        return (stretches - stretches.mean(2, keepdim=True)).flatten(1)

    def draw(self, size: int) -> Batch:
        width, fraction = next(self.widths), torch.rand(size, 1) * 0.5
        copies = self.tumors[torch.randint(len(self.tumors), (size,))]
        ratio, noise = self.correct(self.sequence(copies, fraction, width), width)
        return {"fraction": fraction[:, 0], "ploidy": copies.mean(1), **self.features(ratio, noise, width)}

    def sequence(self, copies: Tensor, fraction: Tensor, width: int) -> Tensor:
        knots = 0.003 * torch.randn(len(copies), 1, MEASURED // 20)
        drift = functional.interpolate(knots, MEASURED, mode="linear")[:, 0]
        bias = drift.addmm_(torch.randn(len(copies), NOISE_PATTERNS), self.patterns)
        signal = torch.addcmul(1 - fraction, fraction / 2, copies).mul_(bias.exp2_())
        if width > 1:
            signal = functional.avg_pool1d(signal, width)
        root = signal.mul_(1e7 / signal.sum(1, keepdim=True)).sqrt_().add_(torch.randn_like(signal), alpha=0.5)
        return root.square_().round_()

    def correct(self, counts: Tensor, width: int) -> tuple[Tensor, Tensor]:
        log2 = counts.log2_()
        log2.sub_(log2.mean(1, keepdim=True)).addmm_(log2 @ self.fits[width], self.regressors[width], alpha=-1)
        noise = log2.diff(dim=1).abs_().mean(1, keepdim=True)
        before, here, after = log2[:, :-2], log2[:, 1:-1], log2[:, 2:]
        median = here.clamp(torch.minimum(before, after), torch.maximum(before, after))
        here.copy_(torch.where((here - median).abs_() > 5 * noise, median, here))
        return log2.exp2_(), noise

    def features(self, ratio: Tensor, noise: Tensor, width: int) -> Batch:
        size = len(ratio)
        pieces = ratio.view(size, PIECES, -1).mean(2) - 1
        level = pieces.abs().mean(1, keepdim=True)
        fine, steps = soft_log(ratio.sub_(1).div_(3 * level.hypot(noise))), soft_log(pieces / level)
        fine = fine if width == 1 else fine.repeat_interleave(width, 1)
        bins = self.blank.repeat(size, 1, 1)
        bins[:, :, 0].index_copy_(1, self.measured, fine)
        bins[:, :, 1].index_copy_(1, self.measured, steps.repeat_interleave(MEASURED // PIECES, 1))

        frequencies = torch.exp2(-torch.arange(PERIODS) / 8.6) / (0.3 * level)
        phases = 2 * math.pi * pieces[:, :, None] * frequencies[:, None]
        cos, sin, trust = phases.cos(), phases.sin(), torch.exp(-((noise * frequencies) ** 2))
        mean_cos, mean_sin = cos.mean(1), sin.mean(1)
        neighbours = (cos[:, 1:] * cos[:, :-1]).addcmul_(sin[:, 1:], sin[:, :-1]).mean(1)
        lattice = [mean_cos, mean_sin, mean_cos.hypot(mean_sin), trust * mean_cos, trust * mean_sin, neighbours]
        places = (20 + 8 * steps).clamp(0, HISTOGRAM - 1).long()
        histogram = torch.zeros(size, HISTOGRAM).scatter_add_(1, places, torch.full_like(steps, 1 / PIECES))
        return {
            "bins": bins,
            "windows": functional.pad(fine.view(size, -1, WINDOW).mean(2), (0, (BINS - MEASURED) // WINDOW)),
            "summaries": torch.cat([noise.expand(size, SCALARS), *lattice, histogram], 1),
            "log_level": level.log()[:, 0],
        }
