"""Labellers: scoring senses from their glosses and a context."""

from wsd_lib.inventory import Inventory
from wsd_lib.labellers.base import Labeller
from wsd_lib.settings import LabellerSettings
from wsd_lib.text.lexicon import Lexicon

__all__ = ["Labeller", "load_labeller"]


def load_labeller(
    settings: LabellerSettings, inventory: Inventory, lexicon: Lexicon
) -> Labeller | None:
    """Return the labeller that the settings name, fetching its model if need be."""
    if settings.name == "none":
        return None
    if settings.name == "contextual":
        from wsd_lib.labellers.contextual import Contextual

        return Contextual(inventory, settings.encoder)
    if settings.name in ("sgm", "mgm"):
        from wsd_lib.labellers.gloss_model import GlossModel

        return GlossModel(inventory, lexicon, settings)
    from wsd_lib.labellers.overlap import Basile, Hrwe

    return (Hrwe if settings.name == "hrwe" else Basile)(inventory, lexicon, settings)
