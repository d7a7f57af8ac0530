from annotator.discourse.models.campaigns import Campaign, Entry, Handover, Review
from annotator.discourse.models.comments import Comment
from annotator.discourse.models.graphs import Alternatives, RelationSet, Revision, StoredGraph
from annotator.discourse.models.predictions import Prediction, UploadedParser

__all__ = [
    "Alternatives",
    "Campaign",
    "Comment",
    "Entry",
    "Handover",
    "Prediction",
    "RelationSet",
    "Review",
    "Revision",
    "StoredGraph",
    "UploadedParser",
]
