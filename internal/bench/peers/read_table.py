"""Time reading a table, and check it against what we read: read_table.py FORMAT FILE OURS.npy

Prints JSON with the CPU seconds of the quickest of three readings.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import ArrayLike
from sklearn.datasets import load_svmlight_file


def read(form: str, file: str) -> ArrayLike:
    if form == "CSV":
        return np.loadtxt(file, np.float32, delimiter=",", skiprows=1)[:, 1:]
    if form == ".npz":
        return np.asarray(dict(np.load(file))["X"])
    return np.asarray(load_svmlight_file(file, dtype=np.float32)[0].toarray())


def main(form: str, file: str, ours: str) -> None:
    times = []
    for _ in range(3):
        start = time.process_time()
        x = read(form, file)
        times.append(time.process_time() - start)
    if not np.array_equal(x, np.load(ours)):
        sys.exit("the values differ from ours")
    print(json.dumps({"seconds": min(times)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
