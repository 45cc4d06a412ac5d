"""What a slot has, or a job asks for."""

from typing import NamedTuple, Self


class Resources(NamedTuple):
    cores: float = 0
    memory_mb: float = 0
    gpus: float = 0

    def less(self, taken: Self) -> "Resources":
        return Resources(
            self.cores - taken.cores, self.memory_mb - taken.memory_mb, self.gpus - taken.gpus
        )

    def plus(self, more: Self) -> "Resources":
        return Resources(
            self.cores + more.cores, self.memory_mb + more.memory_mb, self.gpus + more.gpus
        )

    def holds(self, request: Self) -> bool:
        return (
            self.cores >= request.cores
            and self.memory_mb >= request.memory_mb
            and self.gpus >= request.gpus
        )
