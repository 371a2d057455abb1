import numpy as np

from qc.speech.similarity import cluster


def test_clustering_goes_by_the_average_and_survives_ties():
    angles = np.radians([0, 25, 55, 180, 180, 180])
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    assert cluster(points, np.cos(np.radians(35))) == [0, 0, 1, 2, 2, 2]
