from annotator.discourse.models.campaigns import Campaign
from annotator.discourse.models.graphs import RelationSet, Revision, StoredGraph

__all__ = ["Campaign", "RelationSet", "Revision", "StoredGraph"]
