"""Time and score one of OpenCV's flows: dense_flow.py farneback|fast|medium PAIR [TRUTH [PAIR TRUTH]...]

All are .npy files. A PAIR is 2 × height × width in grey, and its TRUTH is the flow, over 1e8 where unknown.
Prints JSON with the CPU seconds that all pairs take, on one thread, and their mean end-point error.
"""

import json
import statistics
import sys
import time

import cv2
import numpy as np
from cv2.typing import MatLike

RUNS = 3
UNKNOWN = 1e8


def main(method: str, *files: str) -> None:
    cv2.setNumThreads(1)
    preset = cv2.DISOPTICAL_FLOW_PRESET_FAST if method == "fast" else cv2.DISOPTICAL_FLOW_PRESET_MEDIUM
    dis = cv2.DISOpticalFlow.create(preset)

    def flow(first: MatLike, second: MatLike, field: MatLike) -> MatLike:
        if method == "farneback":
            return cv2.calcOpticalFlowFarneback(first, second, field, 0.5, 3, 15, 3, 5, 1.2, 0)
        # Given an array for the result, DIS would start from the flow in it.
        return dis.calc(first, second, None)  # type: ignore[call-overload, no-any-return]

    seconds, errors = 0.0, []
    for i in range(0, len(files), 2):
        first, second = np.load(files[i]).astype(np.uint8)
        field = np.zeros((*first.shape, 2), np.float32)
        found, runs = flow(first, second, field), []
        for _ in range(RUNS):
            start = time.process_time()
            flow(first, second, field)
            runs.append(time.process_time() - start)
        seconds += statistics.median(runs)
        if i + 1 < len(files):
            true = np.load(files[i + 1])
            known = np.abs(true).max(axis=2) <= UNKNOWN
            errors.append(float(np.linalg.norm(found[known] - true[known], axis=1).mean()))
    print(json.dumps({"seconds": seconds, "quality": statistics.mean(errors or [0])}))


if __name__ == "__main__":
    main(*sys.argv[1:])
