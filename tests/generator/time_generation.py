"""Times `cudnnpp-gen generate` on a cuDNN header, and on one with ten times the functions."""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from cudnnpp_gen.locate import locate
from cudnnpp_gen.parse import parse

RUNS = 5
# The rules bind all of this, which costs more than leaving it unchecked.
FAMILY = """
typedef struct cudnn@Struct *cudnn@Descriptor_t;
typedef enum { CUDNN_FIRST_@, CUDNN_SECOND_@ } cudnn@Mode_t;
cudnnStatus_t cudnnCreate@Descriptor(cudnn@Descriptor_t *desc);
cudnnStatus_t cudnnDestroy@Descriptor(cudnn@Descriptor_t desc);
cudnnStatus_t cudnnSet@Descriptor(cudnn@Descriptor_t desc, cudnn@Mode_t mode, double rate);
cudnnStatus_t cudnnGet@Descriptor(cudnn@Descriptor_t desc, cudnn@Mode_t *mode, double *rate);
cudnnStatus_t cudnn@Forward(cudnnHandle_t handle, cudnn@Descriptor_t desc, const void *alpha,
    const cudnnTensorDescriptor_t xDesc, const void *x, const void *beta,
    const cudnnTensorDescriptor_t yDesc, void *y, void *workSpace, size_t workSpaceSizeInBytes);
"""


def seconds(header, out):
    command = [sys.executable, "-m", "cudnnpp_gen", "generate", "--cudnn", header, "--out", out]
    shutil.rmtree(out, ignore_errors=True)
    start = time.perf_counter()
    summary = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, summary.splitlines()[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cudnn", type=Path, help="a prefix, an include folder or cudnn.h")
    sources = locate(parser.parse_args().cudnn)
    families = 9 * len(parse(sources).functions) // FAMILY.count("cudnnStatus_t")
    with TemporaryDirectory() as scratch:
        for part in sources.header.parent.glob("cudnn*.h"):
            shutil.copy(part, scratch)
        larger = Path(scratch, "cudnn.h")
        with larger.open("a") as file:
            file.writelines(FAMILY.replace("@", f"Warp{number}") for number in range(families))
        headers = (sources.header, larger)
        runs = [[seconds(each, Path(scratch, "out")) for each in headers] for _ in range(RUNS)]
    medians = []
    for results in zip(*runs, strict=True):
        medians.append(statistics.median(took for took, _ in results))
        print(f"{medians[-1]:.2f} s  {results[0][1]}")
    print(f"Ten times the functions take {medians[1] / medians[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
