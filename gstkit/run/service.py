"""What the back ends of all web services share: keys, deadlines, and the meaning of errors."""

import asyncio
import json
import os
import re
import threading
from abc import abstractmethod
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from gstkit.errors import InputError, argument, quote
from gstkit.prompts import Prompt
from gstkit.run import faults
from gstkit.run.backend import MAX_TOKENS, Backend, Reply, RequestFailed, TryAgain

CONCURRENCY = 8
TIMEOUT_S = 600  # Reasoning over 64 frames can take minutes, and a request given up is still paid for.
LONGEST_TIMEOUT_S = 86_400
CONNECT_TIMEOUT_S = 15
_NOT_GREEDY = "The model refused temperature 0, so its replies are sampled and not greedy."

T = TypeVar("T")


@dataclass
class Refusal(Exception):
    """A service's answer that is an error."""

    status: int
    said: str
    headers: Mapping[str, str] = field(default_factory=dict)


class ServiceBackend(Backend):
    family: str
    usual_url: str
    key_variable: str
    url_variable: str
    reserved: tuple[str, ...] = ("model", "messages")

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
        if not 0 < timeout <= LONGEST_TIMEOUT_S:
            raise InputError(
                f"{argument('timeout')} is in seconds, up to {LONGEST_TIMEOUT_S:,}; got {quote(timeout, 30)}"
            )
        if reserved := set(self.reserved) & set(param or ()):
            raise InputError(f"{argument('param')} cannot set {min(reserved)}")
        self.concurrency, self.model, self.timeout = concurrency, model, timeout
        self.url = base_url or os.environ.get(self.url_variable) or self.usual_url
        self.address, self._secrets = _split_secrets(self.url)
        self._variable = api_key_env or self.key_variable
        self._needs_key = (
            bool(api_key_env) or urlsplit(self.url).hostname == urlsplit(self.usual_url).hostname
        )
        # `max_tokens` is the name that every server knows. Those that have dropped it say so.
        limit = {} if "max_completion_tokens" in (param or ()) else {"max_tokens": max_tokens}
        chosen = {"temperature": 0, **limit, **(param or {})}
        self._chosen = {name: value for name, value in chosen.items() if value is not None}
        self._refused: set[str] = set()
        self._reached = False

    @property
    def name(self) -> str:
        return f"{self.family}/{self.model}"

    @property
    def settings(self) -> dict[str, Any]:
        return {"base_url": self.address, **self._chosen}

    @abstractmethod
    def connect(self, key: str) -> None:
        """Make the service's own client, with its retries off: the run retries, and holds back as one."""

    @abstractmethod
    def request(self, prompt: Prompt, parameters: dict[str, Any]) -> dict[str, Any]: ...

    @abstractmethod
    async def send(self, request: dict[str, Any]) -> str:
        """The answer's body. Raises the client's own errors."""

    @abstractmethod
    def reply(self, answer: dict[str, Any]) -> Reply: ...

    def adapted(self, parameters: dict[str, Any], refused: set[str]) -> dict[str, Any]:
        """The parameters, without what the model has refused."""
        return {name: value for name, value in parameters.items() if name not in refused & {"temperature"}}

    def refused_setting(self, refusal: Refusal, parameters: Mapping[str, Any]) -> str | None:
        is_named = "temperature" in parameters and "temperature" in refusal.said
        return "temperature" if is_named and faults.REFUSED_PARAMETER.search(refusal.said) else None

    def parsed(self, body: str) -> dict[str, Any]:
        return json.loads(body)

    def start(self) -> None:
        key = os.environ.get(self._variable, "").strip()
        if not key and self._needs_key:
            # The name is not repeated if it is the user's, since that is where a key gets pasted by mistake.
            is_ours = self._variable == self.key_variable
            which = self.key_variable if is_ours else f"the variable that {argument('api_key_env')} names"
            raise InputError(
                f"{which} is not set. Put your key in it, or name a local server with {argument('base_url')}"
            )
        if not re.fullmatch(r"[!-~]*", key):
            raise InputError(f"the key in {self._variable} holds a space or an odd character. Copy it again")
        self._secrets.append(key)
        self.connect(key or "none")

    def ask(self, prompt: Prompt) -> Reply:
        refused = set(self._refused)
        parameters = self.adapted(dict(self._chosen), refused)
        try:
            reply = self.read(self.wait_for(self.send(self.request(prompt, parameters))))
        except Refusal as refusal:
            setting = self.refused_setting(refusal, parameters) if refusal.status in (400, 422) else None
            if setting is None or setting in refused:
                raise self.error_of(refusal) from None
            self._refused.add(setting)
            return self.ask(prompt)
        return replace(reply, remark=_NOT_GREEDY) if "temperature" in refused else reply

    def batch_request(self, prompt: Prompt) -> dict[str, Any]:
        return self.request(prompt, self.adapted(dict(self._chosen), self._refused - {"stream"}))

    def read(self, body: str) -> Reply:
        try:
            return self.reply(self.parsed(body))
        except (ValueError, AttributeError, TypeError, LookupError, RecursionError):
            raise TryAgain(f"the answer holds no reply: {quote(self._scrub(body), 300)}") from None

    def wait_for(self, call: Coroutine[Any, Any, T], timeout: float | None = None) -> T:
        """The limit is on the whole call.

        A client's own is on each read, which a server that drips never meets.
        """
        limit_s = timeout or self.timeout
        try:
            result = asyncio.run_coroutine_threadsafe(asyncio.wait_for(call, limit_s), _loop()).result()
        except TimeoutError:
            raise TryAgain(f"no whole answer from the server within {limit_s:g} s") from None
        except Exception as error:  # Each client has errors of its own, and lets its HTTP library's through.
            raise self._translated(error) from None
        self._reached = True
        return result

    def _translated(self, error: Exception) -> Exception:
        response = getattr(error, "response", None)
        if status := getattr(error, "status_code", None) or getattr(error, "code", None):
            self._reached = True
            details = getattr(error, "details", None)  # Where Google's client keeps the body.
            said = json.dumps(details) if isinstance(details, dict | list) else getattr(response, "text", "")
            return Refusal(status, said, getattr(response, "headers", {}))
        kinds = {kind.__name__ for each in (error, error.__cause__) for kind in type(each).__mro__}
        cause = self._scrub(str(error.__cause__ or error) or str(error))
        if not self._reached and kinds & {"ConnectError", "ConnectTimeout", "ClientConnectorError"}:
            return InputError(
                f"cannot reach {self.address} ({cause}). "
                f"Check {argument('base_url')}, and that the server is up"
            )
        is_lost = kinds & {
            "APIConnectionError",
            "TransportError",
            "ClientError",
            "OSError",
            "JSONDecodeError",
            "UnknownApiResponseError",
        }
        return TryAgain(f"no answer from the server ({cause})") if is_lost else error

    def error_of(self, refusal: Refusal) -> Exception:
        """InputError where every request would fail alike, TryAgain where time may mend it."""
        cause = f"HTTP {refusal.status}, {quote(self._scrub(faults.message_of(refusal.said)), 400)}"
        wait_s = faults.retry_after_s(refusal.headers, refusal.said)
        return {
            "no credit": InputError(
                f"the account is out of credit ({cause}). Add some, and run the command again"
            ),
            "passing": TryAgain(cause, wait_s),
            "wrong key": InputError(f"{self.address} refused the key in {self._variable} ({cause})"),
            "wrong model": InputError(
                f"{self.address} does not serve {quote(self.model)} ({cause}). "
                f"Check the model's name, and {argument('base_url')}, which for openai/ usually ends in /v1"
            ),
            "too large": RequestFailed(
                f"{cause}. Raise the server's limit, or lower --frames or --frame-size"
            ),
            "refused": RequestFailed(cause),
        }[faults.fault_of(refusal.status, refusal.said, self.address, wait_s)]

    def _scrub(self, text: str) -> str:
        """Servers repeat a wrong key in their errors, and errors are stored."""
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]") if len(secret) > 3 else text
        return text


_starting = threading.Lock()


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="requests", daemon=True).start()
    return loop


def _split_secrets(url: str) -> tuple[str, list[str]]:
    """An address that is safe to record, and the parts left out of it."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(
            f"{argument('base_url')} is not a web address. Expected one like http://localhost:8000/v1"
        )
    secrets = [parts.password or parts.username or "", *(value for _, value in parse_qsl(parts.query))]
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}", secrets
