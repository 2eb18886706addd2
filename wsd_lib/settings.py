"""Settings: their defaults, the presets, and users' TOML files. docs/settings.md explains each."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, field

from wsd_lib.errors import InputError, suggest
from wsd_lib.inventory.names import part_of_speech
from wsd_lib.labellers import LABELLERS, LabellerSettings
from wsd_lib.rules.templates import TEMPLATES
from wsd_lib.support.files import read_text
from wsd_lib.text.english.patterns import FUNCTION_WORD_COLLOCATIONS

PRESETS = Path(__file__).parent / "conf"

Pos = Literal["noun", "verb", "adjective", "adverb"]
Share = Annotated[float, Meta(ge=0, le=1)]
Cosine = Annotated[float, Meta(ge=-1, le=1)]
Positive = Annotated[int, Meta(ge=1)]

T = TypeVar("T")


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table in a settings file."""


class TextSettings(Section, frozen=True):
    """How text is analysed."""

    parser: str = "en_core_web_sm"
    parse: bool = True


class RuleSettings(Section, frozen=True):
    """How labelled occurrences become rules."""

    templates: tuple[str, ...] = tuple(TEMPLATES)
    reliability: Literal["probability", "cosine"] = "probability"
    twsd: Cosine | dict[Pos, Cosine] = 0.3
    tfre: Positive | dict[Pos, Positive] = 3
    tsco: Share | dict[Pos, Share] = 0.2
    function_words: tuple[str, ...] = FUNCTION_WORD_COLLOCATIONS
    informative_only: bool = True
    given: tuple[Literal["definitions", "synonyms"], ...] = ("definitions", "synonyms")
    topics: Positive = 1000  # the most topic rules of one sense
    vectors: bool = True
    examples: Annotated[int, Meta(ge=0, le=20)] = 2


class TaggingSettings(Section, frozen=True):
    """How an answer is reached."""

    combine: Literal["evidence", "rules-first"] = "evidence"
    min_confidence: Share = 0.0
    keep_unlisted: bool = False
    dependencies: bool | None = None  # whether mined dependency rules apply
    closed: bool | None = None  # whether the inventory is complete; by default a glossary is not


class Settings(Section, frozen=True):
    """Everything that a preset or a TOML file can set."""

    prior: bool = True
    text: TextSettings = field(default_factory=TextSettings)
    labeller: LabellerSettings = field(default_factory=LabellerSettings)
    rules: RuleSettings = field(default_factory=RuleSettings)
    tagging: TaggingSettings = field(default_factory=TaggingSettings)

    @property
    def closed(self) -> bool | None:
        """Short for `tagging.closed`."""
        return self.tagging.closed

    def updated(self, changes: Mapping[str, Any], source: str = "the options") -> "Settings":
        """Return a copy with nested `changes`, in which None changes nothing."""
        merged = _merge(msgspec.to_builtins(self), changes, source, "")
        try:
            settings = msgspec.convert(merged, Settings, strict=False)  # "4" is 4
        except msgspec.ValidationError as error:
            raise InputError(_explain(str(error), source)) from None
        for key, names, registry in (
            ("labeller.name", [settings.labeller.name], LABELLERS),
            ("rules.templates", settings.rules.templates, TEMPLATES),
        ):
            if unknown := [name for name in names if name not in registry]:
                raise InputError(
                    f"Bad value for {key} in {source}: {unknown[0]!r}. "
                    f"Choose from {', '.join(registry)}."
                )
        return settings


def resolve_settings(
    config: str | Path | Settings | None = None,
    labeller: str | None = None,
    base: Settings | None = None,
) -> Settings:
    """Lay a TOML file, then a labeller's name, over `base`. A preset starts from the defaults."""
    settings = config if isinstance(config, Settings) else _with_file(base or Settings(), config)
    return settings.updated({"labeller": {"name": labeller}}, "--labeller")


def by_pos(threshold: T | Mapping[Pos, T], pos: str) -> T:
    """Return a threshold's value for one part of speech."""
    return threshold[pos] if isinstance(threshold, Mapping) else threshold  # type: ignore[index]


def presets_by_name() -> dict[str, Path]:
    """Return the presets' files. `default` has none."""
    return {file.stem: file for file in PRESETS.glob("*.toml")}


def _with_file(base: Settings, config: str | Path | None, presets_only: bool = False) -> Settings:
    if config is None:
        return base
    presets = presets_by_name()
    if str(config).lower() == "default":
        return Settings()
    path = presets.get(str(config).lower(), Path(config))
    if not path.is_file() or (presets_only and path not in presets.values()):
        raise InputError(
            f"The config {config} is neither a file nor a preset "
            f"(default, {', '.join(sorted(presets))}).{suggest(str(config), presets)}"
        )
    try:
        changes = {k.lower(): v for k, v in tomllib.loads(read_text(path, "config")).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The config {path} is not valid TOML: {error}.") from None
    preset = changes.pop("preset", None)
    base = Settings() if path in presets.values() else base
    settings = _with_file(base, preset and str(preset), presets_only=True).updated(
        changes, str(path)
    )

    def located(name: str) -> str:
        # A store remembers these, and is used from any working folder.
        paths = [folder / Path(name).expanduser() for folder in (path.parent, Path())]
        return next((str(found.resolve()) for found in paths if name and found.exists()), name)

    models = {name: located(getattr(settings.labeller, name)) for name in ("encoder", "vectors")}
    return settings.updated({"labeller": models, "text": {"parser": located(settings.text.parser)}})


def _merge(old: dict[str, Any], new: Mapping[str, Any], source: str, at: str) -> dict[str, Any]:
    merged = dict(old)
    for typed, value in new.items():
        key = typed.lower().replace("-", "_")
        if at.count(".") == 2:
            key = part_of_speech(key) or key
        if key not in old:
            raise InputError(
                f"Unknown setting {at + typed!r} in {source}.{suggest(key, old)} "
                f"Known here: {', '.join(old)}."
            )
        if isinstance(value, Mapping) and at == "rules." and key in ("twsd", "tfre", "tsco"):
            current = {pos: by_pos(old[key], pos) for pos in get_args(Pos)}
            value = _merge(current, value, source, f"{at}{key}.")
        elif isinstance(value, Mapping) and isinstance(old[key], dict):
            value = _merge(old[key], value, source, f"{at}{key}.")
        elif isinstance(value, str) and key in ("name", "reliability", "combine"):
            value = value.strip().lower()
        if value is not None:
            merged[key] = value
    return merged


def _explain(error: str, source: str) -> str:
    problem, _, place = error.partition(" - at ")
    place = re.sub(r"\[.*", "", place.strip("`$."))
    choices = {
        "labeller.expand": ("hypernyms", "hyponyms", "synonyms", "examples"),
        "rules.given": ("definitions", "synonyms"),
        "rules.reliability": ("probability", "cosine"),
        "tagging.combine": ("evidence", "rules-first"),
    }.get(place)
    hint = f"Choose from {', '.join(choices)}." if choices else "See docs/settings.md."
    return f"Bad value for {place} in {source}: {problem.replace('enum ', '')}. {hint}"
