"""Time and score one of OpenCV's flows: dense_flow.py farneback|fast|medium FRAMES.npy [TRUTH.npy]

FRAMES is clips × frames × height × width in grey, and TRUTH the first pair's flow, over 1e9 where unknown.
Prints JSON with the median CPU seconds of the flow calls, on one thread, and the mean end-point error.
"""

import json
import statistics
import sys
import time

import cv2
import numpy as np
from cv2.typing import MatLike

RUNS = 3
UNKNOWN = 1e9


def main(method: str, frames: str, truth: str = "") -> None:
    cv2.setNumThreads(1)
    clips = np.load(frames).astype(np.uint8)
    pairs = [(clip[i], clip[i + 1]) for clip in clips for i in range(len(clip) - 1)]
    preset = cv2.DISOPTICAL_FLOW_PRESET_FAST if method == "fast" else cv2.DISOPTICAL_FLOW_PRESET_MEDIUM
    dis = cv2.DISOpticalFlow.create(preset)
    field = np.zeros((*clips.shape[2:], 2), np.float32)

    def flow(first: MatLike, second: MatLike) -> MatLike:
        if method == "farneback":
            return cv2.calcOpticalFlowFarneback(first, second, field, 0.5, 3, 15, 3, 5, 1.2, 0)
        # Given an array for the result, DIS would start from the flow in it.
        return dis.calc(first, second, None)  # type: ignore[call-overload, no-any-return]

    error = 0.0
    found = flow(*pairs[0])
    if truth:
        true = np.load(truth)
        known = np.abs(true).max(axis=2) <= UNKNOWN
        error = float(np.linalg.norm(found[known] - true[known], axis=1).mean())
    seconds = []
    for _ in range(RUNS):
        start = time.process_time()
        for pair in pairs:
            flow(*pair)
        seconds.append(time.process_time() - start)
    print(json.dumps({"seconds": statistics.median(seconds), "quality": error, "count": len(pairs)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
