"""Kernel principal components of faces (the face paper's section 2.2), centred in feature space too."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata.matching.eigenface.exactness import (
    gram_matrix,
    inner_products,
    ordered_products,
    origin_of,
    solving_repeatably,
)
from tegata.matching.eigenface.kernels import Kernel
from tegata.matching.eigenface.parameters import EIGENFACE

_ROWS_AT_ONCE = 256  # Bounds the memory of a projection.
_NEGLIGIBLE = 1e-12  # Of the kernel matrix's size: a smaller eigenvalue is rounding error.
_LANCZOS_FROM = 6  # Faces for each component. With fewer, the dense solver is faster.


@dataclass(frozen=True, eq=False)
class Subspace:
    """The principal axes of some faces. Only `faces` differs between plain and EtC images.

    Attributes:
        faces: (faces, pixels) those that span it, from `narrowed`.
        kernel: The kernel function.
        squares: (faces,) their squared distances from the mean face.
        product_means: (faces,) the mean of each one's inner products with them all.
        kernel_means: (faces,) the same for the kernel's values.
        eigenvalues: (components,) of the centred kernel matrix, falling and above zero.
        axes: (components, faces) each axis as a sum of the faces: the paper's a, scaled to unit axes.
    """

    faces: NDArray[Any]
    kernel: Kernel
    squares: Floats
    product_means: Floats
    kernel_means: Floats
    eigenvalues: Floats
    axes: Floats

    def project(self, rows: NDArray[Any]) -> tuple[Floats, Floats]:
        """Apply the paper's equation 17 to (rows, pixels) faces.

        Returns:
            The (rows, components) features, and the (rows,) length of each face in the kernel's whole
            feature space, of which the features hold a part.
        """
        features, lengths = np.empty((len(rows), len(self.axes))), np.empty(len(rows))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            features[some], lengths[some] = self._project(rows[some])
        return features, lengths

    def _project(self, rows: NDArray[Any]) -> tuple[Floats, Floats]:
        origin = origin_of(self.faces)
        products = inner_products(rows, self.faces, origin)
        squares = np.square(rows - origin, order="C").sum(axis=1)
        _centre(products, squares, self.product_means)
        values = self.kernel.apply(products, squares[:, None], self.squares)
        own_values = self.kernel.apply(squares.copy(), squares, squares)
        _centre(values, own_values, self.kernel_means)
        return ordered_products(values, self.axes), np.sqrt(own_values.clip(min=0))


def fit_subspace(
    faces: NDArray[Any],
    components: int,
    kernel: str,
    *,
    gamma: float | None = None,
    degree: int = EIGENFACE.degree,
    coef0: float = 1.0,
    max_faces: int = EIGENFACE.max_faces,
) -> Subspace:
    """Find the first axes of (faces, pixels) from `narrowed`. `Eigenfaces` describes the options."""
    faces = faces[np.linspace(0, len(faces) - 1, min(len(faces), max_faces)).round().astype(int)]
    matrix = gram_matrix(faces)
    product_means, squares = matrix.mean(axis=1), matrix.diagonal().copy()
    _centre(matrix, squares, product_means)
    if gamma is None:
        gamma = 1 / (2 * float(squares.mean()) or 1)
    function = Kernel(kernel, gamma, degree, coef0)
    function.apply(matrix, squares[:, None], squares)
    kernel_means, diagonal = matrix.mean(axis=1), matrix.diagonal().copy()
    noise = _NEGLIGIBLE * np.abs(diagonal).sum()
    _centre(matrix, diagonal, kernel_means)
    eigenvalues, vectors = _leading_eigenvectors(matrix, components, noise)
    axes = np.ascontiguousarray(vectors / np.sqrt(eigenvalues)[:, None])
    return Subspace(faces, function, squares, product_means, kernel_means, eigenvalues, axes)


def _centre(products: Floats, squares: Floats, face_means: Floats) -> None:
    """Move the origin to the faces' mean, in place, for (rows, faces) x.y and (rows,) x.x."""
    row_means, mean = products.mean(axis=1), face_means.mean()
    products -= row_means[:, None]
    products -= face_means - mean
    squares -= 2 * row_means - mean


def _leading_eigenvectors(matrix: Floats, count: int, noise: float) -> tuple[Floats, Floats]:
    """Return up to `count` eigenvalues above `noise`, falling, and their vectors as rows."""
    with solving_repeatably():
        if len(matrix) < _LANCZOS_FROM * count or matrix.trace() <= noise:
            values, vectors = np.linalg.eigh(matrix)
        else:
            basis = _rough_eigenvectors(matrix, count)
            values, turn = np.linalg.eigh(basis.T @ (matrix @ basis))  # Rayleigh-Ritz, in full precision.
            vectors = basis @ turn
    kept = np.flatnonzero(values > noise)[::-1][:count]
    vectors = vectors.T[kept]
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1, keepdims=True), axis=1)
    return values[kept], vectors * np.sign(largest)  # The signs that scikit-learn chooses.


def _rough_eigenvectors(matrix: Floats, count: int) -> Floats:
    """Return the leading vectors as columns, to about six digits, by Lanczos iteration.

    Reading the matrix is its cost, so it reads one triangle, in single precision.
    """
    from scipy.linalg.blas import ssymv
    from scipy.sparse.linalg import LinearOperator, eigsh

    single = np.divide(matrix, matrix.diagonal().max(), out=np.empty(matrix.shape, np.float32)).T
    operator = LinearOperator(matrix.shape, lambda vector: ssymv(1, single, vector), dtype=np.float32)
    return eigsh(operator, count, which="LA", rng=0)[1].astype(np.float64)
