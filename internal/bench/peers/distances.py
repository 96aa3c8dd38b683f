"""Time a peer's sums of distances among rows: distances.py X.npy l1|chi2|l2|linear

Prints JSON with the CPU seconds and, as the quality, the mean over all pairs.
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics.pairwise import additive_chi2_kernel

Matrix = NDArray[np.float32]


def squared_by_products(x: Matrix) -> Matrix:
    products = x @ x.T
    norms = products.diagonal()
    return np.asarray(norms[:, None] + norms - 2 * products)


PEERS: dict[str, Callable[[Matrix], Matrix]] = {
    "l1": lambda x: squareform(pdist(x, "cityblock")),
    "chi2": lambda x: -additive_chi2_kernel(x),
    "l2": squared_by_products,
    "linear": lambda x: x @ x.T,
}


def main(x: Matrix, distance: str) -> None:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        start = time.process_time()
        sums = PEERS[distance](x)
        times.append(time.process_time() - start)
    print(json.dumps({"seconds": float(np.median(times)), "quality": float(sums.mean(dtype=np.float64))}))


if __name__ == "__main__":
    main(np.load(sys.argv[1]), sys.argv[2])
