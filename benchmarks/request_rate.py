"""How near a run comes to the ideal rate, with 32 requests in flight and 2 s of latency.

python benchmarks/request_rate.py [DATASET FOLDER] [QUESTIONS A VIDEO]

The time runs from the first video opened to the last reply on disk. The server shares the machine's cores.
"""

import asyncio
import json
import multiprocessing
import resource
import socket
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count, cycle, islice

from gstkit.data import open_dataset
from gstkit.prompts.conversation import by_video
from gstkit.run import Protocol
from gstkit.run.openai_backend import OpenAIBackend
from gstkit.run.runner import carry_out, plan_run
from gstkit.run.store import read_replies

LATENCY_S = 2
IN_FLIGHT = 32
REQUESTS = 30 * IN_FLIGHT
TARGET = 0.9
_BODY = json.dumps({"choices": [{"message": {"content": "A"}, "finish_reason": "stop"}]}).encode()


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while line := (await reader.readline()).lower():
        if line.startswith(b"content-length:"):
            left = int(line.partition(b":")[2])
        elif line == b"\r\n":
            while left:
                left -= len(await reader.read(left))
            await asyncio.sleep(LATENCY_S)
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(_BODY), _BODY))


def serve(listener: socket.socket) -> None:
    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener, limit=2**20)).serve_forever()

    asyncio.run(forever())


def main(folder: str = "gst-bench", questions_a_video: str | None = None) -> None:
    dataset = open_dataset(folder)
    groups = by_video(question for question in dataset.questions() if question.video)
    if questions_a_video:
        groups = [list(islice(cycle(group), int(questions_a_video))) for group in groups]
    # A small set is gone through again, under paths that differ, so that each pass decodes for itself.
    endless = (
        replace(question, uid=f"{lap}/{place}/{question.uid}", video="./" * lap + question.media[0])
        for lap in count()
        for group in groups
        for place, question in enumerate(group)
    )
    questions = list(islice(endless, REQUESTS))
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    backend = OpenAIBackend("stub", f"http://127.0.0.1:{listener.getsockname()[1]}/v1", concurrency=IN_FLIGHT)
    with tempfile.TemporaryDirectory() as out:
        plan = replace(plan_run(backend, dataset, out, None, Protocol(), None), questions=questions)
        wall, cpu = time.perf_counter(), time.process_time()
        carry_out(plan)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        replies = len(read_replies(plan.out))
    ideal = IN_FLIGHT / LATENCY_S
    print(f"{replies} replies of {REQUESTS}, on {len({question.video for question in questions})} videos")
    print(f"{replies / wall:.1f} a second: {replies / wall / ideal:.1%} of the ideal (target {TARGET:.0%})")
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{1000 * cpu / replies:.0f} ms of CPU a request; peak memory {peak_mb:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
