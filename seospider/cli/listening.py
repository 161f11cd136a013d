"""Opening a port, with a clear word if that fails."""

import os
import socket

from seospider.core.errors import InputError


def listen(host: str, port: int, naming: str) -> socket.socket:
    """`naming` goes before the words host and port, to say where the user gave them."""
    if not 0 <= port < 2**16:
        raise InputError(f"{naming}port must be from 0 to 65535, not {port}.")
    if not host:  # to a socket it means every interface
        raise InputError("--host is empty. To serve other machines, say --host 0.0.0.0.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise InputError(
            f"Cannot listen on {host} port {port}: {reason}. Change {naming}port or {naming}host."
        ) from None


def origin_of(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
