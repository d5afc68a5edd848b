"""Any server that speaks Chat Completions, through the official client."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from gstkit.data.frames import seconds_of
from gstkit.prompts import Prompt
from gstkit.run import faults
from gstkit.run.backend import Reply
from gstkit.run.batches import BatchService, Job
from gstkit.run.service import CONNECT_TIMEOUT_S, Refusal

_LOST_STATUS = 502  # What an error inside a 200 counts as, when it gives no status of its own.
_VLLM_FIELDS = {"prompt_logprobs", "kv_transfer_params"}
_VLLM = (
    "The server is vLLM. If the model's chat template takes strings, "
    "vLLM moves every picture before the text "
    "unless it has --interleave-mm-strings, and options then lose their letters."
)
_TAKES_A_RATE = re.compile("doubao|(?<![a-z])seed", re.I)
_RATES = (0.2, 5)  # The frames a second that Seed's service can sample.


class OpenAIBackend(BatchService):
    family, usual_url = "openai", "https://api.openai.com/v1"
    key_variable, url_variable = "OPENAI_API_KEY", "OPENAI_BASE_URL"
    takes_video = True

    def connect(self, key: str) -> None:
        url = urlsplit(self.url)
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query)),
            timeout=openai.Timeout(None, connect=CONNECT_TIMEOUT_S),
            max_retries=0,
        )

    def adapted(self, parameters: dict[str, Any], refused: set[str]) -> dict[str, Any]:
        if "max_tokens" in refused:
            parameters["max_completion_tokens"] = parameters.pop("max_tokens")
        if "stream" in refused or parameters.get("stream"):
            parameters |= {"stream": True, "stream_options": {"include_usage": True}}
        return super().adapted(parameters, refused)

    def refused_setting(self, refusal: Refusal, parameters: Mapping[str, Any]) -> str | None:
        if faults.ONLY_STREAMS.search(refusal.said):
            return "stream"
        if (
            "max_tokens" in parameters
            and "max_tokens" in refusal.said
            and faults.REFUSED_PARAMETER.search(refusal.said)
        ):
            return "max_tokens"
        return super().refused_setting(refusal, parameters)

    def request(self, prompt: Prompt, parameters: dict[str, Any]) -> dict[str, Any]:
        messages, video = prompt.openai_messages(), prompt.video
        for part in messages[-1]["content"]:
            if video and "video_url" in part and _TAKES_A_RATE.search(self.model):
                rate = video.protocol.frames / seconds_of(video.path)
                part["video_url"]["fps"] = round(min(max(rate, _RATES[0]), _RATES[1]), 2)
        return {"model": self.model, "messages": messages, **parameters}

    async def send(self, request: dict[str, Any]) -> str:
        # Not `chat.completions.create`, which checks each of some 70 parts against its types in Python.
        return await self._client.post("/chat/completions", cast_to=str, body=request)

    def parsed(self, body: str) -> dict[str, Any]:
        return json.loads(body) if body.lstrip().startswith(("{", "[")) else _joined_stream(body)

    def reply(self, answer: dict[str, Any]) -> Reply:
        choice = (answer.get("choices") or [{}])[0]
        # OpenRouter sends its status line before the model has run, and a later error in the body.
        if error := answer.get("error") or choice.get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            raise Refusal(code if isinstance(code, int) else _LOST_STATUS, json.dumps(error))
        message, finish = choice.get("message") or {}, choice.get("finish_reason")
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        if not text and message.get("refusal"):
            text, finish = message["refusal"], "refusal"
        if finish == "error" or not (text or finish) or not isinstance(text, str):
            raise ValueError
        return Reply(
            text,
            finish.partition(":")[0] if isinstance(finish, str) else None,  # As "content_filter: PROHIBITED".
            _count(answer, "prompt_tokens"),
            _count(answer, "completion_tokens"),
            _count(answer, "prompt_tokens_details", "cached_tokens"),
            answer.get("model"),
            None if _VLLM_FIELDS.isdisjoint(answer) else _VLLM,
            message.get("reasoning_content") or message.get("reasoning"),
            _count(answer, "completion_tokens_details", "reasoning_tokens"),
        )

    async def submit(self, job: Job, requests: Sequence[tuple[str, dict[str, Any]]]) -> str:
        url = "/v1/chat/completions"
        lines = (
            json.dumps({"custom_id": key, "method": "POST", "url": url, "body": body})
            for key, body in requests
        )
        file = await self._client.files.create(
            file=("batch.jsonl", "\n".join(lines).encode()), purpose="batch"
        )
        batch = await self._client.batches.create(
            input_file_id=file.id,
            endpoint="/v1/chat/completions",
            completion_window="24h",
            metadata={"job": job.token},
        )
        return batch.id

    async def find(self, job: Job) -> str | None:
        recent = (await self._client.batches.list(limit=100)).data
        return next((batch.id for batch in recent if (batch.metadata or {}).get("job") == job.token), None)

    async def results(self, job_id: str) -> dict[str, str | Refusal] | None:
        batch = await self._client.batches.retrieve(job_id)
        if batch.status == "failed":
            return {"": Refusal(400, batch.errors.model_dump_json() if batch.errors else "the batch failed")}
        if batch.status not in ("completed", "expired", "cancelled"):
            return None
        found: dict[str, str | Refusal] = {}
        for file in filter(None, (batch.output_file_id, batch.error_file_id)):
            for row in map(json.loads, (await self._client.files.content(file)).content.splitlines()):
                response = row.get("response") or {"status_code": _LOST_STATUS, "body": row}
                body, status = json.dumps(response["body"]), response["status_code"]
                found[row["custom_id"]] = body if status == 200 else Refusal(status, body)
        return found


def _count(answer: Any, *keys: str) -> Any:
    for key in ("usage", *keys):
        answer = answer.get(key) if isinstance(answer, dict) else None
    return answer


def _joined_stream(body: str) -> dict[str, Any]:
    """The completion that a stream of events adds up to.

    One that broke off has no finish, and is an error.
    """
    events = (line[5:].strip() for line in body.split("\n") if line.startswith("data:"))
    answer: dict[str, Any] = {}
    message, finish = dict.fromkeys(("content", "reasoning_content", "reasoning", "refusal"), ""), None
    for chunk in (json.loads(event) for event in events if event != "[DONE]"):
        answer |= {name: value for name, value in chunk.items() if value}
        for choice in chunk.get("choices") or ():
            finish = choice.get("finish_reason") or finish
            for name in message:
                message[name] += (choice.get("delta") or {}).get(name) or ""
    return answer | {"choices": [{"message": message, "finish_reason": finish or "error"}]}
