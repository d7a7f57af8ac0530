"""The automatic metrics of utterances. The pages, the API and the command give all of these."""

from evaluation.stats.metrics import bleu, diversity, keywords, world

METRICS = [bleu.BLEU, keywords.PRECISION, keywords.RECALL, world.WORLD, diversity.DIVERSITY]
