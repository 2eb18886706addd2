import pytest
from helpers import write

from wsd_lib.errors import InputError
from wsd_lib.settings import Settings, by_pos, resolve_settings


def test_the_thesis_preset_is_the_thesis():
    thesis = resolve_settings("thesis")
    assert (thesis.labeller.name, thesis.labeller.window, thesis.prior) == ("hrwe", 10, False)
    assert [by_pos(thesis.rules.twsd, pos) for pos in ("verb", "noun", "adverb")] == [
        0.75,
        0.7,
        0.7,
    ]
    assert len(set(thesis.rules.function_words)) == 29
    assert set(thesis.rules.function_words) == set(Settings().rules.function_words)


def test_a_file_changes_only_what_it_names_and_a_preset_starts_anew(tmp_path):
    thesis = resolve_settings("thesis")
    config = write(tmp_path / "c.toml", "\ufeff[Rules]", "Tfre = { N = 2 }")
    changed = resolve_settings(config, base=thesis)
    assert changed.rules.tfre == {"noun": 2, "verb": 4, "adjective": 4, "adverb": 4}
    assert changed.labeller == thesis.labeller
    assert resolve_settings("fast", base=thesis) == resolve_settings("FAST")


def test_a_model_beside_the_config_is_found_from_anywhere(tmp_path):
    vectors = write(tmp_path / "v.txt", "a 1 2")
    config = write(tmp_path / "c.toml", "[labeller]", "vectors = 'v.txt'")
    assert resolve_settings(config).labeller.vectors == str(vectors.resolve())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rules]\ntfree = 3", "Did you mean 'tfre'"),
        ("[rules]\ntsco = 70", r"rules\.tsco"),
        ("[rules]\ntwsd = nan", r"rules\.twsd"),
        ("[labeller]\nname = 'lesk'", "Choose from contextual"),
        ("rules = ", "not valid TOML"),
        ("preset = 'thesys'", "Did you mean 'thesis'"),
    ],
)
def test_bad_settings(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        resolve_settings(write(tmp_path / "c.toml", text))
