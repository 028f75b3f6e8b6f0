"""How well the sides of blocks fit together, judged over all the images that share a pattern.

Side 4 * b + s belongs to block b: s = 0 is its top, and the others follow clockwise.
"""

import math
from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers, Pixels

_RIVALS = 6  # Partners kept for each side.
TREE_DIMENSIONS = 16  # Up to here a k-d tree finds them sooner than a matrix product.
_COSTS_AT_ONCE = 2**23
_GRID_STEP = 8.0  # Grey levels by which the steps on a grid of seams exceed those between.
_SHRINKAGE = 0.05  # Of the mean variance. Keeps the whitening from blowing up noise.
_NOISE = 0.5  # Grey levels of rounding. Below this, one fit is no better than another.


@dataclass(frozen=True, eq=False)
class Links:
    """Proposals to join two sides. All have shape (links,).

    Attributes:
        sides, partners: The two sides.
        mirrored, inverted: How the partner's block must change, relative to the side's.
        weights: The logarithm of how much better this fits than the best partner that was not kept.
    """

    sides: Integers
    partners: Integers
    mirrored: Flags
    inverted: Flags
    weights: Floats

    def __getitem__(self, chosen: Flags | slice) -> "Links":
        return Links(*(values[chosen] for values in vars(self).values()))


def trace_sides(blocks: Floats, reach: float) -> Floats:
    """Predict the values on the border of each block, clockwise.

    Args:
        blocks: (blocks, images, block, block), centred so that inversion is negation.
        reach: How far to continue the slope at the border, in pixels.

    Returns:
        (4 * blocks, images, block), in mixtures of the images.
        Two sides that met in the plain images have nearly equal values.
    """
    rims = np.stack([np.rot90(blocks, side, axes=(2, 3))[:, :, :2] for side in range(4)], axis=1)
    outer, inner = (rims[..., line, :].reshape(-1, *blocks.shape[1:3]) for line in (0, -1))
    slopes = outer - inner
    return _whitening(slopes) @ (outer + reach * slopes)


def _whitening(slopes: Floats) -> Floats:
    """Return the (images, images) mixing under which the slopes (sides, images, block) are uncorrelated.

    Aligned faces repeat each other's edges. Counted once, these no longer drown the fine detail that tells
    a block from its mirror image in the other half of the face.
    """
    samples = slopes.swapaxes(0, 1).reshape(slopes.shape[1], -1)
    variances, axes = np.linalg.eigh(samples @ samples.T / samples.shape[1])
    variances += _SHRINKAGE * variances.mean() + _NOISE**2
    return (axes / np.sqrt(variances / variances.mean())) @ axes.T


def propose_links(profiles: Floats, sides: Integers) -> Links:
    """Return the best few partners of each of these sides, among these sides."""
    forward = profiles[sides].reshape(len(sides), -1)
    backward = profiles[sides, :, ::-1].reshape(len(sides), -1)
    variants = np.concatenate([backward, forward, -backward, -forward])
    costs, found = _nearest(forward, variants, min(_RIVALS + 3, len(variants)))
    variant, partners = divmod(found, len(sides))
    costs += _NOISE**2 * forward.shape[1]
    weights = np.log(costs.max(axis=1, keepdims=True) / costs)
    own = np.broadcast_to(sides[:, None], found.shape)
    links = Links(own, sides[partners], variant % 2 == 1, variant >= 2, weights)
    return links[links.sides // 4 != links.partners // 4]


def roughness(images: Pixels, block: int) -> Floats:
    """Return for each seam of (images, height, width) the step across it, over the steps just beside it.

    That is about 1 where the two blocks belong together.
    """
    ratios = []
    for lying in (images, images.swapaxes(1, 2)):
        steps = _steps(lying).reshape(lying.shape[1] - 1, lying.shape[2] // block, block).mean(axis=2) + 1
        seams = np.arange(block - 1, len(steps), block)
        beside = (steps[seams - 1] + steps[np.minimum(seams + 1, len(steps) - 1)]) / 2
        ratios.append((steps[seams] / beside).ravel())
    return np.concatenate(ratios)


def guess_block(image: Pixels) -> int | None:
    """Return the block size whose grid explains a grey image's steps best, or None if it shows no grid."""
    steps = np.concatenate([_steps(lying[None]).mean(axis=1) for lying in (image, image.T)])
    lines = np.concatenate([np.arange(1, side) for side in image.shape])
    common, fits = math.gcd(*image.shape), {}
    for block in range(2, min(common + 1, max(image.shape))):
        seams = lines % block == 0
        if common % block == 0 and np.quantile(steps[seams], 0.25) > steps[~seams].mean() + _GRID_STEP:
            fits[block] = np.corrcoef(steps, seams)[0, 1]
    return max(fits, key=fits.__getitem__, default=None)


def _steps(images: Pixels) -> Floats:
    """Return the mean difference between each row of (images, height, width) and the next."""
    above, below = images[:, :-1], images[:, 1:]
    return (np.maximum(above, below) - np.minimum(above, below)).mean(axis=0, dtype=np.float32)


def _nearest(queries: Floats, points: Floats, count: int) -> tuple[Floats, Integers]:
    """Return the squared distances and the indices of the points nearest to each query, in no order."""
    if queries.shape[1] <= TREE_DIMENSIONS:
        from scipy.spatial import KDTree

        # A tree cannot split equal points, of which blank areas give thousands.
        jitter = np.random.default_rng(0).normal(0, _NOISE / 10, points.shape)
        distances, found = KDTree(points + jitter).query(queries, count, eps=1)
        return distances**2, found
    norms = np.square(points).sum(axis=1)
    step = max(1, _COSTS_AT_ONCE // len(points))
    nearest, indices = [], []
    for start in range(0, len(queries), step):
        batch = queries[start : start + step]
        costs = norms - 2 * batch @ points.T
        indices.append(np.argpartition(costs, count - 1)[:, :count].copy())
        nearest.append(np.take_along_axis(costs, indices[-1], 1) + np.square(batch).sum(1, keepdims=True))
    return np.concatenate(nearest).clip(0), np.concatenate(indices)
