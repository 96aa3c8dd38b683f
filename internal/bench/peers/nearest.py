"""Time a search by ℓ1 distance with SciPy: nearest.py QUERIES.npy ROWS.npy COUNT

Prints JSON with the CPU seconds, and the sum of the distances to each query's COUNT nearest rows.
"""

import json
import sys
import time

import numpy as np
from scipy.spatial.distance import cdist


def main(queries_file: str, rows_file: str, count: str) -> None:
    queries, rows = (np.load(file).astype(np.float64) for file in (queries_file, rows_file))
    start = time.process_time()
    distances = cdist(queries, rows, "cityblock")
    nearest = np.argpartition(distances, int(count))[:, : int(count)]
    seconds = time.process_time() - start
    print(json.dumps({"seconds": seconds, "quality": float(np.take_along_axis(distances, nearest, axis=1).sum())}))


if __name__ == "__main__":
    main(*sys.argv[1:])
