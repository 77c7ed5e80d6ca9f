"""Runs programs as a user would, in an environment that points at no cuDNN or CUDA."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
_POINTERS = {
    *("CUDNN_ROOT", "CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH", "CMAKE_PREFIX_PATH"),
    *("CONDA_PREFIX", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "PYTHONPATH"),
}


def run(*command, fails=False, cwd=None, **variables):
    """Returns all that was printed."""
    environment = {name: value for name, value in os.environ.items() if name not in _POINTERS}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    printed = done.stdout.decode(errors="replace")
    assert bool(done.returncode) == fails, printed
    return printed


def configure(source, build, *, fails=False, environment=None, **settings):
    """CMake wraps its messages, so white space is collapsed."""
    definitions = (f"-D{name}={value}" for name, value in settings.items())
    command = ("cmake", "-S", source, "-B", build, "-DCMAKE_CXX_FLAGS_RELEASE=-O0", *definitions)
    return " ".join(run(*command, fails=fails, **(environment or {})).split())


def build(folder):
    return run("cmake", "--build", folder, f"-j{os.cpu_count()}")
