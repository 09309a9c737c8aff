"""Build the Cython extensions. Everything else is declared in pyproject.toml."""

import os
import subprocess
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

TARGET = sysconfig.get_platform()
MSVC, MACOS = TARGET.startswith("win"), TARGET.startswith("macosx")
# Bounds checks and AddressSanitizer, for `make sanitize`.
CHECKED = bool(os.environ.get("SKLEARN_OSH_CHECKED"))

# Neither math flag changes a value: they let loops with selects and square roots vectorise.
FLAGS = [] if MSVC else ["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math"]
if not MSVC:  # the vector loops count on inlining to fold their constants
    FLAGS.append("-DCYTHON_INLINE=inline __attribute__((always_inline))")
    COMPILER = os.environ.get("CC") or sysconfig.get_config_var("CC")
    if "clang" in subprocess.getoutput(f"{COMPILER} --version"):
        FLAGS += ["-mllvm", "-unroll-threshold=2000"]  # or a gang's sums would stay in memory
    else:
        FLAGS.append("-fno-loop-unroll-and-jam")  # GCC's would turn register sums into scalar code
SANITIZER = ["-fsanitize=address", "-O1", "-g"] if CHECKED else []
AVX2 = ["/arch:AVX2"] if MSVC else ["-mavx2", "-mfma"]
AVX512 = ["/arch:AVX512"] if MSVC else [*AVX2, *(f"-mavx512{s}" for s in ("f", "dq", "bw", "vl"))]
if MACOS:  # one command there may compile for Arm as well, or instead
    AVX2, AVX512 = (
        [w for flag in flags for w in ("-Xarch_x86_64", flag)] for flags in (AVX2, AVX512)
    )
X86 = MACOS or TARGET.endswith(("x86_64", "amd64"))
INSTRUCTION_SETS = {"avx2": AVX2, "avx512": AVX512} if X86 else {}

# Cython's memoryview support is compiled once, here, rather than into every module.
RUNTIME = "sklearn_osh._cython_runtime"


def extension(source):
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[source.parent.as_posix()],
        extra_compile_args=FLAGS + INSTRUCTION_SETS.get(source.stem, []) + SANITIZER,
        extra_link_args=SANITIZER,
    )


setup(
    ext_modules=cythonize(
        [
            Extension(RUNTIME, ["_cython_runtime.c"]),
            *map(extension, sorted(Path("sklearn_osh").rglob("*.pyx"))),
        ],
        build_dir="build/checked" if CHECKED else "build/cython",
        shared_utility_qualified_name=RUNTIME,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
