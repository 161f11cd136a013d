"""Write one archive of wheels, from which seospider installs on a server with no internet."""

import argparse
import hashlib
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
GLIBC = 28  # the minor version in RHEL 8, openEuler 20.03 and Kylin V10
# These are published only as source. They are pure Python, so a wheel built here runs anywhere.
SOURCE_ONLY = ("jieba", "antlr4-python3-runtime")
INSTRUCTIONS = """\
For Python {python} on {arch}, with glibc 2.{glibc} or later. In this folder:

  sha256sum --check --quiet SHA256SUMS
  python{python} -m venv /opt/seospider
  /opt/seospider/bin/pip install --upgrade --no-index --find-links . '{requirement}'
"""


def run(module: str, *arguments: object) -> str:
    command = [sys.executable, "-m", module, *map(str, arguments), "--quiet"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"The bundle was not made, since {module} failed.")
    return done.stdout


def pinned(python: str, arch: str, extras: list[str], scratch: Path) -> list[str]:
    """The tested versions of all that the target needs. pip would judge that for this machine."""
    run(
        *("uv", "pip", "compile", ROOT / "pyproject.toml", *(f"--extra={one}" for one in extras)),
        *("--python-version", python, "--python-platform", f"{arch}-manylinux_2_{GLIBC}"),
        *("--constraints", ROOT / "requirements.txt", "--no-header", "--no-annotate"),
        *("--output-file", listed := scratch / "pinned.txt"),
    )
    return listed.read_text().split()


def build_own_wheel(wheels: Path, scratch: Path) -> str:
    """Return the version. Build a copy, since a build leaves files that a later one includes."""
    source = scratch / "source"
    for name in ("seospider", "index", "pipelines"):
        shutil.copytree(ROOT / name, source / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run("pip", "wheel", "--no-deps", "--wheel-dir", wheels, source)
    return next(wheels.glob("seospider-*.whl")).name.split("-")[1]


def download(requirements: list[str], python: str, arch: str, wheels: Path) -> None:
    built = [one for one in requirements if one.partition("==")[0] in SOURCE_ONLY]
    run("pip", "wheel", "--no-deps", "--wheel-dir", wheels, *built)
    tags = [*(f"manylinux_2_{n}" for n in range(GLIBC, 4, -1)), "manylinux2014"]
    run(
        *("pip", "download", "--no-deps", "--only-binary=:all:", "--dest", wheels),
        *("--python-version", python, *(f"--platform={tag}_{arch}" for tag in tags)),
        *(one for one in requirements if one not in built),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", choices=PYTHONS, default="{}.{}".format(*sys.version_info))
    parser.add_argument("--arch", choices=("x86_64", "aarch64"), default=platform.machine())
    parser.add_argument("--extras", default="", help="such as render,ocr")
    options = parser.parse_args()
    python, arch, extras = options.python, options.arch, options.extras.replace(",", " ").split()
    with TemporaryDirectory() as name:
        wheels = (scratch := Path(name)) / "wheels"
        download(pinned(python, arch, extras, scratch), python, arch, wheels)
        version = build_own_wheel(wheels, scratch)
        sums = (
            f"{hashlib.sha256(p.read_bytes()).hexdigest()}  {p.name}\n" for p in wheels.iterdir()
        )
        (wheels / "SHA256SUMS").write_text("".join(sorted(sums, key=lambda line: line[66:])))
        requirement = "seospider" + f"[{','.join(extras)}]" * bool(extras)
        (wheels / "INSTALL").write_text(
            INSTRUCTIONS.format(python=python, arch=arch, glibc=GLIBC, requirement=requirement)
        )
        stem = "-".join(["seospider", version, f"py{python}", arch, *extras])
        (ROOT / "dist").mkdir(exist_ok=True)
        with tarfile.open(
            path := ROOT / "dist" / f"{stem}.tar.gz", "w:gz", compresslevel=1
        ) as archive:
            archive.add(wheels, stem)
    print(path)


if __name__ == "__main__":
    main()
