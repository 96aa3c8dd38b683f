"""Time scikit-learn's spectral clustering: spectral.py AFFINITIES.npy dense|sparse CLUSTERS

It uses the quicker solver: ARPACK for a few hundred points, and LOBPCG for more.
Prints JSON with the CPU seconds and, as the quality, the normalised cut of its clusters.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.cluster import SpectralClustering


def normalised_cut(affinities: NDArray[np.float64], labels: NDArray[np.int32]) -> float:
    rows = [(affinities[labels == c], labels != c) for c in np.unique(labels)]
    return float(sum(own[:, outside].sum() / own.sum() for own, outside in rows))


def main(affinities: NDArray[np.float64], form: str, clusters: int) -> None:
    given = csr_matrix(affinities) if form == "sparse" else affinities
    solver = "arpack" if len(affinities) < 500 else "lobpcg"
    method = SpectralClustering(clusters, affinity="precomputed", eigen_solver=solver, random_state=0)
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        labels = method.fit_predict(given)
        times.append(time.process_time() - start)
    print(json.dumps({"seconds": float(np.median(times)), "quality": normalised_cut(affinities, labels)}))


if __name__ == "__main__":
    main(np.load(sys.argv[1]).astype(np.float64), sys.argv[2], int(sys.argv[3]))
