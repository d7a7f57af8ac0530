from annotator.jobs.chores import chore, vigil
from evaluation.play.live.presence import end_abandoned
from evaluation.play.systems import tournaments
from evaluation.play.systems.referee import keep_refereeing

# Importing it registers its task.
__all__ = ["tournaments"]

chore(end_abandoned, often=True)
vigil(keep_refereeing)
