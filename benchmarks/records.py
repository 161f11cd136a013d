"""Importing a staff directory, at two sizes: anew, unchanged, and with a hundredth changed."""

import csv
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import table

SIZES = (25_000, 100_000)
SURNAMES, NAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗",
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平",
)
SUBJECTS = "化学 物理 数学 历史 法律 经济 金融 医药 哲学 外语 软件 环境 材料 旅游".split()


def write(path, size, edition):
    chance = random.Random(1)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["网址", "姓名", "部门", "电话", "邮箱", "研究方向"])
        for n in range(size):
            name = chance.choice(SURNAMES) + "".join(chance.choices(NAMES, k=2))
            school, *fields = chance.sample(SUBJECTS, 3)
            phone = 23_000_000 + n + 1_000_000 * edition * (n % 100 == 0)
            url = f"https://staff.example.cn/{n}"
            writer.writerow(
                [url, name, f"{school}学院", phone, f"u{n}@example.cn", "、".join(fields)]
            )


def timed(data, path):
    """Seconds and peak megabytes of the command."""
    command = ["--data", data, "import", path, "--source", "staff", "--replace"]
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "seospider", *command], stdout=subprocess.PIPE
    ) as one:
        _, status, usage = os.wait4(one.pid, 0)
    assert status == 0
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss // 1024} MB"


def measure(size):
    with TemporaryDirectory() as folder:
        yield size
        for edition in (0, 0, 1):
            write(path := Path(folder, "staff.csv"), size, edition)
            yield timed(Path(folder, "data"), path)


if __name__ == "__main__":
    table(("records", "anew", "unchanged", "1% changed"), ([*measure(size)] for size in SIZES))
