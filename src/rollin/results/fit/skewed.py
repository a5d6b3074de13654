"""The tail of a sum of many small terms, from its first three cumulants."""

import math
from typing import NamedTuple


class Deviation(NamedTuple):
    """How far a sum is above its mean, with its variance and its third cumulant."""

    excess: float
    variance: float
    third: float = 0.0

    def tail(self, step: float = 0.0) -> float:
        """About the chance of a sum at least so high, if sums move by `step`.

        The sum is taken as a scaled Poisson variable with the same cumulants, so that one rare
        event is not mistaken for a miracle. Its tail is from the signed root of the deviance.
        """
        if self.variance <= 0:
            return 1.0
        jump, spread = self.third / self.variance, math.sqrt(self.variance)
        if abs(jump) < 1e-4 * spread:
            return _normal_tail((self.excess - step / 2) / spread)
        # A tie counts in full, which is half a step. The root is off by a sixth of a jump.
        mean = self.variance / jump**2
        count = mean + (self.excess - max(step, abs(jump)) / 2) / jump + 1 / 6
        if count <= 0:
            return 1.0 if jump > 0 else math.exp(-mean)
        deviance = 2 * (count * math.log(count / mean) - count + mean)
        return _normal_tail(math.copysign(math.sqrt(max(0.0, deviance)), (count - mean) * jump))

    def __neg__(self) -> "Deviation":
        return Deviation(-self.excess, self.variance, -self.third)


def _normal_tail(deviations: float) -> float:
    return math.erfc(deviations / math.sqrt(2)) / 2
