"""ResNet-50 under torch.compile: float16, channels last, batch norm folded, as a CUDA graph.

Exports the same network for the C++ example, compiles, prints a line, and then answers each line
of its input with the time of a replay in milliseconds. So several can compile at once, and each
is still timed alone.
"""

import statistics
import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).parents[3] / "examples"))
import resnet50_export


def replay(graph: torch.cuda.CUDAGraph) -> float:
    """As examples/resnet50.cpp times it."""
    runs, times = 100, []
    for _ in range(9):
        start = time.perf_counter()
        for _ in range(runs):
            graph.replay()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times) / runs


@torch.no_grad()
def main() -> None:
    batch, folder = int(sys.argv[1]), Path(sys.argv[2])
    torch.manual_seed(0)
    model = resnet50_export.load(None)
    resnet50_export.export(model, batch, folder)

    torch.backends.cudnn.benchmark = True
    folded = resnet50_export.folded(model).half().to(memory_format=torch.channels_last)
    images = resnet50_export.images(batch).half().contiguous(memory_format=torch.channels_last)
    compiled = torch.compile(folded)
    print("compiled" if compiled(images).isfinite().all() else "failed", flush=True)

    for _ in sys.stdin:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            compiled(images)
        print(replay(graph), flush=True)


if __name__ == "__main__":
    main()
