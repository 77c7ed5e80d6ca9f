import os
import shutil
import sys

import pytest
from shell import ROOT, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own, uncommitted changes included."""
    copy = tmp_path_factory.mktemp("repository") / "cudnn pp"
    copy.mkdir()
    for name in ("CMakeLists.txt", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    for name in ("cmake", "generated", "generator", "handwritten", "templates"):
        shutil.copytree(ROOT / name, copy / name, symlinks=True)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", "init", "--initial-branch=main", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", *identity, "commit", "--no-gpg-sign", "--message=Snapshot", cwd=copy)
    return copy


@pytest.fixture(scope="session")
def real_settings(real_sources):
    return {
        "CUDNN_ROOT": real_sources.header,
        "CUDAToolkit_ROOT": real_sources.system_includes[0].parent,
        "CUDNNPP_PYTHON": sys.executable,
    }


@pytest.fixture
def bare_machine(tmp_path):
    """Arguments for `configure` that hide this machine's cuDNN and CUDA, and PyPI."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(shutil.which("true"))
    return {
        "CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit": "ON",
        "CMAKE_IGNORE_PREFIX_PATH": "/usr/local;/usr;/opt",
        "Python3_EXECUTABLE": sys.executable,
        "environment": {
            "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": tmp_path / "wheels",
        },
    }
