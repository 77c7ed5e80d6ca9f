"""How good the searches' choices are, against exhaustive timing, PyTorch and cuDNN's Find."""

from pathlib import Path
from statistics import geometric_mean

from chart import write_speedup_chart
from measuring import Row, print_table, print_target, run_benchmarks
from torch_rnn import RnnCase, torch_microseconds


def run_searches(programs: Path, name: str) -> list[Row]:
    return run_benchmarks(programs / "benchmark_searches", name, f"--benchmark_filter=^{name}/")


def report_rnn(programs: Path) -> None:
    rows = {RnnCase.from_name(row["name"]): row for row in run_searches(programs, "rnn")}
    speedups = {case: torch_microseconds(case) / row["chosen_us"] for case, row in rows.items()}
    for group in dict.fromkeys(case.group for case in rows):
        cases = [case for case in rows if case.group == group]
        print_table(
            f"RNN search, {group} cases",
            [
                *("network, type, batch, hidden, steps", "chosen", "time (µs)", "chosen / best"),
                *("standard / chosen", "PyTorch / chosen", "error", "search (s)"),
            ],
            [
                [
                    case,
                    rows[case]["label"],
                    f"{rows[case]['chosen_us']:.0f}",
                    f"{rows[case]['chosen_us'] / rows[case]['best_us']:.2f}",
                    f"{rows[case]['standard_us'] / rows[case]['chosen_us']:.2f}",
                    f"{speedups[case]:.2f}",
                    f"{rows[case]['error']:.0e}",
                    f"{rows[case]['search_us'] / 1e6:.1f}",
                ]
                for case in cases
            ],
        )
        print(f"- PyTorch / chosen: {geometric_mean(speedups[case] for case in cases):.2f}x")

    print()
    worst = max(row["chosen_us"] / row["best_us"] for row in rows.values())
    print_target("chosen / best, at worst", f"{worst:.3f}x", "1.05x", worst <= 1.05)
    error = max(row["error"] for row in rows.values())
    print_target("difference from the standard algorithm", f"{error:.0e}", "5e-03", error <= 5e-3)
    baseline = [speedup for case, speedup in speedups.items() if case.group == "baseline"]
    mean, least = geometric_mean(baseline), min(baseline)
    print_target("PyTorch / chosen on the baseline", f"{mean:.2f}x", "1.25x", mean >= 1.25)
    print_target("the same at worst", f"{least:.2f}x", "0.95x", least >= 1 / 1.05)
    bars = [(case.group, str(case), speedup) for case, speedup in speedups.items()]
    write_speedup_chart(programs / "rnn_speedup.svg", "PyTorch's time over cudnnpp's", bars)


def report_convolution(programs: Path) -> None:
    rows = run_searches(programs, "convolution")
    comparisons = {
        "in a CUDA graph: Find / search": ("find_us", "search_us"),
        "in a CUDA graph: search / best plan": ("search_us", "plan_us"),
        "eager: Find / search": ("find_eager_us", "search_eager_us"),
        "eager: Find / search back to back": ("find_eager_us", "back_to_back_eager_us"),
    }
    table = []
    for title, (above, below) in comparisons.items():
        ratios = [row[above] / row[below] for row in rows]
        figures = (geometric_mean(ratios), min(ratios), max(ratios))
        table.append([title, *(f"{each:.2f}" for each in figures), sum(r > 2 for r in ratios)])
    print_table(
        f"Convolution search, {len(rows)} ResNet-50 cases",
        ["time of the winners", "geometric mean", "least", "most", "cases above 2"],
        table,
    )
