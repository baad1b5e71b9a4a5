"""The questions that `configure` asks. Nothing is written here."""

from collections.abc import Sequence

import typer

from openclaw_tools.cli import codex
from openclaw_tools.cli.answers import Answers
from openclaw_tools.cli.display import say
from openclaw_tools.common.errors import suggest
from openclaw_tools.config.credentials import Unavailable, clean_key
from openclaw_tools.config.document import Config
from openclaw_tools.config.profiles import Profiles
from openclaw_tools.config.references import VARIABLE_NAME
from openclaw_tools.providers import grok, kimi, registry
from openclaw_tools.providers.choice import is_detected
from openclaw_tools.providers.kit.provider import Provider

_SKIP = "skip"


def interview(config: Config) -> Answers:
    answers = Answers(search=typer.confirm("Enable web_search?", default=config.search.enabled))
    if answers.search:
        if codex.is_in_use(config):
            current = config.search.openai_codex.enabled
            if typer.confirm("Enable native Codex search?", default=current is not False):
                _enable_codex(answers, config)
            else:
                answers.codex = False
        if not answers.codex or typer.confirm("Set up a separate provider too?", default=True):
            _ask_provider(answers, config)
        if answers.provider == "codex" and not answers.codex:  # the provider runs on the same switch
            _enable_codex(answers, config)
    answers.fetch = typer.confirm("Enable web_fetch?", default=config.fetch.enabled)
    return answers


def _enable_codex(answers: Answers, config: Config) -> None:
    answers.codex = True
    usual = config.search.openai_codex.mode or "cached"
    answers.codex_mode = _choose("Codex search mode", ["cached", "live"], usual)


def _ask_provider(answers: Answers, config: Config) -> None:
    searchers = [provider for provider in registry.all_providers() if provider.can("search")]
    names = sorted(provider.id for provider in searchers)
    for number, name in enumerate(names, 1):
        say(f"{number:4}. {name:16}{_state(registry.find(name), config)}")
    likely = [(config.search.provider or "").strip(), *(p.id for p in searchers if is_detected(p, config))]
    default = next((name for name in likely if name in names), _SKIP)
    if (chosen := _choose("Provider (name, number or skip)", [*names, _SKIP], default, listed=True)) == _SKIP:
        return
    answers.provider, provider = chosen, registry.find(chosen)
    if provider.needs_key:
        _ask_key(answers, provider, config)
    elif not provider.base_url and provider.base_url_env:
        keep = " (blank keeps the current one)" if _is_configured(provider, config) else ""
        answers.base_url = typer.prompt(f"Base URL{keep}", default="", show_default=False).strip() or None
    if chosen == "kimi":
        _ask_kimi(answers, provider, config)
    if chosen == "grok" and config.x_search.enabled is not False:
        answers.x_search = typer.confirm("Enable x_search, for posts on X?", default=True)
        if answers.x_search:
            answers.x_search_model = _ask_model("x_search model", config.x_search.model, grok.DEFAULT_MODEL)


def _state(provider: Provider, config: Config) -> str:
    if provider.id == "codex":
        return "needs `codex login`"
    if not provider.needs_key and (provider.base_url or not provider.base_url_env):
        return "key-free"
    if _is_configured(provider, config):
        return "configured"
    return "needs a key" if provider.needs_key else "needs a base URL"


def _is_configured(provider: Provider, config: Config) -> bool:
    found = config.credential(*(provider.key_sources if provider.needs_key else provider.base_url_sources))
    return found is not None and not isinstance(found.secret, Unavailable)


def _ask_key(answers: Answers, provider: Provider, config: Config) -> None:
    current = config.credential(*provider.key_sources)
    if current and isinstance(current.secret, Profiles) and not current.secret.are_stale():
        say("Using the sign-in that OpenClaw has stored.")
        return
    # One hidden question: whatever a question shows, someone will paste a key into it.
    say("Paste the key, or type $NAME to read it from a variable. Nothing is shown.")
    blank = f"keeps {current.source}" if current else f"uses {provider.env[0]}"
    while True:
        typed = clean_key(typer.prompt(f"API key (blank {blank})", "", hide_input=True, show_default=False))
        name = typed.strip("${}")
        if typed in provider.env or (typed.startswith("$") and VARIABLE_NAME.fullmatch(name)):
            answers.api_key_env = name
            return
        if not typed.startswith("$"):
            answers.api_key = typed or None
            return
        say("Give the name of a variable, in capitals.", fg="red")


def _ask_kimi(answers: Answers, provider: Provider, config: Config) -> None:
    url = config.text(f"{provider.section}.baseUrl", "models.providers.moonshot.baseUrl") or ""
    usual = "cn" if url.rstrip("/") == kimi.REGIONS["cn"] else "global"
    if (region := _choose("Region", list(kimi.REGIONS), usual)) != usual:  # else a custom base URL stays
        answers.region = region


def _ask_model(question: str, current: str | None, usual: str) -> str | None:
    """None for the current one, which the file may give as a `${VAR}`."""
    model: str = typer.prompt(question, current or usual).strip()
    return None if model in (current, "") else model


def _choose(question: str, choices: Sequence[str], default: str, *, listed: bool = False) -> str:
    by_answer = {choice.lower(): choice for choice in choices}
    by_answer |= {str(number): choice for number, choice in enumerate(choices, 1)}
    question = question if listed else f"{question} ({', '.join(choices)})"
    while (answer := typer.prompt(question, default).strip().lower()) not in by_answer:
        say(suggest(answer, choices), fg="red")
    return by_answer[answer]
