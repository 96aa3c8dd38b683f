"""Time OpenCV's SIFT on given patches: sift.py IMAGE.npy ROWS.npy

IMAGE is 1 × height × width in grey. A row is a patch's x, y and side in pixels, and then our RootSIFT of it.
Prints JSON with the CPU seconds, on one thread, and the mean cosine between its RootSIFT and ours.
"""

import json
import math
import sys
import time

import cv2
import numpy as np

# A descriptor is 4 cells wide, and a cell is 1.5 times the keypoint's size.
SIDE_OVER_SIZE = 6
# The size of a keypoint in the first layer of octave 0.
BASE_SIZE = 3.2


def keypoint(x: float, y: float, side: float) -> cv2.KeyPoint:
    """Place a patch in the coarsest octave that resolves it, where OpenCV is quickest."""
    size = side / SIDE_OVER_SIZE
    return cv2.KeyPoint(x - 0.5, y - 0.5, size, 0, 0, max(0, math.floor(math.log2(size / BASE_SIZE))))


def main(image_file: str, rows_file: str) -> None:
    cv2.setNumThreads(1)
    image, rows = np.load(image_file)[0].astype(np.uint8), np.load(rows_file)
    keypoints, sift = [keypoint(*row) for row in rows[:, :3].tolist()], cv2.SIFT.create()
    sift.compute(image, keypoints[:100])
    start = time.process_time()
    found = np.asarray(sift.compute(image, keypoints)[1])
    seconds = time.process_time() - start
    # OpenCV's directions turn the other way.
    found = found.reshape(-1, 16, 8)[:, :, -np.arange(8)].reshape(-1, 128)
    textured = found.any(axis=1)
    root = np.sqrt(found[textured] / found[textured].sum(axis=1, keepdims=True))
    print(json.dumps({"seconds": seconds, "quality": float((root * rows[textured, 3:]).sum(axis=1).mean())}))


if __name__ == "__main__":
    main(*sys.argv[1:])
