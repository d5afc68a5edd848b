"""Any server that speaks Chat Completions, through the official client."""

import json
import math
import os
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from gstkit.errors import InputError, quote
from gstkit.prompts import Prompt
from gstkit.run.backend import MAX_TOKENS, Backend, Reply, RequestFailed, TryAgain

CONCURRENCY = 8
TIMEOUT_S = 600  # Reasoning over 64 frames can take minutes, and a request given up is still paid for.
KEY_VARIABLE = "OPENAI_API_KEY"
_CONNECT_TIMEOUT_S = 15


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Servers disagree on status codes. Gemini answers 400 to a wrong key, and OpenRouter to a wrong model.
_WRONG_KEY = _words(
    r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|pass a valid)[ _]api[ _]key"
)
_WRONG_MODEL = _words(
    r"model_not_found|(invalid|unknown|not a valid|no such) model|model.{0,120}(not found|does not exist)"
    r"|server is pinned"
)
_NO_CREDIT = _words(r"insufficient_quota")
_FLAGGED = _words(r"moderation|flagged|guardrail|content.?(policy|filter)")
_REFUSED_PARAMETER = _words(r"unsupported|not support|deprecated|only the default|not allowed")
_TOO_LARGE = _words(r"too (large|long|many images)|image\(s\)|context.(length|size|window)|payload")
_LOST_STATUS = 502  # What an error inside a 200 counts as, when it gives no status of its own.
_NOT_GREEDY = "The model refused temperature 0, so its replies are sampled and not greedy."


class OpenAIBackend(Backend):
    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        api_key_env: str | None = None,
        max_tokens: int = MAX_TOKENS,
        param: Mapping[str, Any] | None = None,
        concurrency: int = CONCURRENCY,
        timeout: float = TIMEOUT_S,
    ) -> None:
        if concurrency < 1:
            raise InputError(f"the concurrency must be 1 or more; got {concurrency}")
        if reserved := {"model", "messages", "stream"} & set(param or ()):
            raise InputError(f"`param=` cannot set {min(reserved)}")
        self.concurrency = concurrency
        self._model, self._timeout = model, timeout
        self._url = base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        self._address, self._secrets = _split_secrets(self._url)
        self._variable = api_key_env or KEY_VARIABLE
        self._needs_key = bool(api_key_env) or urlsplit(self._url).hostname == "api.openai.com"
        # `max_tokens` is the name that every server knows. Those that have dropped it say so.
        limit = {} if "max_completion_tokens" in (param or ()) else {"max_tokens": max_tokens}
        chosen = {"temperature": 0, **limit, **(param or {})}
        self._parameters = {name: value for name, value in chosen.items() if value is not None}
        self._refused: set[str] = set()
        self._reached = False

    @property
    def name(self) -> str:
        return f"openai/{self._model}"

    @property
    def settings(self) -> dict[str, Any]:
        return {"base_url": self._address, **self._parameters}

    def start(self) -> None:
        key = os.environ.get(self._variable, "").strip()
        if not key and self._needs_key:
            # The name is not repeated if it is the user's, since that is where a key gets pasted by mistake.
            which = (
                KEY_VARIABLE if self._variable == KEY_VARIABLE else "the variable that `api_key_env=` names"
            )
            raise InputError(
                f"{which} is not set. Put your key in it, or name a local server with `base_url=`"
            )
        if not re.fullmatch(r"[!-~]*", key):
            raise InputError(f"the key in {self._variable} holds a space or an odd character. Copy it again")
        self._secrets.append(key)
        url = urlsplit(self._url)
        self._client = openai.OpenAI(
            api_key=key or "none",
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query)),
            timeout=openai.Timeout(self._timeout, connect=_CONNECT_TIMEOUT_S),
            max_retries=0,  # The run retries, so that all of its threads hold back together.
        )

    def ask(self, prompt: Prompt) -> Reply:
        refused = set(self._refused)
        parameters = dict(self._parameters)
        if "max_tokens" in refused:
            parameters["max_completion_tokens"] = parameters.pop("max_tokens")
        if "temperature" in refused:
            del parameters["temperature"]
        try:
            body = self._post({"model": self._model, "messages": prompt.openai_messages(), **parameters})
        except openai.APIStatusError as error:
            self._reached = True
            said = error.response.text
            names = [name for name in ("max_tokens", "temperature") if name in parameters and name in said]
            if error.status_code in (400, 422) and names and _REFUSED_PARAMETER.search(said):
                self._refused.add(names[0])
                return self.ask(prompt)
            raise self._fault(error.status_code, said, error.response.headers) from None
        except openai.APIConnectionError as error:
            cause = self._scrub(str(error.__cause__ or error) or str(error))
            if not self._reached and type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout"):
                raise InputError(
                    f"cannot reach {self._address} ({cause}). Check `base_url=`, and that the server is up"
                ) from None
            raise TryAgain(f"no answer from the server ({cause})") from None
        self._reached = True
        return self._reply(body, _NOT_GREEDY if "temperature" in refused else None)

    def _post(self, request: dict[str, Any]) -> str:
        # Not `chat.completions.create`, which checks each of some 70 parts against its types in Python.
        return self._client.post("/chat/completions", cast_to=str, body=request)

    def _reply(self, body: str, remark: str | None) -> Reply:
        try:
            completion = json.loads(body)
            choice = (completion.get("choices") or [{}])[0]
            # OpenRouter sends its status line before the model has run, and a later error in the body.
            if error := completion.get("error") or choice.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                raise self._fault(code if isinstance(code, int) else _LOST_STATUS, json.dumps(error), {})
            message, finish = choice.get("message") or {}, choice.get("finish_reason")
            text = message.get("content") or ""
            if isinstance(text, list):
                text = "".join(part["text"] for part in text if part.get("type") == "text")
            if not text and message.get("refusal"):
                text, finish = message["refusal"], "refusal"
            if finish == "error" or not (text or finish) or not isinstance(text, str):
                raise ValueError
            usage = completion.get("usage") or {}
            return Reply(
                text,
                finish and finish.partition(":")[0],  # Gemini: "content_filter: PROHIBITED_CONTENT".
                usage.get("prompt_tokens"),
                usage.get("completion_tokens"),
                (usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
                completion.get("model"),
                remark,
            )
        except InputError:
            raise
        except (ValueError, AttributeError, TypeError, KeyError):
            raise TryAgain(f"the answer holds no reply: {quote(self._scrub(body), 300)}") from None

    def _fault(self, status: int, said: str, headers: Mapping[str, str]) -> Exception:
        """InputError where every request would fail alike, TryAgain where time may mend it."""
        cause = f"HTTP {status}, {quote(self._scrub(_message(said)), 400)}"
        wait_s = retry_after_s(headers, said)
        if _NO_CREDIT.search(said) or (status == 402 and wait_s is None):
            return InputError(f"the account is out of credit ({cause}). Add some, and run the command again")
        if status in (402, 408, 409, 429) or status >= 500:
            return TryAgain(cause, wait_s)
        if status == 401 or (status == 403 and not _FLAGGED.search(said)) or _WRONG_KEY.search(said):
            return InputError(f"{self._address} refused the key in {self._variable} ({cause})")
        if status in (404, 405) or _WRONG_MODEL.search(said):
            return InputError(
                f"{self._address} does not serve {quote(self._model)} ({cause}). "
                "Check the model's name, and `base_url=`, which usually ends in /v1"
            )
        if status == 413 or _TOO_LARGE.search(said):
            cause += ". Raise the server's limit, or lower `frames=` or `frame_size=`"
        return RequestFailed(cause)

    def _scrub(self, text: str) -> str:
        """Servers repeat a wrong key in their errors, and errors are stored."""
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]") if len(secret) > 3 else text
        return text


def _split_secrets(url: str) -> tuple[str, list[str]]:
    """An address that is safe to record, and the parts left out of it."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("`base_url=` is not a web address. Expected one like http://localhost:8000/v1")
    secrets = [parts.password or parts.username or "", *(value for _, value in parse_qsl(parts.query))]
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}", secrets


def _message(said: str) -> str:
    """The sentence inside an error's JSON, in any of the layouts that servers use."""
    try:
        found = json.loads(said)
    except ValueError:
        return said
    found = found[0] if found and isinstance(found, list) else found
    for key in ("error", "message", "detail"):
        found = found.get(key, found) if isinstance(found, dict) else found
    return found if isinstance(found, str) else said


def retry_after_s(headers: Mapping[str, str], said: str = "") -> float | None:
    """From `Retry-After`, in seconds or as a date, or from the `retryDelay` that Gemini puts in the body."""
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', said)
    hint = headers.get("retry-after") or (in_body[1] if in_body else "")
    try:
        wait_s = float(hint)
    except ValueError:
        try:
            wait_s = parsedate_to_datetime(hint).timestamp() - time.time()
        except ValueError:
            return None
    return max(wait_s, 0) if math.isfinite(wait_s) else None
