"""Time scikit-learn's GridSearchCV on the candidates of a run: grid_search.py TRAIN TEST METRICS.json

Prints JSON with the CPU seconds of searching, refitting and scoring, and the test accuracy.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.datasets import load_svmlight_files
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

# As in 'kinema train'.
FOLDS = 4
SELECTION_ROWS = 2048
FOLD_TOLERANCE = 0.01


def settings(candidate: dict[str, Any]) -> dict[str, list[Any]]:
    gamma = candidate.get("gamma", 1)
    kernel = {"l2": "rbf", "linear": "linear", "l1": partial(laplacian_kernel, gamma=gamma)}[candidate["distance"]]
    return {"kernel": [kernel], "gamma": [gamma], "C": [candidate["cost"]]}


def main(train: str, test: str, metrics: Path) -> None:
    x, y, test_x, test_y = load_svmlight_files([train, test])
    x, test_x = x.toarray(), test_x.toarray()
    grid = [settings(candidate) for candidate in json.loads(metrics.read_text())["candidates"]]
    folds = list(StratifiedKFold(FOLDS).split(x[:SELECTION_ROWS], y[:SELECTION_ROWS]))
    start = time.process_time()
    search = GridSearchCV(SVC(cache_size=256, tol=FOLD_TOLERANCE), grid, cv=folds, refit=False).fit(x, y)
    accuracy = SVC(cache_size=256, **search.best_params_).fit(x, y).score(test_x, test_y)
    print(json.dumps({"seconds": time.process_time() - start, "quality": accuracy}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
