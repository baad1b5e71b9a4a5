"""What is left in a config of web providers whose plugins are gone."""

from collections.abc import Iterator
from typing import Any

from openclaw_tools.common.json import dig
from openclaw_tools.config.edit.changes import Change, Put, Remove
from openclaw_tools.config.loading import Location
from openclaw_tools.config.paths import is_present
from openclaw_tools.config.tree import PLUGIN_SECTIONS, key_path, mapping_at, walk
from openclaw_tools.providers import registry
from openclaw_tools.providers.choice import PROVIDER_SETTING, has_plugin_record


def stale_entries(document: dict[str, Any], location: Location) -> list[Change]:
    """The file is OpenClaw's too, so a plugin that it has installed, or uses for other work, stays."""
    known = {name for p in registry.all_providers() for name in (p.id, p.plugin)}
    known.update(registry.plugins().broken)
    pinned = str(dig(document, *key_path(PROVIDER_SETTING)) or "").strip()
    plugins = mapping_at(document, "plugins")
    names = [name for name in mapping_at(plugins, "entries") if _settings(plugins, name)]
    if has_plugin_record(pinned, document):
        names.append(pinned)
    absent = [n for n in dict.fromkeys(names) if n not in known and not _is_installed(n, plugins, location)]
    unpin = [
        Remove(path, f"no plugin provides {name}")
        for path in map(key_path, (PROVIDER_SETTING, "tools.web.fetch.provider"))
        if (name := str(dig(document, *path)).strip()) in absent
    ]
    return [*unpin, *_removals([name for name in absent if not _does_other_work(name, document)], plugins)]


def _settings(plugins: object, name: str) -> set[str]:
    return set(mapping_at(plugins, "entries", name, "config"))


def _does_other_work(name: str, document: dict[str, Any]) -> bool:
    return (
        not _settings(document.get("plugins"), name).issubset(PLUGIN_SECTIONS)
        or name in {*mapping_at(document, "channels"), *mapping_at(document, "models", "providers")}
        or any(str(value).startswith(f"{name}/") for _, value in walk(document.get("agents"), ()))
    )


def _is_installed(name: str, plugins: object, location: Location) -> bool:
    recorded = dig(plugins, "installs", name, "installPath")
    if isinstance(recorded, str) and is_present(location.paths.expand(recorded)):
        return True
    loaded = dig(plugins, "load", "paths")
    if isinstance(loaded, list) and any(is_present(location.paths.expand(str(path))) for path in loaded):
        return True  # as far as we can tell: any of those folders may hold it
    return is_present(location.paths.state / "extensions" / name)


def _removals(stale: list[str], plugins: object) -> Iterator[Change]:
    for section in ("entries", "installs"):
        present = mapping_at(plugins, section)
        yield from (Remove(("plugins", section, name), "not installed") for name in stale if name in present)
    if isinstance(allowed := dig(plugins, "allow"), list):
        kept = [name for name in allowed if name not in stale]
        if kept and kept != allowed:  # an empty list would allow every plugin
            yield Put(("plugins", "allow"), kept)
