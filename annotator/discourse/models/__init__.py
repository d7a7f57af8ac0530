from annotator.discourse.models.campaigns import Campaign, Entry, Handover, Review
from annotator.discourse.models.comments import Comment
from annotator.discourse.models.graphs import Alternatives, RelationSet, Revision, StoredGraph

__all__ = [
    "Alternatives",
    "Campaign",
    "Comment",
    "Entry",
    "Handover",
    "RelationSet",
    "Review",
    "Revision",
    "StoredGraph",
]
