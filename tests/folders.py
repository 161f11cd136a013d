"""Data folders in trouble: read-only, or left by a process that was killed."""

import os
import shutil
import subprocess
import sys
import textwrap

import pytest


def contents(folder):
    """Every file's bytes, but for SQLite's shared memory, in which even a reader leaves marks."""
    return {
        path: path.is_file() and not path.name.endswith("-shm") and path.read_bytes()
        for path in folder.path.rglob("*")
    }


def run_read_only(folder, *arguments):
    """Run a command that may read the folder, but not write to it."""
    # Permissions bind root only once it gives up the capability to override them.
    humbled = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if humbled and (not shutil.which("setpriv") or subprocess.run([*humbled, "true"]).returncode):
        pytest.skip("root can write anywhere")
    command = [*humbled, sys.executable, "-m", "seospider", "--data", folder.path, *arguments]
    subprocess.run(["chmod", "-R", "a-w", folder.path], check=True)
    try:
        return subprocess.run(command, capture_output=True, text=True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder.path], check=True)


def kill_after(function, folder, *arguments):
    """Run a command, and `kill -9` it when `function`, a dotted name, first returns."""
    owner, _, name = function.rpartition(".")
    program = f"""
        import os, pkgutil, sys
        owner = pkgutil.resolve_name({owner!r})
        real = getattr(owner, {name!r})
        dying = lambda *args, **options: (real(*args, **options), os.kill(os.getpid(), 9))
        setattr(owner, {name!r}, dying)
        from seospider.cli import main
        main(sys.argv[1:])
    """
    command = [sys.executable, "-c", textwrap.dedent(program), "--data", folder.path, *arguments]
    assert subprocess.run(command, capture_output=True).returncode == -9


def write_and_die(database, statement):
    """Commit `statement` to the write-ahead log, and leave it there."""
    program = "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); "
    program += "db.executescript(sys.argv[2]); os._exit(0)"
    subprocess.run([sys.executable, "-c", program, database, statement], check=True)
