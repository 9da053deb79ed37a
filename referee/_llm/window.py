"""Noticing that an endpoint has shortened a prompt to fit its context window.

Ollama drops the start of such a prompt, and its reply says nothing of that. The only trace is that
every prompt which is too long is counted as the same number of tokens: the window, one less, or
about half of it, depending on the version. So a count that looks too low is tested by sending the
same prompt with more words. If the count does not move, the prompt was shortened.
"""

import threading
from collections.abc import Callable

from referee._llm.endpoint import Messages, Paused

_PADDING = "\n\nThis is only a test of the prompt's length, so do not think. Just reply: ready"
_NOTICEABLE = 40  # characters: a prompt that is longer by this many has more tokens
_FEWEST_TOKENS = 1 / 5  # for each character of English. A prompt of ours has more, for its numbers


class PromptShortened(Paused):
    """The model did not see all of a prompt."""


class WindowCheck:
    """Watches the token counts of one endpoint's replies, from any thread.

    `count` sends some messages, and returns the tokens that the endpoint counted in them.
    `trial_tokens` is its count for the trial call, which is too short for any window to matter.
    """

    def __init__(self, count: Callable[[Messages], int], trial_tokens: int) -> None:
        self._count, self._trial_tokens = count, trial_tokens
        self._longest = self._tokens = 0  # of the longest prompt that is taken to have fitted
        self._roomy = 0  # a count that a test has shown to be below the window
        self._lock = threading.Lock()

    def check(self, messages: Messages, tokens: int) -> None:
        """Raise `PromptShortened` if these messages, counted as `tokens`, were not read whole."""
        if tokens <= self._trial_tokens:  # this endpoint does not count what it is sent
            return
        length = sum(len(message["content"]) for message in messages)
        with self._lock:
            if self._is_doubtful(length, tokens):
                *earlier, last = messages
                padded = [*earlier, last | {"content": last["content"] + _PADDING}]
                if self._count(padded) == tokens:
                    raise PromptShortened(
                        f"the endpoint shortened a prompt of {length:,} characters to {tokens:,} "
                        "tokens, so the model did not see all of it. Give the model a larger "
                        "context window, and resume. For Ollama, start the server with "
                        "OLLAMA_CONTEXT_LENGTH=16384. Or start a new run with less memory"
                    )
                self._roomy = max(self._roomy, tokens)
            if length > self._longest + _NOTICEABLE:
                self._longest, self._tokens = length, tokens

    def _is_doubtful(self, length: int, tokens: int) -> bool:
        longer = length - self._longest
        if longer > _NOTICEABLE:
            rate = 0.75 * self._tokens / self._longest if self._longest else _FEWEST_TOKENS
            if tokens - self._tokens < rate * longer:
                return True
        if longer < -_NOTICEABLE and tokens == self._tokens:
            return True
        # A prompt that is only just too long looks normal, but its count is a usual window's size.
        fills_a_window = tokens > 1000 and 1 in (tokens.bit_count(), (tokens + 1).bit_count())
        return fills_a_window and tokens >= self._tokens and tokens > self._roomy
