from annotator.discourse.models.campaigns import Campaign, Entry, Handover, Review
from annotator.discourse.models.comments import Comment
from annotator.discourse.models.graphs import (
    Alternatives,
    RelationSet,
    Repeat,
    Revision,
    StoredGraph,
)
from annotator.discourse.models.predictions import Prediction, UploadedParser

__all__ = [
    "Alternatives",
    "Campaign",
    "Comment",
    "Entry",
    "Handover",
    "Prediction",
    "RelationSet",
    "Repeat",
    "Review",
    "Revision",
    "StoredGraph",
    "UploadedParser",
]
