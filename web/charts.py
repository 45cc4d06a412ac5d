"""Where things go in a chart. Coordinates are percentages, so a chart fits any width."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

Row = Mapping[str, Any]
# An ISO time or a Unix time.
Time = str | float

MAX_TICKS = 6
_DAY = 86_400
_TICK_SECONDS = (
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200,
    *(days * _DAY for days in (1, 2, 7, 14, 28, 91, 364)),
)  # fmt: skip


def unix(at: Time) -> float:
    return datetime.fromisoformat(at).timestamp() if isinstance(at, str) else at


class Span(NamedTuple):
    x: float
    width: float


class TimeAxis:
    def __init__(self, start: Time, end: Time, zone: ZoneInfo) -> None:
        self._start, self._zone = unix(start), zone
        self._length = max(1.0, unix(end) - self._start)

    def x(self, at: Time) -> float:
        return round(min(100, max(0, 100 * (unix(at) - self._start) / self._length)), 3)

    def span(self, start: Time, end: Time, least: float = 0.4) -> Span:
        """At least `least` wide, so that a moment shows too."""
        width = max(least, self.x(end) - self.x(start))
        return Span(round(min(self.x(start), 100 - width), 3), round(width, 3))

    def ticks(self) -> Iterator[tuple[float, str]]:
        """At round times of the zone's clock. None is so near the end that its label is cut."""
        widest = self._length / MAX_TICKS
        step = next((each for each in _TICK_SECONDS if each >= widest), widest)
        offset = datetime.fromtimestamp(self._start, self._zone).utcoffset()
        shift = offset.total_seconds() if offset else 0
        at = math.ceil((self._start + shift) / step) * step - shift
        while self.x(at) < 90:
            yield self.x(at), self._label(at, step)
            at += step

    def _label(self, at: float, step: float) -> str:
        if step >= _DAY:
            # After a change of the clocks, a tick can be an hour before its midnight.
            day = datetime.fromtimestamp(at + 7200, self._zone)
            return f"{day:%-d %b}" if step < 91 * _DAY else f"{day:%b %Y}"
        local = datetime.fromtimestamp(at, self._zone)
        if step < 60:
            return f"{local:%H:%M:%S}"
        return f"{local:%H:%M}" if local.hour or local.minute else f"{local:%-d %b}"


class Levels:
    """Series of cores over time. Each point holds from its `first` until the next one's."""

    def __init__(self, points: Sequence[Row], series: Sequence[str], zone: ZoneInfo) -> None:
        self._points = points
        self.axis = TimeAxis(points[0]["first"], points[-1]["last"], zone)
        demands = sorted(point.get("demand") or 0 for point in points)
        others = max(point[name] or 0 for point in points for name in series if name != "demand")
        # One large submission must not flatten the rest, so a spike of demand runs off the top.
        highest = (
            max(others, min(demands[-1], 2 * max(others, demands[len(demands) * 3 // 4]))) or 1
        )
        self.peak_demand = demands[-1]
        magnitude = 10 ** math.floor(math.log10(highest / 4))
        self._step = next(n * magnitude for n in (1, 2, 5, 10) if n * magnitude >= highest / 4)
        self._count = math.floor(highest / self._step) + 1
        self.is_cut = self.peak_demand > self._step * self._count

    def grid(self) -> list[tuple[float, str]]:
        levels = (number * self._step for number in range(self._count + 1))
        return [(self._y(level), f"{level:,.10g}") for level in levels]

    def line(self, name: str) -> str:
        return "".join(f"M{'L'.join(corners)}" for corners in self._stretches(name))

    def area(self, name: str) -> str:
        return "".join(
            f"M{'L'.join(corners)}V100H{corners[0].split()[0]}Z"
            for corners in self._stretches(name)
        )

    def _stretches(self, name: str) -> Iterator[list[str]]:
        """The corners of each unbroken part. What is unknown is left blank."""
        corners: list[str] = []
        for point, following in zip(self._points, [*self._points[1:], None], strict=True):
            goes_on = following is not None and not following["follows_silence"]
            if point[name] is not None:
                end = following["first"] if following and goes_on else point["last"]
                x, width = self.axis.span(point["first"], end, 0 if goes_on else 0.4)
                y = self._y(point[name])
                corners += f"{x:g} {y:g}", f"{x + width:g} {y:g}"
            if corners and (point[name] is None or not goes_on):
                yield corners
                corners = []

    def _y(self, level: float) -> float:
        return float(max(0, round(100 - 100 * level / (self._step * self._count), 2)))


def cores_in_use(report: Row) -> list[Row]:
    """A report's timeline as one series. Beyond the logs' reach it is unknown, not zero."""
    start, end = (int(unix(report["period"][edge])) for edge in ("start", "end"))
    seconds, totals = report["timeline"]["step_seconds"], Counter[int]()
    for point in report["timeline"]["points"]:
        totals[point["step"]] += point["cores"]
    reaches = [(unix(row["first"]), unix(row["last"])) for row in report["completeness"]["schedds"]]
    points: list[Row] = []
    for step, at in enumerate(range(start, end, seconds)):
        is_known = totals[step] or any(first - seconds < at <= last for first, last in reaches)
        used = totals[step] if is_known else None
        points.append({"first": at, "last": end, "used": used, "follows_silence": False})
    return points
