"""Checks or times the shipped network in PyTorch, and prints JSON. Needs torch, sbi and safetensors.

    cargo run --release --example network dump > dump.json
    python benches/peers/torch_peer.py check dump.json

`check` exits with 1 if PyTorch's answers, loss or gradient differ from ctfrac's. The other tasks give the
samples a second at the best of several settings. `train` makes its examples; `posterior` and `train-ready` do not.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from sbi.neural_nets import posterior_nn
from torch import nn

from torch_examples import COARSENESS, Examples
from torch_network import KNOTS, Batch, Network

MODEL = Path(__file__).parents[2] / "assets/default.model"
TOLERANCE = 1e-3
# Fewer would leave the ends of a 95% interval visibly noisy.
DRAWS = 1000


def repeated(batch: Batch, size: int) -> Batch:
    return {name: values[torch.arange(size) % len(values)] for name, values in batch.items()}


def rate(items: int, work: Callable[[], object]) -> float:
    """The items a second of `work`, which does `items` at a call."""
    work()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < 1:
        work()
        calls += 1
    return calls * items / (time.perf_counter() - start)


def check(network: Network, batch: Batch, dump: dict[str, Any]) -> dict[str, float]:
    """The largest gap from ctfrac in each quantity. The last two are relative."""
    summary = network(batch)
    log_odds, fraction = network.fraction_head(summary, batch)
    ploidy = network.ploidy_head(summary, batch, fraction.quantile(0.5).sigmoid())
    answers = {
        "log_odds": log_odds,
        "fraction_quantiles": torch.stack([fraction.quantile(share).sigmoid() for share in dump["shares"]], 1),
        "ploidy_quantiles": torch.stack([ploidy.quantile(share).exp() for share in dump["shares"]], 1),
    }
    gaps = {name: (values - batch[name]).abs().max().item() for name, values in answers.items()}
    loss = network.loss(batch)
    loss.backward()
    theirs = [slopes.flatten() for slopes in network.as_stored([parameter.grad for parameter in network.parameters()])]
    ours = torch.tensor(dump["gradient"]).split([len(slopes) for slopes in theirs])
    by_layer = torch.stack([(mine - other).norm() / other.norm() for mine, other in zip(ours, theirs, strict=True)])
    return {**gaps, "loss": abs(dump["loss"] / loss.item() - 1), "gradient": by_layer.max().item()}


def posterior_rate(network: Network, batch: Batch) -> float:
    """The encoder, then quantiles of draws from sbi's smallest spline flow that transforms both dimensions."""
    width = network.ploidy[0].out_features
    build = posterior_nn("nsf", hidden_features=width, num_transforms=2, num_blocks=1, num_bins=KNOTS)
    flow = build(torch.randn(64, 2), torch.randn(64, network.summary.out_features)).eval()
    shares = torch.tensor([0.025, 0.5, 0.975])
    with torch.inference_mode():
        return rate(len(batch["bins"]), lambda: flow.sample((DRAWS,), network(batch)).quantile(shares, dim=0))


def training_rate(network: Network, batch: Batch, examples: Examples | None = None) -> float:
    optimizer = torch.optim.AdamW(network.parameters(), lr=1e-5, fused=True)
    size = len(batch["bins"])

    def a_step_per_bin_size() -> None:
        for _ in COARSENESS:
            optimizer.zero_grad()
            (network.loss(examples.draw(size) if examples else batch) / size).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimizer.step()

    return rate(size * len(COARSENESS), a_step_per_bin_size)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["check", "posterior", "train", "train-ready"])
    parser.add_argument("dump", type=Path)
    args = parser.parse_args()
    dump = json.loads(args.dump.read_text())
    examples = [{**example.pop("features"), **example} for example in dump["examples"]]
    batch = {name: torch.tensor([example[name] for example in examples]) for name in examples[0]}
    network = Network(MODEL, dump["layers"])
    if args.task == "check":
        gaps = check(network, batch, dump)
        print(json.dumps(gaps))
        return int(not all(gap < TOLERANCE for gap in gaps.values()))
    torch.set_flush_denormal(True)
    measure: Callable[[Network, Batch], float]
    if args.task == "posterior":
        measure, settings = posterior_rate, [(1, size) for size in (1, 4, 16)]
    else:
        threads = sorted({1, torch.get_num_threads()})
        measure = partial(training_rate, examples=Examples() if args.task == "train" else None)
        settings = [(count, size) for count in threads for size in (64, 128, 256, 512)]
    results = []
    for count, size in settings:
        torch.set_num_threads(count)
        results.append({"rate": measure(network, repeated(batch, size)), "threads": count, "batch": size})
    print(json.dumps(max(results, key=lambda result: result["rate"])))
    return 0


if __name__ == "__main__":
    sys.exit(main())
