"""What routing needs to know of a model, in no framework's terms."""

import re
from dataclasses import KW_ONLY, dataclass, field

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.output.fields import host_of, web_url

RESPONSES = "openai-responses"
CHATGPT = "openai-chatgpt-responses"
APP_SERVER = "codex-app-server"
COMPLETIONS = "openai-completions"
XAI_RESPONSES = "xai-responses"
MESSAGES = "anthropic-messages"
GEMINI = "google-generative-ai"

_OWN_APIS = {"openai": RESPONSES, "xai": XAI_RESPONSES, "anthropic": MESSAGES, "google": GEMINI}
_FAMILIES = {r"gpt-|o\d": "openai", "grok": "xai", "claude": "anthropic", "gemini": "google"}
_SPELLINGS = {"x-ai": "xai", "azure_openai": "azure", "google_genai": "google"}


@dataclass(frozen=True)
class ModelInfo:
    """A model, such as `ModelInfo("openai", "gpt-5.5")`.

    Args:
        provider: OpenClaw's id of the vendor. On the Codex app-server, the thread's `modelProvider`,
            or `"codex"` if it names none.
        api: `openai-responses`, `openai-chatgpt-responses`, `codex-app-server`, `anthropic-messages`,
            `xai-responses` or `google-generative-ai`. Any other has no hosted search. Unset, it is the
            vendor's own.
        base_url: Unset, the vendor's own.
        signed_in: Whether a ChatGPT sign-in exists.
        supports_search: What the Codex app-server's `modelProvider/capabilities/read` said; None if
            unknown. False rules out hosted search for any model.
        native_tools: False for a turn in which the Codex app-server may not use its own tools.
    """

    provider: str
    name: str = ""
    _: KW_ONLY
    api: str = ""
    base_url: str | None = field(default=None, repr=False)
    signed_in: bool = True
    supports_search: bool | None = None
    native_tools: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.provider, str) or re.search("[:/]", self.provider):
            raise ConfigError('Write ModelInfo("openai", "gpt-5.5"), or ModelInfo.parse("openai:gpt-5.5").')
        provider = self.provider.strip().lower()
        if host_of(web_url(self.base_url) or "") == "api.x.ai":  # reached through OpenAI's client
            provider = "xai"
        provider = _SPELLINGS.get(provider, provider)
        object.__setattr__(self, "provider", provider)
        object.__setattr__(self, "api", self.api or _OWN_APIS.get(provider, ""))

    @staticmethod
    def parse(text: str) -> "ModelInfo":
        """Read `"xai:grok-4.7"`, `"xai/grok-4.7"`, a well-known model's name, or a provider's id."""
        if match := re.fullmatch(r"([^:/]+)[:/](.*)", text):
            return ModelInfo(match[1], match[2])
        vendor = next((vendor for start, vendor in _FAMILIES.items() if re.match(start, text)), None)
        return ModelInfo(vendor, text) if vendor else ModelInfo(text)

    def __str__(self) -> str:
        return ":".join(filter(None, (self.provider, self.name))) or "this model"
