"""What a turn of the parser's loop writes down, for the lead's page to read."""

from pydantic import BaseModel

from ml_core.metrics.attachment import RelationErrors
from webapp.learning.curve import CurvePoint


class DisputedArc(BaseModel):
    item: int
    token: str  # of the revision that is disputed
    place: int
    word: str
    given: tuple[str, str]  # the relation, and the head's form
    proposed: tuple[str, str]


class Report(BaseModel):
    has_parser: bool = False
    trees: int = 0  # those learned from, whole or partial
    heads: int = 0
    source_trees: int = 0
    is_settled: bool = True
    encoder_trouble: str = ""
    test_count: int = 0
    scores: dict[str, float] = {}
    curve: list[CurvePoint] = []
    errors: list[RelationErrors] = []
    disputes: list[DisputedArc] = []
