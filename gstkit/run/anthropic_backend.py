"""Claude, through Anthropic's client."""

import json
from collections.abc import Sequence
from typing import Any

import anthropic

from gstkit.prompts import Picture, Prompt
from gstkit.run.backend import Reply
from gstkit.run.batches import BatchService, Job
from gstkit.run.service import CONNECT_TIMEOUT_S, Refusal

_FINISHES = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
}
_CLOCK_SLACK_S = 120  # Between this machine's clock and the service's.


class AnthropicBackend(BatchService):
    family, usual_url = "anthropic", "https://api.anthropic.com"
    key_variable, url_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
    reserved = ("model", "messages", "stream", "system")

    def connect(self, key: str) -> None:
        # The client adds /v1 itself.
        url, timeout = (
            self.url.rstrip("/").removesuffix("/v1"),
            anthropic.Timeout(None, connect=CONNECT_TIMEOUT_S),
        )
        self._client = anthropic.AsyncAnthropic(api_key=key, base_url=url, timeout=timeout, max_retries=0)

    def request(self, prompt: Prompt, parameters: dict[str, Any]) -> dict[str, Any]:
        # The service refuses a text that is only space.
        parts = [part for part in prompt.texts_and_pictures() if not isinstance(part, str) or part.strip()]
        system = {"system": prompt.system} if prompt.system else {}
        return {
            "model": self.model,
            "messages": [{"role": "user", "content": [*map(_block, parts)]}],
            **system,
            **parameters,
        }

    async def send(self, request: dict[str, Any]) -> str:
        return await self._client.post("/v1/messages", cast_to=str, body=request)

    def reply(self, answer: dict[str, Any]) -> Reply:
        def joined(kind: str) -> str:
            return "".join(block[kind] for block in answer["content"] if block["type"] == kind)

        usage = answer.get("usage") or {}
        # Its count of input leaves out what the cache read or wrote.
        inputs = (usage.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_read_", "cache_creation_"))
        return Reply(
            joined("text"),
            _FINISHES.get(answer["stop_reason"], answer["stop_reason"]),
            sum(map(int, inputs)),
            usage.get("output_tokens"),
            usage.get("cache_read_input_tokens"),
            answer.get("model"),
            reasoning=joined("thinking") or None,
        )

    async def submit(self, job: Job, requests: Sequence[tuple[str, dict[str, Any]]]) -> str:
        body = {"requests": [{"custom_id": key, "params": params} for key, params in requests]}
        return json.loads(await self._client.post("/v1/messages/batches", cast_to=str, body=body))["id"]

    async def find(self, job: Job) -> str | None:
        """A batch carries no label, so it is known by its time and size. A wrong one has none of our keys."""
        for batch in (await self._client.messages.batches.list(limit=100)).data:
            is_since = batch.created_at.timestamp() >= job.begun - _CLOCK_SLACK_S
            size = sum(batch.request_counts.model_dump().values())
            if is_since and size == len(job.uids) and batch.id not in job.not_these:
                return batch.id
        return None

    async def results(self, job_id: str) -> dict[str, str | Refusal] | None:
        batches = self._client.messages.batches
        if (await batches.retrieve(job_id)).processing_status != "ended":
            return None
        found: dict[str, str | Refusal] = {}
        async for row in await batches.results(job_id):
            result = row.result.to_dict(mode="json", warnings=False)
            failure = Refusal(400, json.dumps(result.get("error") or result))
            found[row.custom_id] = json.dumps(result["message"]) if "message" in result else failure
        return found


def _block(part: str | Picture) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": part.mime, "data": part.data_url.partition(",")[2]},
    }
