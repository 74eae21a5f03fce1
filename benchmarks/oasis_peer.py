"""OASIS's side of against_oasis.py. It runs in OASIS's own environment, without netcog."""

import asyncio
import json
import os
import sqlite3
import sys
import time

import oasis
from camel.models import ModelFactory
from camel.types import ModelPlatformType
from camel.utils import BaseTokenCounter


class RoughCounter(BaseTokenCounter):
    """OASIS's own counter downloads a vocabulary. This one costs it less CPU than that would."""

    def count_tokens_from_messages(self, messages: list) -> int:
        return sum(len(str(one.get("content"))) for one in messages) // 4

    def encode(self, text: str) -> list[int]:
        return list(text.encode())

    def decode(self, token_ids: list[int]) -> str:
        return bytes(token_ids).decode(errors="ignore")


async def main(profiles: str, url: str, rounds: str) -> None:
    model = ModelFactory.create(
        ModelPlatformType.OPENAI_COMPATIBLE_MODEL,
        "mock",
        model_config_dict={"max_tokens": 128_000},
        url=url,
        api_key="none",
        token_counter=RoughCounter(),
    )
    actions = oasis.ActionType.get_default_reddit_actions()
    graph = await oasis.generate_reddit_agent_graph(profiles, model, actions)
    database = os.environ["OASIS_DB_PATH"]
    forum = oasis.make(
        agent_graph=graph, platform=oasis.DefaultPlatformType.REDDIT, database_path=database
    )
    await forum.reset()
    began = time.process_time()
    for _ in range(int(rounds)):
        await forum.step({agent: oasis.LLMAction() for _, agent in graph.get_agents()})
    seconds = time.process_time() - began
    await forum.close()
    count = "SELECT (SELECT count(*) FROM post) + (SELECT count(*) FROM comment)"
    (written,) = sqlite3.connect(database).execute(count).fetchone()
    print(json.dumps({"seconds": seconds, "written": written}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
