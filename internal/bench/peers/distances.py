"""Time a peer's sums of distances among rows: distances.py X.npy l1|chi2|l2|linear [QUERIES]

With QUERIES, only that many of the first rows are compared with all the rows.
Prints JSON with the CPU seconds and, as the quality, the mean of some values from all over the matrix.
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics.pairwise import additive_chi2_kernel

Matrix = NDArray[np.float32]

SAMPLES = 37


def squared_by_products(a: Matrix, b: Matrix) -> Matrix:
    sums = a @ b.T
    norms = sums.diagonal().copy() if a is b else np.einsum("ij,ij->i", b, b)
    sums *= -2
    sums += norms
    sums += norms[: len(a), None]
    return sums


PEERS: dict[str, Callable[[Matrix, Matrix], Matrix]] = {
    "l1": lambda a, b: pdist(a, "cityblock") if a is b else cdist(a, b, "cityblock"),
    "chi2": additive_chi2_kernel,
    "l2": squared_by_products,
    "linear": lambda a, b: a @ b.T,
}


def main(x: Matrix, distance: str, queries: int | None = None) -> None:
    times: list[float] = []
    while len(times) < 9 and sum(times) < 1.5:
        start = time.process_time()
        sums = PEERS[distance](x if queries is None else x[:queries], x)
        times.append(time.process_time() - start)
    flat = (squareform(sums) if sums.ndim == 1 else sums).ravel()
    mean = flat[:: len(flat) // SAMPLES][:SAMPLES].mean(dtype=np.float64)  # scikit-learn's sums are negated
    print(json.dumps({"seconds": float(np.median(times)), "quality": abs(float(mean))}))


if __name__ == "__main__":
    main(np.load(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
