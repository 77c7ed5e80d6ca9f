"""Stubs that are laid out like NVIDIA's packages, and say which of them was used."""

import zipfile

from shell import run

_OPENS_SUB_LIBRARY = """
#include <dlfcn.h>
#include <stdlib.h>
const char *stub_cudnn_version(void) {
  void *ops = dlopen("libcudnn_ops_stub.so", RTLD_NOW);
  if (!ops) abort();
  return dlsym(ops, "version");
}
"""


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def library(path, code, *flags):
    source = path.with_name("stub.c")
    write(source, code)
    run("cc", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-o", path, source, *flags)
    source.unlink()


def cudnn(prefix, version, include="include", lib="lib", looks_beside=("main", "ops")):
    major, minor, patch = version.split(".")
    defines = f"#define CUDNN_MAJOR {major}\n#define CUDNN_MINOR {minor}\n"
    defines += f"#define CUDNN_PATCHLEVEL {patch}\n"
    if major == "7":
        write(prefix / include / "cudnn.h", defines)
    else:
        write(prefix / include / "cudnn.h", '#include "cudnn_version.h"\n')
        write(prefix / include / "cudnn_version.h", defines)
    if lib:
        main, ops = (["-Wl,-rpath,$ORIGIN"] * (part in looks_beside) for part in ("main", "ops"))
        graph = prefix / lib / "libcudnn_graph_stub.so"
        library(graph, f'const char version[] = "{version}";')
        library(prefix / lib / "libcudnn_ops_stub.so", "", "-Wl,--no-as-needed", graph, *ops)
        library(prefix / lib / f"libcudnn.so.{major}", _OPENS_SUB_LIBRARY, "-ldl", *main)
    return prefix


def cuda(prefix, major=13, crt=None):
    write(prefix / "include/cuda_runtime_api.h")
    write((crt or prefix) / "include/crt/host_defines.h")
    library(prefix / f"lib/libcudart.so.{major}", "void stub_cuda_call(void) {}")
    return prefix


def wheel(folder, requirement, contents=None):
    name, _, version = requirement.replace("-", "_").partition("==")
    version = version or "1"
    information = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for file, text in information.items():
            archive.writestr(f"{name}-{version}.dist-info/{file}", text)
        for path in contents.rglob("*") if contents else ():
            archive.write(path, path.relative_to(contents))
