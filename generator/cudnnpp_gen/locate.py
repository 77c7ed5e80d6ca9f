"""Finds cudnn.h and the CUDA and compiler headers that it includes."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import GeneratorError

_PART = re.compile(r"cudnn_(?!v\d+\.h)\w+\.h")
# Under a prefix, as globs: the usual, Debian's, a tarball's, conda's, and NVIDIA's wheels'.
_INCLUDE_FOLDERS = (
    ".",
    "include",
    f"include/{sysconfig.get_config_var('MULTIARCH')}",
    "cuda/include",
    "cudnn-*-archive/include",
    "targets/*/include",
    "cudnn/include",
    "nvidia/cudnn/include",
    "lib/python3*/*-packages/nvidia/cudnn/include",
)


@dataclass(frozen=True)
class Sources:
    header: Path
    system_includes: tuple[Path, ...]


def locate(
    cudnn: Path, cuda_includes: Sequence[Path] = (), compiler_include: Path | None = None
) -> Sources:
    header = _find_header(cudnn)
    for folder in filter(None, (*cuda_includes, compiler_include)):
        if not folder.is_dir():
            raise GeneratorError(f"{folder} is not a folder")
    cuda = cuda_includes or _find_cuda(header.parent)
    compiler = [compiler_include] if compiler_include else _find_compiler_headers()
    return Sources(header, (*cuda, *compiler))


def _find_header(cudnn: Path) -> Path:
    if cudnn.is_file():
        if _PART.fullmatch(cudnn.name) and cudnn.with_name("cudnn.h").is_file():
            raise GeneratorError(f"{cudnn} is only a part of cuDNN; pass the cudnn.h beside it")
        return cudnn.absolute()
    if not cudnn.is_dir():
        raise GeneratorError(f"{cudnn} is no file or folder")
    for folder in _INCLUDE_FOLDERS:
        for candidate in sorted(cudnn.glob(f"{folder}/cudnn.h")):
            if candidate.is_file():
                return candidate.absolute()
    places = "".join(f"\n  {cudnn / folder / 'cudnn.h'}" for folder in _INCLUDE_FOLDERS)
    raise GeneratorError(f"no cudnn.h under {cudnn}; looked for{places}")


def _cuda_candidates(beside: Path) -> Iterator[Path]:
    for variable in ("CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"):
        if root := os.environ.get(variable):
            yield Path(root, "include")
            yield from sorted(Path(root).glob("targets/*/include"))
    yield beside
    # NVIDIA's wheels unpack side by side under nvidia/.
    yield from sorted(beside.parent.parent.glob("cu*/include"))
    if nvcc := shutil.which("nvcc"):
        yield Path(nvcc).resolve().parent.parent / "include"
    yield from sorted(Path(sysconfig.get_path("purelib")).glob("nvidia/cu*/include"))
    yield from (Path(sys.prefix, "include"), Path("/usr/local/cuda/include"), Path("/usr/include"))


def _find_cuda(beside: Path) -> list[Path]:
    """Finds nothing quietly: the parser then names the header that it misses, if any."""
    folders = list(_cuda_candidates(beside))
    found = (
        next((folder for folder in folders if (folder / name).is_file()), None)
        for name in ("cuda_runtime_api.h", "crt/host_defines.h")
    )
    return list(dict.fromkeys(folder for folder in found if folder))


def _find_compiler_headers() -> list[Path]:
    """The libclang wheel has no stddef.h of its own, so a C compiler's is used."""
    for compiler in filter(None, map(shutil.which, ("cc", "gcc", "clang"))):
        answer = subprocess.run(
            [compiler, "-print-file-name=include"], capture_output=True, text=True, check=False
        )
        folder = Path(answer.stdout.strip())
        if (folder / "stddef.h").is_file():
            return [folder]
    return []
