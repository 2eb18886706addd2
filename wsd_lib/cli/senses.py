"""`wsd senses`."""

from argparse import Namespace

from wsd_lib.cli.answers import gloss_beside
from wsd_lib.cli.printing import columns, plain, print_json
from wsd_lib.inventory import Inventory, Word, load_inventory
from wsd_lib.inventory.names import PARTS_OF_SPEECH, lemma_of
from wsd_lib.settings import Settings
from wsd_lib.store.corrections import lexicon_of
from wsd_lib.store.loading import load_rules


def senses(args: Namespace) -> None:
    """List a word's senses, as tagging names them."""
    if args.rules:
        inventory = load_rules(args.rules, args.inventory).inventory
    else:
        inventory = load_inventory(args.inventory or "wordnet")
    term = " ".join(args.word)
    words = inventory.lookup(term) or _inflected(inventory, term) or inventory.require(term)
    if args.json:
        fields = ("gloss", "synset", "offset", "group")
        print_json(
            [
                {"lemma": word.lemma, "pos": word.pos, "sense": sense.key}
                | {name: value for name in fields if (value := getattr(sense, name))}
                for word in words
                for sense in inventory.senses(word)
            ]
        )
        return
    for word in words:
        print(plain(f"{word.lemma} ({word.pos})"))
        rows = [
            (sense.key, sense.synset or "", gloss_beside(sense.key, sense.gloss))
            for sense in inventory.senses(word)
        ]
        print(columns(rows, indent=2))


def _inflected(inventory: Inventory, term: str) -> list[Word]:
    """Return the entries of which this is a form, as `geese` is of `goose`."""
    lexicon, form = lexicon_of(Settings()), lemma_of(term)
    stems = [(stem, pos) for pos in PARTS_OF_SPEECH for stem in lexicon.stems(form, pos)]
    return list(dict.fromkeys(filter(None, (inventory.word(*stem) for stem in stems))))
