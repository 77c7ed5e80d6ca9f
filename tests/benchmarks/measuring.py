"""Runs Google Benchmark programs, and prints what they found."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def run_benchmarks(program: Path, name: str, *flags: str, preload: Path | None = None) -> list[Row]:
    """The program's rows. They also stay in NAME.json beside it."""
    results = program.parent / f"{name}.json"
    environment = os.environ | ({"LD_PRELOAD": str(preload)} if preload else {})
    command = [str(program), f"--benchmark_out={results}", *flags]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    if finished.returncode != 0:
        sys.exit(f"{finished.stderr}{program.name} ended with status {finished.returncode}")
    rows: list[Row] = json.loads(results.read_text())["benchmarks"]
    failures = [f"{row['name']}: {row['error_message']}" for row in rows if "error_message" in row]
    if failures:
        sys.exit("\n".join(failures))
    return rows


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)


def print_target(measure: str, figure: str, target: str, met: bool) -> None:
    print(f"- {measure}: {figure} (target {target}: {'met' if met else 'MISSED'})", flush=True)
