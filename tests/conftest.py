import os
from pathlib import Path

import pytest

from cudnnpp_gen.locate import locate


@pytest.fixture(scope="session")
def real_sources():
    """The machine's cuDNN. CTest says where it is."""
    return locate(Path(os.environ.get("CUDNN_ROOT") or "/usr/local/cuda"))
