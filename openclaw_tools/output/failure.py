"""How a failure travels inside the library, on its way to an `ErrorOutput`."""

from collections.abc import Collection
from dataclasses import dataclass

from openclaw_tools.output.redaction import redact
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.shapes import ErrorOutput, Reason

_MAX_DETAIL = 600


@dataclass(eq=False, repr=False)
class Failure(Exception):
    """Raise this in a provider; the caller gets an `ErrorOutput`.

    `advice` is in our words and says what to change. `detail` quotes the other side and is
    treated as untrusted. `attempts` over 1 marks the fault as transient.
    """

    reason: Reason
    advice: str
    detail: str = ""
    attempts: int = 1
    retry_after: float | None = None
    status: int | None = None

    def __str__(self) -> str:
        return self.advice

    def to_output(self, provider: str, secrets: Collection[str] = ()) -> ErrorOutput:
        # Redact before the final cut, which could leave a stump of a key that no longer matches.
        detail = redact(inert(self.detail[: 8 * _MAX_DETAIL]), secrets)
        return ErrorOutput(
            provider=provider,
            reason=self.reason,
            advice=inert(redact(self.advice, secrets)),
            detail=inert(" ".join(detail.split())[:_MAX_DETAIL]),
            status=self.status,
        )


def timed_out(seconds: float) -> Failure:
    return Failure("timeout", f"Timed out after {seconds:.1f} s. Try again, or raise timeout.")
