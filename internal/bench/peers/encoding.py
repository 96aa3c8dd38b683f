"""Time the sums behind an encoding: encoding.py ROWS.npy SUMS.npy CENTRES.npy [VARIANCES WEIGHTS MEAN AXES]

With centres alone it counts the rows nearest to each. With a mixture it projects the rows, and sums each Gaussian's
posteriors and moments. Prints JSON with the CPU seconds, on one thread, and the cosine between its sums and ours.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture

Floats = NDArray[np.float32]
# Rows are scored in batches that stay in the cache, which is quicker than all at once.
BATCH = 1024


def words(rows: Floats, centres: Floats) -> Floats:
    return np.bincount(pairwise_distances_argmin(rows, centres), minlength=len(centres)).astype(np.float32)


def fisher(rows: Floats, centres: Floats, variances: Floats, weights: Floats, mean: Floats, axes: Floats) -> Floats:
    mixture = GaussianMixture(len(centres), covariance_type="diag")
    mixture.weights_, mixture.means_, mixture.precisions_cholesky_ = weights[0], centres, variances**-0.5
    sums = np.zeros((len(centres), 1 + 2 * len(axes)), np.float32)
    for first in range(0, len(rows), BATCH):
        x = (rows[first : first + BATCH] - mean) @ axes.T
        sums += mixture.predict_proba(x).T @ np.hstack([np.ones_like(x[:, :1]), x, x * x])
    return sums.ravel()


def main(files: list[str]) -> None:
    rows, ours, *book = (np.load(file) for file in files)
    encode = words if len(book) == 1 else fisher
    encode(rows[:100], *book)
    start = time.process_time()
    sums = encode(rows, *book)
    seconds = time.process_time() - start
    print(json.dumps({"seconds": seconds, "quality": float(sums @ ours / np.linalg.norm(sums) / np.linalg.norm(ours))}))


if __name__ == "__main__":
    main(sys.argv[1:])
