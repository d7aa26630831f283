"""What a `LiveMap` and its scan process say to each other, as pickles behind their lengths."""

import pickle
from dataclasses import dataclass

from studio.errors import StudioError

HEADER_BYTES = 4


@dataclass(frozen=True, slots=True)
class Request:
    """Look again at these files of one folder, or, with no folder, at everything."""

    number: int
    folder: str | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Pieces:
    """Agents, edges, systems and problems that the last map did not hold, each under a number."""

    pieces: dict[int, object]


@dataclass(frozen=True, slots=True)
class Report:
    answers: int
    """The number of the last request that it takes into account."""
    result: tuple[list[int], ...] | StudioError | None
    """The numbers of the pieces in each field of the map. None when the map is as it was."""


def encode(message: Request | Pieces | Report) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(HEADER_BYTES) + data
