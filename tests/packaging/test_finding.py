"""The chosen cuDNN is compiled against and loaded, in every layout, with no LD_LIBRARY_PATH."""

import re
import sysconfig

import pytest
import stubs
from shell import HERE, ROOT, build, configure, run

MULTIARCH = run("c++", "-print-multiarch").strip() or sysconfig.get_platform()
WHEEL = "lib/python3.12/site-packages/nvidia/cudnn"


@pytest.fixture
def probe(tmp_path, bare_machine):
    def configure_probe(**settings):
        return configure(HERE / "probe", tmp_path / "build", **(bare_machine | settings))

    return configure_probe


@pytest.fixture
def toolkit(tmp_path):
    """A CUDA toolkit that holds a cuDNN of its own, which must not win."""
    return stubs.cudnn(stubs.cuda(tmp_path / "cuda toolkit"), "9.50.0")


def versions(tmp_path):
    build(tmp_path / "build")
    return run(tmp_path / "build/probe").strip()


@pytest.mark.parametrize(
    ("version", "include", "lib", "root"),
    [
        ("7.6.5", "cuda/include", "cuda/lib64", "."),
        ("8.9.7", "include", "lib", "include"),
        ("9.1.0", "cudnn-linux-archive/include", "cudnn-linux-archive/lib", "."),
        ("9.2.1", "nvidia/cudnn/include", "nvidia/cudnn/lib", "."),
        ("9.3.0", f"{WHEEL}/include", f"{WHEEL}/lib", "."),
        ("9.4.0", f"include/{MULTIARCH}", f"lib/{MULTIARCH}", f"include/{MULTIARCH}/cudnn.h"),
        ("9.5.0", "include", f"lib/{MULTIARCH}", "."),
    ],
    ids=["old tarball", "conda", "tarball", "wheel", "venv", "debian", "older debian"],
)
def test_each_layout(tmp_path, probe, toolkit, version, include, lib, root):
    prefix = stubs.cudnn(tmp_path / "my cudnn", version, include, lib)
    probe(CUDNN_ROOT=f"{prefix}/{root}", CUDAToolkit_ROOT=toolkit)
    assert versions(tmp_path) == f"compiled {version}, loaded {version}"


def test_a_folder_that_the_compiler_searches_last_still_wins(tmp_path, probe, toolkit):
    prefix = stubs.cudnn(tmp_path / "usr", "9.1.0")
    flags = f"-idirafter {prefix}/include -L{prefix}/lib"
    probe(CUDNN_ROOT=prefix, CUDAToolkit_ROOT=toolkit, CMAKE_CXX_FLAGS=flags)
    assert versions(tmp_path) == "compiled 9.1.0, loaded 9.1.0"


@pytest.mark.parametrize("looks_beside", [("main", "ops"), ("main",), ()])
def test_an_installed_program_finds_the_sub_libraries(tmp_path, probe, looks_beside):
    prefix = stubs.cudnn(tmp_path / "cudnn", "8.0.5", looks_beside=looks_beside)
    probe(CUDNN_ROOT=prefix, CUDAToolkit_ROOT=stubs.cuda(tmp_path / "cuda"))
    build(tmp_path / "build")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "installed")
    assert run(tmp_path / "installed/bin/probe") == "compiled 8.0.5, loaded 8.0.5\n"


def test_choosing_again_in_the_same_build_folder(tmp_path, probe, toolkit):
    for version in ("9.2.0", "7.6.5", "9.1.0"):
        probe(CUDNN_ROOT=stubs.cudnn(tmp_path / version, version), CUDAToolkit_ROOT=toolkit)
        assert versions(tmp_path) == f"compiled {version}, loaded {version}"


@pytest.mark.parametrize("variable", ["CUDNN_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_wheels_of_cuda_12_in_an_environment(tmp_path, probe, bare_machine, variable):
    nvidia = stubs.cudnn(tmp_path / "env" / WHEEL, "9.1.0").parent
    stubs.cuda(nvidia / "cuda_runtime", 12, crt=nvidia / "cuda_nvcc")
    probe(environment=bare_machine["environment"] | {variable: tmp_path / "env"})
    assert versions(tmp_path) == "compiled 9.1.0, loaded 9.1.0"


def test_a_header_is_not_paired_with_a_library_from_elsewhere(tmp_path, probe, toolkit):
    prefix = stubs.cudnn(tmp_path / "headers", "9.1.0", lib=None)
    stubs.cudnn(prefix, "8.9.7", include="old")
    message = probe(CUDNN_ROOT=prefix, CUDAToolkit_ROOT=toolkit, fails=True)
    assert f"{prefix}: the header of cuDNN 9.1.0, but no libcudnn.so.9" in message
    assert not (tmp_path / "build/venv").exists()


def test_a_wrong_choice_of_cuda_is_not_replaced(tmp_path, probe, toolkit):
    message = probe(CUDNN_ROOT=toolkit, CUDAToolkit_ROOT=tmp_path / "typo", fails=True)
    assert f"{tmp_path}/typo: no include/cuda_runtime_api.h" in message


def test_a_failure_lists_where_it_looked(tmp_path, probe):
    stubs.write(tmp_path / "b/include/cudnn.h")
    places = f"{tmp_path}/a;{tmp_path}/b"
    message = probe(CMAKE_PREFIX_PATH=places, CUDNNPP_DOWNLOAD="OFF", fails=True)
    assert f"{tmp_path}/a: no include/cudnn.h {tmp_path}/b: its cudnn.h defines no" in message
    assert f"{tmp_path}/a: no include/cuda_runtime_api.h" in message
    assert "-DCUDNNPP_DOWNLOAD=ON" in message


def offer_wheels(tmp_path):
    contents = {
        "nvidia-cuda-runtime": stubs.cuda(tmp_path / "runtime/nvidia/cu13"),
        "nvidia-cudnn-cu13": stubs.cudnn(tmp_path / "13/nvidia/cudnn", "9.19.13"),
        "nvidia-cudnn-cu12": stubs.cudnn(tmp_path / "12/nvidia/cudnn", "9.19.12"),
    }
    for requirement in re.findall(r"nvidia-[\w=.-]+", (ROOT / "cmake/downloads.cmake").read_text()):
        folder = contents.get(requirement.partition("==")[0])
        stubs.wheel(tmp_path / "wheels", requirement, folder and folder.parents[1])


def test_a_bare_machine_gets_wheels_once_and_is_told(tmp_path, probe):
    offer_wheels(tmp_path)
    said = probe()
    assert "no CUDA runtime, so NVIDIA's wheels are being installed into" in said
    assert f"no cuDNN, so NVIDIA's wheels are being installed into {tmp_path}/build/" in said
    assert versions(tmp_path) == "compiled 9.19.13, loaded 9.19.13"
    assert "being installed" not in probe()


def test_the_wheel_fits_the_cuda_that_is_there(tmp_path, probe):
    offer_wheels(tmp_path)
    assert "no CUDA runtime" not in probe(CUDAToolkit_ROOT=stubs.cuda(tmp_path / "cuda", 12))
    assert versions(tmp_path) == "compiled 9.19.12, loaded 9.19.12"
