"""What rows and cases give, and how each is judged."""

from dataclasses import asdict, dataclass
from statistics import median
from typing import Any


@dataclass(frozen=True)
class Comparison:
    """Our samples beside a peer's. `must` and `goal` are ratios; above 1, the Studio is the better."""

    name: str
    unit: str
    ours: list[float]
    peer_name: str
    peer: list[float]
    must: float | None = None
    goal: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float:
        ours, peer = median(self.ours), median(self.peer)
        return ours / peer if self.unit.endswith("/s") else peer / ours

    def reaches(self, target: float | None) -> bool | None:
        return None if target is None else self.ratio >= target

    def data(self) -> dict[str, Any]:
        return {
            **asdict(self),
            "ours_median": median(self.ours),
            "peer_median": median(self.peer),
            "ratio": self.ratio,
            "must_met": self.reaches(self.must),
            "goal_met": self.reaches(self.goal),
        }


@dataclass(frozen=True)
class Case:
    """One figure at each size, smallest first. `under` limits the last; `within`, the last over the first."""

    name: str
    unit: str
    figures: dict[str, float]
    under: float | None = None
    within: float | None = None
    note: str = ""

    @property
    def growth(self) -> float | None:
        first, *later = self.figures.values()
        return later[-1] / first if later and first > 0 else None

    @property
    def met(self) -> bool | None:
        if self.under is not None:
            return list(self.figures.values())[-1] < self.under
        if self.within is not None and self.growth is not None:
            return self.growth <= self.within
        return None

    def data(self) -> dict[str, Any]:
        return {**asdict(self), "growth": self.growth, "met": self.met}


Result = Comparison | Case
