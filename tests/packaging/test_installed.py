"""The installed library, moved elsewhere, and the installed generator."""

import shlex
import shutil
import sys

import pytest
import stubs
from shell import HERE, build, configure, run

EXPECTED = "840 bytes, the same cuDNN\n"


@pytest.fixture(scope="module")
def installations(tmp_path_factory, repository, real_settings):
    """Both kinds come from one build folder, which is gone by the time they are used."""
    folder = tmp_path_factory.mktemp("installed")
    for kind in ("static", "shared"):
        settings = {"CUDNNPP_BUILD_TESTS": "OFF", "CUDNNPP_BUILD_EXAMPLES": "OFF", **real_settings}
        configure(repository, folder / "build", BUILD_SHARED_LIBS=kind == "shared", **settings)
        build(folder / "build")
        run("cmake", "--install", folder / "build", "--prefix", folder / "first place")
        (folder / "first place").rename(folder / f"moved {kind}")
    shutil.rmtree(folder / "build")
    return {kind: folder / f"moved {kind}" for kind in ("static", "shared")}


@pytest.mark.parametrize(("kind", "library"), [("static", "a"), ("shared", "so")])
def test_find_package(tmp_path, installations, repository, kind, library):
    prefix = installations[kind]
    assert any(prefix.glob(f"lib*/libcudnnpp.{library}"))
    package = [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]
    assert not [file for file in package if str(repository) in file.read_text()]
    configure(HERE / "consumer", tmp_path, CMAKE_PREFIX_PATH=prefix)
    build(tmp_path)
    assert run(tmp_path / "consumer") == EXPECTED


@pytest.mark.parametrize("kind", ["static", "shared"])
def test_pkg_config(tmp_path, installations, kind):
    folder = next(installations[kind].rglob("pkgconfig"))
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "cudnnpp", PKG_CONFIG_PATH=folder))
    run("c++", "-std=c++20", HERE / "consumer/main.cpp", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out") == EXPECTED


def test_the_package_refuses_another_release(tmp_path, installations):
    other = stubs.cudnn(tmp_path / "other", "8.0.5")
    settings = {"CMAKE_PREFIX_PATH": installations["static"], "CUDNN_ROOT": other}
    message = configure(HERE / "consumer", tmp_path / "build", fails=True, **settings)
    assert "This cudnnpp was built for cuDNN" in message
    assert f"{other}: cuDNN 8.0.5, not " in message


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_generator(tmp_path, repository, real_sources, source):
    pip = (sys.executable, "-m", "pip")
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (requirement,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(*pip, "--python", tmp_path / "venv/bin/python", "install", "--no-compile", requirement)

    cuda = (f"--cuda-include={folder}" for folder in real_sources.system_includes)
    arguments = ("generate", "--cudnn", real_sources.header, "--out", tmp_path / "out", *cuda)
    run(tmp_path / "venv/bin/cudnnpp-gen", *arguments, cwd=tmp_path)
    # The source tree's generator finds nothing to change, so no template or annotation is missing.
    run(sys.executable, "-m", "cudnnpp_gen", *arguments, "--check", cwd=repository / "generator")
