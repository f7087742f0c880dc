"""Builds libtare with CMake and puts it in the package, beside the extension that links it."""
import os
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]

SOURCE = Path(__file__).resolve().parents[2]


class BuildWithLibrary(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        # TARE_BUILD names a CMake build that has the library already.
        build = Path(os.environ.get("TARE_BUILD") or Path(self.build_temp, "libtare"))
        if "TARE_BUILD" not in os.environ:
            subprocess.run(["cmake", "-S", SOURCE, "-B", build, "-DCMAKE_BUILD_TYPE=Release",
                            "-DTARE_COMMAND=OFF", "-DTARE_INSTALL=OFF"], check=True)
            subprocess.run(["cmake", "--build", build, "--target", "tare",
                            "--parallel", str(os.cpu_count())], check=True)
        extension.library_dirs.append(str(build))
        super().build_extension(extension)
        # Under its soname, so that a C library with regions of its own shares this copy.
        shutil.copy(build / "libtare.so.0", Path(self.get_ext_fullpath(extension.name)).parent)


setup(
    ext_modules=[Extension("tare._native", ["native.c"], include_dirs=[str(SOURCE / "include")],
                           libraries=["tare"], runtime_library_dirs=["$ORIGIN"],
                           extra_link_args=["-Wl,-z,now"], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
