"""The RNN cases of searches/rnn.cpp in PyTorch, timed as searches/stopwatch.hpp times ours."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class RnnCase:
    group: str
    cell: str
    data_type: str
    batch: int
    hidden: int
    steps: int
    layers: int
    directions: int
    tf32: int

    @classmethod
    def from_name(cls, name: str) -> "RnnCase":
        _, group, cell, data_type, *numbers, _ = name.split("/")
        return cls(group, cell, data_type, *map(int, numbers))

    def __str__(self) -> str:
        network = ("bi-" if self.directions == 2 else "") + self.cell.upper()
        depth = f" x{self.layers}" if self.layers > 1 else ""
        data = "TF32" if self.tf32 else self.data_type
        return f"{network}{depth}, {data}, {self.batch}, {self.hidden}, {self.steps}"


def torch_microseconds(case: RnnCase) -> float:
    import torch  # Here, so that the other benchmarks run without it.

    def wall_time(run: Callable[[], object], count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            run()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / count * 1e6

    torch.backends.cudnn.allow_tf32 = bool(case.tf32)
    training = case.group == "training"
    where = {"device": "cuda", "dtype": getattr(torch, case.data_type)}
    network = getattr(torch.nn, case.cell.upper())(
        case.hidden, case.hidden, case.layers, bidirectional=case.directions == 2, **where
    ).train(training)
    x = torch.randn(case.steps, case.batch, case.hidden, requires_grad=training, **where)
    dy = torch.randn(case.steps, case.batch, case.hidden * case.directions, **where)
    h = torch.randn(case.layers * case.directions, case.batch, case.hidden, **where)
    state = (h, h.clone()) if case.cell == "lstm" else h

    def run() -> None:
        y, _ = network(x, state)
        if training:
            torch.autograd.grad(y, [x, *network.parameters()], dy)

    with torch.inference_mode(not training):
        wall_time(run, 5)
        count = 1 + int(5000 / wall_time(run, 1))
        return median(wall_time(run, count) for _ in range(5))
