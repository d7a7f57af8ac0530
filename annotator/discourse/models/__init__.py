from annotator.discourse.models.campaigns import Campaign, Entry, Handover, Review
from annotator.discourse.models.comments import Comment
from annotator.discourse.models.graphs import (
    Alternatives,
    RelationSet,
    Repeat,
    Revision,
    StoredGraph,
)
from annotator.discourse.models.guidelines import Guidelines, Reading
from annotator.discourse.models.predictions import Prediction, UploadedParser
from annotator.discourse.models.training import Gold, Reply, Trainee

__all__ = [
    "Alternatives",
    "Campaign",
    "Comment",
    "Entry",
    "Gold",
    "Guidelines",
    "Handover",
    "Prediction",
    "Reading",
    "RelationSet",
    "Repeat",
    "Reply",
    "Review",
    "Revision",
    "StoredGraph",
    "Trainee",
    "UploadedParser",
]
