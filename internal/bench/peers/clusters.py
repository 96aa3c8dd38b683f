"""Time scikit-learn to an objective: clusters.py X.npy kmeans|mixture CLUSTERS OBJECTIVE

The objective is the mean squared distance to the nearest centre, or the mean negative log-likelihood under diagonal
Gaussians. Each way to start is given the fewest rounds that come within a tolerance of it, or as many as it takes to
converge. Prints JSON with the CPU seconds of the quickest that got there, or of the quickest of all if none did, and,
as the quality, the lowest objective at which any stopped.
"""

import json
import sys
import time
import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

Matrix = NDArray[np.float32]

# A share of the squared distance. Twice the log-likelihood for each dimension is the logarithm of such a distance.
TOLERANCE = 1e-3
MOST_ROUNDS = 100


def kmeans(x: Matrix, k: int, goal: float) -> Iterator[tuple[list[BaseEstimator], float, bool]]:
    for start in ("random", "k-means++"):
        centres, reached, rounds = start, np.inf, 0
        while reached > goal * (1 + TOLERANCE) and rounds < MOST_ROUNDS:
            step = KMeans(k, init=centres, n_init=1, max_iter=1, random_state=0).fit(x)
            if step.inertia_ / len(x) >= reached:
                break
            centres, reached, rounds = step.cluster_centers_, step.inertia_ / len(x), rounds + 1
        settings = {"init": start, "n_init": 1, "max_iter": rounds, "random_state": 0}
        ways = [KMeans(k, algorithm=algorithm, **settings) for algorithm in ("lloyd", "elkan")]
        yield ways, reached, reached <= goal * (1 + TOLERANCE)


def mixture(x: Matrix, k: int, goal: float) -> Iterator[tuple[list[BaseEstimator], float, bool]]:
    goal += TOLERANCE * x.shape[1] / 2
    for start in ("k-means++", "kmeans"):
        settings = {"covariance_type": "diag", "init_params": start, "random_state": 0}
        step, reached, rounds = GaussianMixture(k, max_iter=1, warm_start=True, **settings), np.inf, 0
        while reached > goal and rounds < MOST_ROUNDS:
            before, reached, rounds = reached, -step.fit(x).score(x), rounds + 1
            if before - reached < step.tol:
                break
        yield [GaussianMixture(k, max_iter=rounds, **settings)], reached, reached <= goal


def seconds(method: BaseEstimator, x: Matrix) -> float:
    times: list[float] = []
    while len(times) < 9 and sum(times) < 0.3:
        start = time.process_time()
        method.fit(x)
        times.append(time.process_time() - start)
    return float(np.median(times))


def main(x: Matrix, kind: str, k: int, goal: float) -> None:
    warnings.simplefilter("ignore")  # about stopping early
    starts = list({"kmeans": kmeans, "mixture": mixture}[kind](x, k, goal))
    good = [start for start in starts if start[2]] or starts
    quickest = min(seconds(way, x) for ways, _, _ in good for way in ways)
    print(json.dumps({"seconds": quickest, "quality": float(min(reached for _, reached, _ in starts))}))


if __name__ == "__main__":
    main(np.load(sys.argv[1]), sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
