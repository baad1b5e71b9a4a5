"""The plugin API: all that a provider is written with. Each module beside this one is a vendor's."""

from openclaw_tools.call.filters import DATE_FILTERS, FRESHNESS_DAYS
from openclaw_tools.common.dates import day_after
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import Json, compact, dig, string
from openclaw_tools.config.credentials import Credential, Secret
from openclaw_tools.config.document import Config
from openclaw_tools.net.messages import Reply
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import host_of, web_url, within
from openclaw_tools.output.shapes import Reason
from openclaw_tools.output.usage import Usage
from openclaw_tools.providers.kit.api import Api
from openclaw_tools.providers.kit.payloads import (
    LONG_SNIPPET,
    NoResults,
    answer,
    citations,
    distinct,
    iso_date,
    joined,
    objects,
    reported_usage,
    row,
    unmarked,
    within_dates,
)
from openclaw_tools.providers.kit.provider import Option, Provider, Setup, local, native
from openclaw_tools.providers.kit.receipts import Receipt
from openclaw_tools.providers.kit.replies import message_of
from openclaw_tools.providers.kit.request import (
    SearchRequest,
    google_language,
    google_period,
    month_first,
    today,
    with_dates,
    with_sites,
)

__all__ = [
    "DATE_FILTERS",
    "FRESHNESS_DAYS",
    "LONG_SNIPPET",
    "Api",
    "Config",
    "ConfigError",
    "Credential",
    "Failure",
    "Json",
    "NoResults",
    "Option",
    "Provider",
    "Reason",
    "Receipt",
    "Reply",
    "SearchRequest",
    "Secret",
    "Setup",
    "Usage",
    "answer",
    "citations",
    "compact",
    "day_after",
    "dig",
    "distinct",
    "google_language",
    "google_period",
    "host_of",
    "iso_date",
    "joined",
    "local",
    "message_of",
    "month_first",
    "native",
    "objects",
    "reported_usage",
    "row",
    "string",
    "today",
    "unmarked",
    "web_url",
    "with_dates",
    "with_sites",
    "within",
    "within_dates",
]
