"""What an endpoint sent back, in the dialects of the chat completion format."""

from math import isfinite
from typing import Any

from msgspec import Struct

# Values of finish_reason. Any other is taken as a reply that ended by itself.
_FAILED = (
    "error",  # OpenRouter, Mistral, vLLM
    "abort",  # vLLM
    "insufficient_system_resource",  # DeepSeek
    "network_error",  # Zhipu
)
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded", "repetition")
_FILTERED = (
    "content_filter",  # OpenAI and Azure. Gemini adds a colon and its reason
    "sensitive",  # Zhipu
    "refusal",  # Anthropic
    "guardrail_intervened",  # Bedrock
)


class Unfinished(ValueError):
    """The endpoint, and not the model, failed to finish a reply."""


class Completion(Struct, frozen=True, omit_defaults=True):
    """`reasoning` is what the endpoint returned apart from the text.

    The fields from `finish_reason` on are as they came.
    """

    text: str
    reasoning: str = ""
    cut_off: bool = False
    filtered: bool = False
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None
    finish_reason: str = ""
    id: str = ""
    model: str = ""
    fingerprint: str = ""
    provider: str = ""
    usage: Any = None
    logprobs: Any = None


def read_completion(body: Any) -> Completion:
    """Raises `Unfinished`, or a built-in error if `body` has some other shape."""
    choice, usage = body["choices"][0], body.get("usage") or {}
    finish = str(choice.get("finish_reason") or "")
    reason = finish.partition(":")[0].lower()
    if reason in _FAILED or choice.get("error"):
        raise Unfinished(f"a reply that broke off ({choice.get('error') or finish})")
    message = (choice.get("message") or {}) if reason in _FILTERED else choice["message"]
    content = message.get("content")
    text = _text(content) or _text(message.get("refusal"))
    parts = content if isinstance(content, list) else []
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or "".join(
        _text(part.get("thinking")) for part in parts
    )
    tokens_in, tokens_out, total = (
        int(usage.get(f"{kind}_tokens") or 0) for kind in ("prompt", "completion", "total")
    )
    if tokens_in:  # Gemini and xAI count thinking only in the total
        tokens_out = max(tokens_out, total - tokens_in)
    if not (text.strip() or reasoning or tokens_out or finish):
        raise Unfinished("an empty reply, with no tokens and no finish reason")
    return Completion(
        text=text,
        reasoning=reasoning,
        cut_off=reason in _CUT_OFF,
        filtered=reason in _FILTERED,
        tokens_in=tokens_in,
        tokens_out=tokens_out,
        cost=_cost(usage),
        finish_reason=finish,
        id=str(body.get("id") or ""),
        model=str(body.get("model") or ""),
        fingerprint=str(body.get("system_fingerprint") or ""),
        provider=str(body.get("provider") or ""),
        usage=body.get("usage"),
        logprobs=choice.get("logprobs"),
    )


def is_filtered_prompt(error: object) -> bool:
    """Whether an error is Azure's or OpenRouter's way to say that a filter stopped the prompt."""
    match error:
        case {"code": "content_filter"} | {"metadata": {"flagged_input": _}}:
            return True
    return False


def _text(content: Any) -> str:
    """A text that may come as a list of parts."""
    if not content or isinstance(content, str):
        return content or ""
    return "".join(_text(part.get("text") or part.get("refusal")) for part in content)


def _cost(usage: dict[str, Any]) -> float | None:
    match usage:
        case {  # OpenRouter with the user's own key, where `cost` is only its fee
            "is_byok": True,
            "cost": int() | float() as fee,
            "cost_details": {"upstream_inference_cost": int() | float() as cost},
        }:
            cost += fee
        case {"cost": int() | float() as cost} | {"estimated_cost": int() | float() as cost}:
            pass
        case {"cost_in_usd_ticks": int(ticks)}:  # xAI
            cost = ticks / 10**10
        case _:
            return None
    return float(cost) if isfinite(cost) else None
