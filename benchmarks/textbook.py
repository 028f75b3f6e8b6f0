"""The yardstick: the papers' methods written straight from the textbook, with no thought for speed
beyond using NumPy, SciPy, OpenCV and scikit-learn well. It shares no code with Tegata.

    python benchmarks/textbook.py palm|face FOLDER_OF_REGIONS

Prints its timings as JSON.
"""

import json
import sys
import warnings
from itertools import pairwise
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np
import scipy.fft
from sklearn.decomposition import KernelPCA
from sklearn.mixture import GaussianMixture


class TextbookPoc:
    """Takita et al. (2004): 13x13 points followed down three layers, by band-limited POC of 32x32 blocks."""

    points = np.array([(y, x) for y in range(32, 129, 8) for x in range(32, 129, 8)])
    window = np.float32(np.outer(np.hanning(34)[1:33], np.hanning(34)[1:33]))
    passed = np.float32((abs(np.fft.fftfreq(32))[:, None] <= 0.25) & (np.fft.rfftfreq(32) <= 0.25))

    def prepare(self, region):
        layers = (
            cv2.resize(np.float32(region), (side, side), interpolation=cv2.INTER_AREA)
            for side in (160, 80, 40)
        )
        return [
            np.lib.stride_tricks.sliding_window_view(np.pad(each, 16, "reflect"), (32, 32)) for each in layers
        ]

    def displacements(self, reference, probe):
        moves = np.zeros((1, 2), int)
        for depth in (2, 1, 0):
            here = np.array([[20, 20]]) if depth == 2 else self.points // 2**depth
            there = (here + 2 * moves).clip(0, len(probe[depth]) - 1)
            moves = there - here + self._lags(reference[depth][*here.T], probe[depth][*there.T])
        return moves

    def _lags(self, ours, theirs):
        cross = self._spectra(theirs) * np.conj(self._spectra(ours))
        surfaces = scipy.fft.irfft2(self.passed * cross / np.maximum(np.abs(cross), 1e-9))
        lags = np.column_stack(np.unravel_index(surfaces.reshape(len(ours), -1).argmax(axis=1), (32, 32)))
        return np.where(lags < 16, lags, lags - 32)

    def _spectra(self, blocks):
        return scipy.fft.rfft2(self.window * (blocks - blocks.mean(axis=(1, 2))[:, None, None]))


class TextbookSift:
    """The paper's script, with OpenCV in the place of VLFeat."""

    def prepare(self, region):
        stretched = cv2.normalize(region, None, 0, 255, cv2.NORM_MINMAX)
        keypoints, descriptors = cv2.SIFT.create(0, 3, 3 / 255, 10).detectAndCompute(stretched, None)
        return cv2.KeyPoint.convert(keypoints), descriptors

    def displacements(self, reference, probe):
        nearest = cv2.BFMatcher().knnMatch(reference[1], probe[1], 2)
        clear = [(a.queryIdx, a.trainIdx) for a, b in nearest if b.distance**2 > 1.3 * a.distance**2]
        ours, theirs = np.array(clear, int).reshape(-1, 2).T
        return probe[0][theirs] - reference[0][ours]


def read_some(folder, count, side):
    """Return up to `count` images of a folder in random order, grey and square."""
    paths = np.random.default_rng(0).permutation(sorted(Path(folder).glob("*/*")))[:count]
    images = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths)
    return [cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA) for image in images]


def time_palms(folder):
    regions, timings = read_some(folder, 400, 160), {}
    for name, method in (("sift", TextbookSift()), ("poc", TextbookPoc())):
        pairs = list(pairwise(map(method.prepare, regions)))
        start = perf_counter()
        found = [method.displacements(*pair) for pair in pairs]
        timings[f"{name}_count_us"] = (perf_counter() - start) / len(pairs) * 1e6
        for each in found:
            if len(each) >= 5:
                GaussianMixture(5, covariance_type="diag", init_params="k-means++", random_state=0).fit(each)
        timings[f"{name}_fused_us"] = (perf_counter() - start) / len(pairs) * 1e6
    return timings


def time_faces(folder):
    """Kernel PCA with whichever of its solvers is fastest, then the last 100 faces as queries, one by one."""
    faces = np.reshape(read_some(folder, 2000, 64), (-1, 4096)) / 255
    enrolled, queries = np.split(faces - faces.mean(axis=0), [-100])
    fit_times = []
    for solver in ("randomized", "arpack", "dense"):
        start = perf_counter()
        model = KernelPCA(n_components=120, kernel="rbf", eigen_solver=solver).fit(enrolled)
        fit_times.append(perf_counter() - start)
    start = perf_counter()
    for query in queries:
        model.transform(query.reshape(1, -1))
    return {"fit_s": min(fit_times), "query_us": (perf_counter() - start) / len(queries) * 1e6}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # Freeing one large block makes glibc keep its heap, which spares the FFTs their page faults.
    np.zeros(2**25 - 2**20, np.uint8).fill(1)
    print(json.dumps({"palm": time_palms, "face": time_faces}[sys.argv[1]](sys.argv[2])))
