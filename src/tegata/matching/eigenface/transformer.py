"""Eigenfaces and kernel eigenfaces as a scikit-learn transformer."""

import math
from numbers import Integral, Real
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from tegata._support.arrays import Floats
from tegata.matching.eigenface.exactness import narrowed
from tegata.matching.eigenface.kernels import KERNELS
from tegata.matching.eigenface.parameters import EIGENFACE
from tegata.matching.eigenface.subspace import fit_subspace


class Eigenfaces(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Project faces, one in each row, on their principal components (Kitayama and Kiya 2018).

    The features are those of scikit-learn's `KernelPCA` on centred pixels. For whole numbers from 0 to
    255, they are the same to the last bit for plain images and for EtC images under one key.

    Args:
        n_components: The paper's M. Fewer are kept if the faces span fewer dimensions.
        kernel: "linear" for x.y, "poly" for (gamma x.y + coef0) ** degree, or "rbf" for
            exp(-gamma |x - y| ** 2), where x and y are measured from the mean face.
        gamma: By default, one over the mean squared distance between the faces.
        degree: Of the polynomial.
        coef0: Its constant.
        max_faces: From more faces than this, so many are taken at even steps, which bounds time and memory.
        image_shape: The (height, width) of a face. By default it is square, if the row's length allows.

    Attributes:
        n_components_: How many components were kept.
        eigenvalues_: (n_components_,) of the centred kernel matrix, falling.
        gamma_: The gamma in use.
        mean_face_: (height, width).
        eigenfaces_: (n_components_, height, width) of unit length. Only the linear kernel has them.

    Example:
        >>> import numpy as np
        >>> faces = np.random.default_rng(0).integers(0, 256, (30, 64 * 64))
        >>> model = Eigenfaces(5, kernel="linear").fit(faces)
        >>> model.transform(faces).shape, model.eigenfaces_.shape
        ((30, 5), (5, 64, 64))
    """

    def __init__(
        self,
        n_components: int = EIGENFACE.components,
        *,
        kernel: str = EIGENFACE.kernel,
        gamma: float | None = None,
        degree: int = EIGENFACE.degree,
        coef0: float = 1.0,
        max_faces: int = EIGENFACE.max_faces,
        image_shape: tuple[int, int] | None = None,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.max_faces = max_faces
        self.image_shape = image_shape

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the components of (faces, pixels). `y` is ignored."""
        if self.kernel not in KERNELS:
            raise ValueError(f"There is no kernel {self.kernel!r}. Choose from {', '.join(KERNELS)}.")
        for name, least in (("n_components", 1), ("degree", 1), ("max_faces", 2)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        check_scalar(self.coef0, "coef0", Real, min_val=0)
        if self.gamma is not None:
            check_scalar(self.gamma, "gamma", Real, min_val=0, include_boundaries="neither")
        self._subspace = fit_subspace(
            narrowed(validate_data(self, X, ensure_min_samples=2)),
            self.n_components,
            self.kernel,
            gamma=self.gamma,
            degree=self.degree,
            coef0=self.coef0,
            max_faces=self.max_faces,
        )
        self.eigenvalues_ = self._subspace.eigenvalues
        self.gamma_ = self._subspace.kernel.gamma
        self.n_components_ = self._n_features_out = len(self.eigenvalues_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the (faces, n_components_) features. A face's do not depend on the others in `X`."""
        check_is_fitted(self)
        return self._subspace.project(narrowed(validate_data(self, X, reset=False)))[0]

    @property
    def mean_face_(self) -> Floats:
        check_is_fitted(self)
        return self._as_images(self._subspace.faces.mean(axis=0))

    @property
    def eigenfaces_(self) -> Floats:
        check_is_fitted(self)
        subspace = self._subspace
        if subspace.kernel.name != "linear":
            raise AttributeError('Only kernel="linear" has components that are images.')
        return self._as_images(subspace.axes @ (subspace.faces - subspace.faces.mean(axis=0)))

    def _as_images(self, rows: Floats) -> Floats:
        length = rows.shape[-1]
        side = math.isqrt(length)
        shape = self.image_shape or ((side, side) if side**2 == length else (1, length))
        return rows.reshape(*rows.shape[:-1], *shape)
