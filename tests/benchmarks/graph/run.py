"""Measures the graph API against cudnn-frontend and torch.compile, and prints the ratios."""

import argparse
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from measuring import print_table, print_target, run_benchmarks

# How many times as fast as the peer, by batch size and by filter size.
RESNET_TARGETS = {1: 1.4, 32: 1.25}
FIRST_RESULT_TARGETS = {3: 10, 1: 5}


def report_plans(program: Path) -> None:
    if not program.exists():
        print("Plans were not measured: set CUDNN_FRONTEND_INCLUDE_DIR.")
        return
    rows = {row["name"].split("/iterations")[0]: row for row in run_benchmarks(program, "plans")}
    run = rows["run_cost"]
    measures = {"one run, host time": run} | {
        f"new {taps}x{taps} shape to first result": rows[f"first_result/{taps}"]
        for taps in FIRST_RESULT_TARGETS
    }
    print_table(
        "Plans against cudnn-frontend",
        ["Measure", "cudnnpp (us)", "cudnn-frontend (us)", "bare C (us)"],
        (
            [name, *(f"{row[k]:.2f}" if k in row else "" for k in ("cudnnpp", "frontend", "bare"))]
            for name, row in measures.items()
        ),
    )
    cost = run["cudnnpp"] / run["bare"]
    print_target("bound plan against cudnnBackendExecute", f"{cost:.3f}x", "1.02x", cost <= 1.02)
    for taps, target in FIRST_RESULT_TARGETS.items():
        row = rows[f"first_result/{taps}"]
        gain = row["frontend"] / row["cudnnpp"]
        print_target(
            f"new {taps}x{taps} shape", f"{gain:.1f}x sooner", f"{target}x", gain >= target
        )
    kernels = [r["cudnnpp"] / r["frontend"] for n, r in rows.items() if n.startswith("kernel")]
    worst = max(kernels)
    print_target(f"slowest of {len(kernels)} kernels", f"{worst:.3f}x", "1.03x", worst <= 1.03)


def answer(peer: subprocess.Popen[str], ask: bool = False) -> str:
    assert peer.stdin and peer.stdout
    if ask:
        print(file=peer.stdin, flush=True)
    return peer.stdout.readline().strip()


def report_resnet(example: Path) -> None:
    script = Path(__file__).with_name("torch_resnet.py")
    times = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        peers = {
            batch: stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-B", script, str(batch), folder / str(batch)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for batch in RESNET_TARGETS
        }
        if any(answer(peer) != "compiled" for peer in peers.values()):
            sys.exit("torch.compile failed")
        for batch, peer in peers.items():
            printed = subprocess.check_output([example, folder / str(batch)], text=True)
            _, ours, largest, error = map(float, re.findall(r"\d[\d.e+-]*", printed))
            times[batch] = (ours, float(answer(peer, ask=True)), error / largest)
    print_table(
        "ResNet-50 against torch.compile",
        ["Batch", "cudnnpp (ms)", "torch.compile (ms)", "Error, relative to the largest logit"],
        ([batch, f"{a:.3f}", f"{b:.3f}", f"{error:.2%}"] for batch, (a, b, error) in times.items()),
    )
    for batch, (ours, theirs, _) in times.items():
        gain, target = theirs / ours, RESNET_TARGETS[batch]
        print_target(f"batch {batch}", f"{gain:.2f}x as fast", f"{target}x", gain >= target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the CMake build folder")
    build = parser.parse_args().build.resolve()
    report_plans(build / "tests" / "benchmarks" / "graph" / "benchmark_plans")
    report_resnet(build / "examples" / "resnet50")


if __name__ == "__main__":
    main()
