"""A game that has imported labels, and no imported graph to hold them, gets a graph for that.

It has a unit for each message and each run of moves. That it has no links says nothing, so whatever
counts, learns from or starts from imported links or units leaves it out: `.exclude(LABELS_ONLY)`.
"""

from django.db.models import Q

DIGEST = "labels only"  # in place of a file's, so a game has at most one
LABELS_ONLY = Q(digest=DIGEST)
