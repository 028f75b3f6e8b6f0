"""The kernel functions of the face paper (its equations 7 to 9), from inner products of centred faces."""

from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Floats

KERNELS = ("linear", "poly", "rbf")


@dataclass(frozen=True)
class Kernel:
    """x.y, (gamma x.y + coef0) ** degree, or exp(-gamma |x - y| ** 2), by its name in `KERNELS`."""

    name: str
    gamma: float
    degree: int
    coef0: float

    def apply(self, products: Floats, squares: Floats, other_squares: Floats) -> Floats:
        """Turn the products x.y into the kernel's values in place, given x.x and y.y to broadcast."""
        if self.name == "poly":
            products *= self.gamma
            products += self.coef0
            products **= self.degree
        elif self.name == "rbf":
            products *= 2
            products -= squares
            products -= other_squares
            products *= self.gamma
            np.exp(products, out=products)
        return products
