"""`seospider cron` and `deploy`."""

import shlex
import socket
import sys
from argparse import Namespace
from pathlib import Path

from seospider.admin.deployment import Deployment, owner_of
from seospider.admin.outsiders import nothing_for_outsiders
from seospider.cli.output import writing_to
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.perimeter import Perimeter
from seospider.core.terminal import advise, say
from seospider.core.text import fingerprint


def run_cron(folder: DataFolder, _: Namespace) -> None:
    words = [
        sys.executable,
        "-P",
        "-m",
        "seospider",
        "--data",
        str(folder.path),
        "crawl",
        "incremental",
    ]
    command = shlex.join(words)
    if not command.isprintable() or "\\" in command:
        raise InputError("A crontab line cannot hold a line break or a backslash. Move the folder.")
    minute = fingerprint(command) % 60  # so that not every installation starts on the hour
    print(f"{minute} * * * * " + command.replace("%", "\\%"))


def run_deploy(folder: DataFolder, options: Namespace) -> None:
    domain = options.domain or socket.gethostname()
    deployment = Deployment(
        folder,
        options.name,
        options.user or owner_of(folder),
        domain,
        options.path,
        options.port,
        options.processes,
        Path(options.certificate or f"/etc/ssl/certs/{domain}.pem").expanduser().absolute(),
        Path(options.key or f"/etc/ssl/private/{domain}.key").expanduser().absolute(),
        Perimeter.of(folder.settings()),
        options.console,
    )
    if not folder.path.is_dir():
        advise(f"The data folder {folder.path} does not exist yet. Name another with --data.")
    if notice := nothing_for_outsiders(folder):
        advise(notice)
    if options.output is None:
        print("\n".join(f"# ==> {name}\n{text}" for name, text in deployment.files()), end="")
        return
    output = Path(options.output).absolute()
    for name, text in deployment.files():
        with writing_to(str(output / name)) as file:
            file.write(text)
    name, place, user = deployment.name, shlex.quote(str(output)), deployment.user
    console = f" {name}-console.service" if options.console else ""
    say(f"Wrote the units and an nginx site in {output}. To install them, as root:")
    print(f"""
  id {user} || useradd --system {user}
  chown -R {user}: {shlex.quote(str(folder.path))}
  cp {place}/{name}-*.service {place}/{name}-crawl.timer /etc/systemd/system/
  systemctl daemon-reload
  systemctl enable --now {name}-serve.service {name}-crawl.timer{console}
  cp {place}/{name}.conf /etc/nginx/conf.d/
  nginx -t && systemctl reload nginx
""")
    say(f"nginx needs the certificate {deployment.certificate} and its key {deployment.key}.")
    if options.console:
        say(f"The console will be at https://{domain}:{options.console}/.")
