"""The owner's name, logo, colour, link home and footer, from `settings.toml`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.site_config import LOGO_SUFFIXES
from seospider.core.urls import typed_address

READABLE = 4.5  # the contrast that WCAG asks of text
# The backgrounds in search.css that leave text the least contrast.
_LIGHT, _DARK = (0xF4, 0xF6, 0xFA), (0x1E, 0x23, 0x2C)
_HEX = re.compile("#?([0-9a-f]{3}|[0-9a-f]{6})", re.IGNORECASE)
# The law asks that each of these numbers link to its register.
_REGISTERS = {
    r"(?:沪交|\w) ?ICP ?[备证] ?\d+(?: ?号)?(?:-\d+\w?)?": "https://beian.miit.gov.cn/",
    r"\w公网安备 ?\d+ ?号?": "https://beian.mps.gov.cn/",
}
_Colour = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Branding:
    name: str
    logo: Path | None
    colour: _Colour | None
    home: str
    footer: tuple[str, ...]

    @classmethod
    def of(cls, folder: DataFolder, settings: Mapping[str, Any]) -> Self:
        name, logo, colour, home, footer = (
            _text(settings, f"SITE_{part}") for part in ("NAME", "LOGO", "COLOR", "HOME", "FOOTER")
        )
        return cls(
            name,
            _logo(folder, logo) if logo else None,
            _colour(colour) if colour else None,
            _home(home) if home else "",
            tuple(filter(None, map(str.strip, footer.splitlines()))),
        )

    def footer_lines(self) -> Iterator[list[tuple[str, str | None]]]:
        """The footer's lines, each as pieces of text with the address, if any, to link to."""
        for line in self.footer:
            pieces = re.split(f"({'|'.join(_REGISTERS)})", line)
            yield [(piece, _register_of(piece)) for piece in pieces if piece]

    def accent(self, *, on_dark: bool) -> str | None:
        """The colour, made darker or lighter if text in it could not be read."""
        if self.colour is None:
            return None
        ground, pole = (_DARK, 255) if on_dark else (_LIGHT, 0)
        shades = (tuple(c + (pole - c) * step // 20 for c in self.colour) for step in range(21))
        return "#" + bytes(next(one for one in shades if _contrast(one, ground) >= READABLE)).hex()


def _text(settings: Mapping[str, Any], name: str) -> str:
    if not isinstance(given := settings.get(name, ""), str):
        raise InputError(f"{name} must be text in quotes, not {given!r}.")
    return given.strip()


def _logo(folder: DataFolder, name: str) -> Path:
    """The logo's path. It must be directly in the data folder, so that a backup has it."""
    path = folder.path / name
    if not (path.parent == folder.path and path.suffix.lower() in LOGO_SUFFIXES and path.is_file()):
        raise InputError(
            f"SITE_LOGO must name a picture ({' '.join(LOGO_SUFFIXES)}) that lies in "
            f"{folder.path}, not {name!r}."
        )
    return path


def _colour(given: str) -> _Colour:
    if not (found := _HEX.fullmatch(given)):
        raise InputError(f'SITE_COLOR must be a colour like "#7e0c6e", not {given!r}.')
    return tuple(bytes.fromhex("".join(digit * (6 // len(found[1])) for digit in found[1])))


def _home(given: str) -> str:
    try:
        return given if re.match(r"/(?![/\\])", given) else typed_address(given)
    except InputError as error:
        raise InputError(f"SITE_HOME: {error}.") from None


def _register_of(piece: str) -> str | None:
    return next((url for number, url in _REGISTERS.items() if re.fullmatch(number, piece)), None)


def _contrast(*colours: _Colour) -> float:
    linear = [[((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour] for colour in colours]
    lights = [0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05 for r, g, b in linear]
    return float(max(lights) / min(lights))
