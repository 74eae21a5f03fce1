"""What passes between the coordinator, which alone holds the key and the budget, and a worker."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal

from netcog.engine.config import ENGINE_VERSION
from netcog.experiment.execution.jobs import Job
from netcog.minds.llm.calls import Completion, Price, Request, Usage
from netcog.minds.settings import MindSettings
from netcog.minds.templates import prompt_version


def versions() -> dict[str, str]:
    return {"netcog": version("netcog"), "engine": str(ENGINE_VERSION), "prompts": prompt_version()}


@dataclass(frozen=True)
class Order:
    job: Job
    limits: Mapping[str, Any]
    """Those of `Choices` that bear on how a worker asks."""
    prices: Mapping[str, Price]
    versions: Mapping[str, str]

    @property
    def label(self) -> str:
        return self.job.root.run


@dataclass(frozen=True)
class JobResult:
    status: Literal["done", "unfinished", "failed"]
    problem: str = ""
    receipts: tuple[str, ...] = ()
    """Of the replies that this try got, and that are now in the storage's run files."""


@dataclass(frozen=True)
class Progress:
    label: str
    stage: str
    share: float


@dataclass(frozen=True)
class Notice:
    """A warning, such as that a town has gone dead, for the user who is watching."""

    text: str


@dataclass(frozen=True)
class ChatCall:
    label: str
    settings: MindSettings
    request: Request
    purpose: str
    step: int


@dataclass(frozen=True)
class EmbeddingCall:
    embedder: str
    texts: list[str]


@dataclass(frozen=True)
class ChatReply:
    completion: Completion
    usage: Usage
    receipt: str


@dataclass(frozen=True)
class Stop:
    """The reply to any message once the experiment is stopping."""

    reason: str


Message = Progress | Notice | ChatCall | EmbeddingCall
