"""Time OpenCV's Farnebäck flow on clips: farneback.py CLIP...

Prints JSON with the CPU seconds of the flow calls alone, on one thread. Decoding is not counted.
"""

import json
import sys
import time

import cv2
import numpy as np


def main(clips: list[str]) -> None:
    cv2.setNumThreads(1)
    seconds, pairs = 0.0, 0
    for clip in clips:
        capture = cv2.VideoCapture(clip)
        frames = []
        while (read := capture.read())[0]:
            frames.append(cv2.cvtColor(read[1], cv2.COLOR_BGR2GRAY))
        flow = np.zeros((*frames[0].shape, 2), np.float32)
        start = time.process_time()
        for first, second in zip(frames, frames[1:], strict=False):
            cv2.calcOpticalFlowFarneback(first, second, flow, 0.5, 3, 15, 3, 5, 1.2, 0)
        seconds += time.process_time() - start
        pairs += len(frames) - 1
    print(json.dumps({"seconds": seconds, "count": pairs}))


if __name__ == "__main__":
    main(sys.argv[1:])
