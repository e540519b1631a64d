"""`verify`."""

from stylecode.outputs import Target
from stylecode.tables import verify as claims
from stylecode.tables.verify import Verification


def verify(config: Target) -> Verification:
    """Recompute a source's claims from its other figures, within the rounding of those.

    A claim that fails raises nothing: see the result's `failures`.

    Args:
        config: The path of a YAML config with claims, or the bundled name "claims".
    """
    return claims.verify(config)
