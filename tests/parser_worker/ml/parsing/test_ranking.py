import numpy as np

from parser_worker.ml.parsing.decoding import PairScores
from parser_worker.ml.parsing.ranking import likeliest


def test_each_unit_gets_its_typed_links_best_first_without_the_hopeless():
    probabilities = np.array([[0.5, 0.2, 0.3], [0.1, 0.899, 0.001], [0.0, 0.0, 1.0]], dtype=np.float32)
    ranked = likeliest(PairScores(np.array([0, 1, 0]), np.array([2, 2, 1]), probabilities))
    assert [choice[:3] for choice in ranked] == [(0, 1, 1), (1, 2, 0), (0, 2, 1), (0, 2, 0)]
