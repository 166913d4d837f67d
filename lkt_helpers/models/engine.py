"""The part of a fit that a `Tracker` drives: it predicts one row, and takes in its response."""

from abc import ABC, abstractmethod

from lkt_helpers.errors import LKTError
from lkt_helpers.features.live import Row
from lkt_helpers.features.states import States


class Engine(ABC):
    states: States  # its only memory, which it updates in place

    @abstractmethod
    def predict(self, row: Row) -> float:
        """The probability of a correct answer."""

    @abstractmethod
    def take_in(self, y: float) -> None:
        """Learn from the response to the row that was predicted last."""

    def mastery(self, row: Row) -> float:
        return self.predict(row)

    def interval(self, row: Row, level: float) -> tuple[float, float]:
        raise LKTError("Only lkt.Online() knows its own uncertainty.")
