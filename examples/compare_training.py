"""Runs train_cnn and train_lstm, and repeats their first steps in PyTorch, in float64.

PyTorch starts from the same parameters and then takes its own steps. Exits with 1 unless every
loss and gradient agrees and the loss falls.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

BATCH, CLASSES, HIDDEN = 32, 4, 64
TOLERANCE = 1e-4

Arrays = dict[str, Tensor]


def cnn(parameters: Arrays, step: Arrays) -> Tensor:
    images = step["input"].view(BATCH, 1, 16, 16)
    maps = functional.conv2d(images, parameters["conv"].view(-1, 1, 3, 3), padding=1)
    maps = functional.batch_norm(maps, None, None, parameters["scale"], parameters["shift"], True)
    pooled = functional.max_pool2d(maps.relu(), 4)
    return pooled.flatten(1) @ parameters["dense"].view(CLASSES, -1).T


def lstm(parameters: Arrays, step: Arrays) -> Tensor:
    network = torch.nn.LSTM(CLASSES, HIDDEN, num_layers=2).double()
    # cuDNN stores the matrices of all layers first, and then their biases.
    slots = sorted(network.named_parameters(), key=lambda named: named[0].startswith("bias"))
    parts = parameters["lstm"].split([slot.numel() for _, slot in slots])
    weights = {name: part.view_as(slot) for (name, slot), part in zip(slots, parts, strict=True)}
    sequences = torch.nn.utils.rnn.pack_padded_sequence(
        step["input"].view(-1, BATCH, CLASSES), step["lengths"].long(), enforce_sorted=False
    )
    _, (state, _) = torch.func.functional_call(network, weights, (sequences,))
    return state[-1] @ parameters["dense"].view(CLASSES, -1).T


def run(program: Path) -> tuple[list[Arrays], list[float]]:
    """The recorded steps, and the losses that the program printed."""
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "record")
        output = subprocess.check_output([program.resolve(), record], text=True)
        series = defaultdict(list)
        for name, *values in map(str.split, record.read_text().splitlines()):
            series[name].append(torch.tensor(list(map(float, values)), dtype=torch.float64))
    steps = [dict(zip(series, each, strict=True)) for each in zip(*series.values(), strict=True)]
    losses = [float(line.split()[-1]) for line in output.splitlines() if line.startswith("step")]
    return steps, losses


def agrees(program: Path, model: Callable[[Arrays, Arrays], Tensor], rate: float) -> bool:
    steps, losses = run(program)
    names = [name for name in steps[0] if f"{name}.gradient" in steps[0]]
    parameters = {name: steps[0][name].clone().requires_grad_() for name in names}
    optimizer = torch.optim.SGD(parameters.values(), lr=rate)
    errors = []
    for step in steps:
        optimizer.zero_grad()
        loss = functional.cross_entropy(model(parameters, step), step["labels"].long())
        loss.backward()
        expected = {"loss": loss.detach()} | {f"{n}.gradient": parameters[n].grad for n in names}
        errors += [(step[n] - want).abs().max() / want.abs().max() for n, want in expected.items()]
        optimizer.step()
    worst = torch.stack(errors).max().item()
    print(
        f"{program.name}: {len(steps)} steps differ from PyTorch by at most {worst:.1e}; "
        f"the loss goes from {losses[0]:.3f} to {losses[-1]:.3f}"
    )
    return worst < TOLERANCE and losses[-1] < losses[0] / 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the two programs were built")
    folder = parser.parse_args().folder
    results = [agrees(folder / "train_cnn", cnn, 0.05), agrees(folder / "train_lstm", lstm, 0.5)]
    sys.exit(0 if all(results) else 1)
