"""Time scikit-learn's logistic regression: logistic.py X.npy Y.npy COST OBJECTIVE

Prints JSON with the CPU seconds of the quickest run that reaches the objective.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss


def main(x: NDArray[np.float32], y: NDArray[np.float32], cost: float, target: float) -> None:
    # Two classes share one weight vector here, which is the difference of our two, and has twice their squared norm.
    scale = 2 if len(set(y)) == 2 else 1
    for tolerance in 0.5 ** np.arange(25):
        start = time.process_time()
        model = LogisticRegression(C=scale * cost, fit_intercept=False, tol=tolerance, max_iter=1000).fit(x, y)
        seconds = time.process_time() - start
        reached = (model.coef_**2).sum() / 2 / scale + cost * log_loss(y, model.predict_proba(x), normalize=False)
        if reached <= target:
            print(json.dumps({"seconds": seconds, "quality": float(reached)}))
            return
    sys.exit(f"scikit-learn did not reach the objective {target}")


if __name__ == "__main__":
    main(np.load(sys.argv[1]), np.load(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4]))
