"""A small network that guesses the few dependency labels that finding words needs.

It reads the token vectors of the one pipeline that it was fitted to, and spares that one's parse.
"""

from pathlib import Path

import numpy as np

from wsd_lib.support.arrays import Floats

FILE = Path(__file__).parent / "english" / "labels.npz"
LAYERS = ("hidden", "hidden_bias", "output", "output_bias")
# Each label that is guessed, and those that it stands for as well.
GUESSED = {
    "": (),
    "aux": ("auxpass",),
    "amod": (),
    "acomp": (),
    "prt": (),
    "dobj": ("nsubj", "nsubjpass", "pobj"),
}


def layers_for(identity: str) -> list[Floats]:
    """Return the network's `LAYERS`, or none if it was fitted to another pipeline."""
    with np.load(FILE) as stored:
        is_own = stored["identity"] == identity
        return [stored[name].astype(np.float32) for name in LAYERS] if is_own else []
