"""What the page says when a request fails."""

import logging

from lit_exseqreg.core.errors import InputError

_logger = logging.getLogger(__name__)


def reason(error: Exception) -> str:
    """The error as a sentence. One that is not the user's mistake is also logged in full."""
    if isinstance(error, InputError):
        message = str(error)
        return f"{message[:1].upper()}{message[1:]}."
    _logger.error("a request failed", exc_info=error)
    return f"Failed with {type(error).__name__}: {error!s:.200}. The server's log has the details."
