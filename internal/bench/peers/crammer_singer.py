"""Time LIBLINEAR's Crammer-Singer solver: crammer_singer.py X.npy Y.npy COST OBJECTIVE

Prints JSON with the CPU seconds of the quickest run that reaches the objective. The system's library is called
directly, so that reading a text file is not counted. Like ours, its weights are scored at their best multiple.
"""

import ctypes
import ctypes.util
import json
import sys
import time

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
NODE = np.dtype([("index", np.int32), ("value", np.float64)], align=True)
CRAMMER_SINGER = 4


class Problem(ctypes.Structure):
    _fields_ = [
        ("rows", ctypes.c_int),
        ("columns", ctypes.c_int),
        ("y", ctypes.c_void_p),
        ("x", ctypes.c_void_p),
        ("bias", ctypes.c_double),
    ]


class Parameter(ctypes.Structure):
    _fields_ = [
        ("solver", ctypes.c_int),
        ("eps", ctypes.c_double),
        ("cost", ctypes.c_double),
        ("rest", ctypes.c_char * 64),
    ]


def sparse(row: Floats) -> NDArray[np.void]:
    columns = np.flatnonzero(row)
    nodes = np.zeros(len(columns) + 1, NODE)
    nodes["index"] = np.append(columns + 1, -1)
    nodes["value"][:-1] = row[columns]
    return nodes


def objective(w: Floats, x: Floats, y: NDArray[np.int64], cost: float) -> float:
    scores, rows = x @ w.T, np.arange(len(y))
    truth = scores[rows, y]
    scores[rows, y] = -np.inf
    margins, norm = truth - scores.max(axis=1), float((w * w).sum())
    return min(float(t * t * norm / 2 + cost * np.maximum(0, 1 - t * margins).sum()) for t in np.linspace(0.5, 2, 1501))


def main(x: Floats, y: Floats, cost: float, target: float) -> None:
    library = ctypes.CDLL(ctypes.util.find_library("linear"))
    library.train.restype = ctypes.c_void_p
    library.get_decfun_coef.restype = ctypes.c_double
    quiet = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(lambda _: None)
    library.set_print_string_function(quiet)

    rows = [sparse(row) for row in x]
    pointers = np.array([row.ctypes.data for row in rows], np.uintp)
    problem = Problem(len(y), x.shape[1], y.ctypes.data, pointers.ctypes.data, -1)
    labels = np.zeros(len(set(y)), np.int32)
    for eps in 2 * 0.7 ** np.arange(25):
        start = time.process_time()
        model = ctypes.c_void_p(
            library.train(ctypes.byref(problem), ctypes.byref(Parameter(CRAMMER_SINGER, eps, cost)))
        )
        seconds = time.process_time() - start
        library.get_labels(model, ctypes.c_void_p(labels.ctypes.data))
        w = np.array(
            [[library.get_decfun_coef(model, j + 1, int(k)) for j in range(x.shape[1])] for k in labels.argsort()]
        )
        if (reached := objective(w, x, y.astype(np.int64), cost)) <= target:
            print(json.dumps({"seconds": seconds, "quality": reached}))
            return
    sys.exit(f"LIBLINEAR did not reach the objective {target}")


if __name__ == "__main__":
    main(np.load(sys.argv[1]).astype(float), np.load(sys.argv[2]).astype(float), float(sys.argv[3]), float(sys.argv[4]))
