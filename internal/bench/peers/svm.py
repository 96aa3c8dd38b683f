"""Time LIBSVM's Gaussian SVM at C = 1: svm.py TRAIN TEST GAMMA

Prints JSON with the CPU seconds of training and of prediction, and the accuracy. The system's library is called
directly, so that neither starting a program nor reading its text is counted.
"""

import ctypes
import ctypes.util
import json
import sys
import time

import numpy as np
from sklearn.datasets import load_svmlight_files

from crammer_singer import sparse

GAUSSIAN = 2
CACHE_MB = 256


class Problem(ctypes.Structure):
    _fields_ = [("rows", ctypes.c_int), ("y", ctypes.c_void_p), ("x", ctypes.c_void_p)]


class Parameter(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int) for name in ("task", "kernel", "degree")),
        *((name, ctypes.c_double) for name in ("gamma", "offset", "cache", "eps", "cost")),
        ("weight_count", ctypes.c_int),
        *((name, ctypes.c_void_p) for name in ("weight_labels", "weights")),
        *((name, ctypes.c_double) for name in ("nu", "p")),
        *((name, ctypes.c_int) for name in ("shrinking", "probability")),
    ]


def main(train: str, test: str, gamma: float) -> None:
    library = ctypes.CDLL(ctypes.util.find_library("svm"))
    library.svm_train.restype = ctypes.c_void_p
    library.svm_predict.restype = ctypes.c_double
    quiet = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(lambda _: None)
    library.svm_set_print_string_function(quiet)

    x, y, test_x, test_y = load_svmlight_files([train, test])
    rows, queries = ([sparse(row) for row in m.toarray()] for m in (x, test_x))
    pointers = np.array([row.ctypes.data for row in rows], np.uintp)
    query_pointers = [ctypes.c_void_p(row.ctypes.data) for row in queries]
    problem = Problem(len(y), y.ctypes.data, pointers.ctypes.data)
    parameter = Parameter(kernel=GAUSSIAN, gamma=gamma, cache=CACHE_MB, eps=1e-3, cost=1, shrinking=1)

    start = time.process_time()
    model = ctypes.c_void_p(library.svm_train(ctypes.byref(problem), ctypes.byref(parameter)))
    trained = time.process_time()
    labels = [library.svm_predict(model, query) for query in query_pointers]
    end = time.process_time()
    print(json.dumps({"training": trained - start, "prediction": end - trained, "accuracy": np.mean(labels == test_y)}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
