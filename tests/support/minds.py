"""Minds that wrap the rules, to watch them, delay them or break them."""

import random
import threading
from concurrent.futures import Future

from netcog.minds.factory import MindFactory
from netcog.minds.rules.mind import RulesMind


class StandIn(MindFactory):
    """Hands out this mind, whichever is asked for."""

    def __init__(self, mind, choices=None):
        super().__init__(choices)
        self._mind = mind

    def mind(self, *_, **__):
        return self._mind


class SpyMind(RulesMind):
    """Keeps every question. `tamper(question, reply)` may change a reply, or raise."""

    def __init__(self, tamper=lambda question, reply: reply):
        self.questions = []
        self._tamper = tamper

    def ask(self, question):
        self.questions.append(question)
        reply = super().ask(question).result()
        future = Future()
        try:
            future.set_result(self._tamper(question, reply))
        except Exception as error:  # noqa: BLE001 - a future carries any error to its reader
            future.set_exception(error)
        return future


class LateMind(RulesMind):
    """Answers from other threads, after random delays."""

    def __init__(self):
        self.asked, self.answered = [], []
        self._delays = random.Random(7)

    def ask(self, question):
        reply, future = super().ask(question).result(), Future()
        self.asked.append(question.key)

        def answer():
            self.answered.append(question.key)
            future.set_result(reply)

        threading.Timer(self._delays.uniform(0, 0.01), answer).start()
        return future


def shared_start(prompts):
    first, last = min(prompts), max(prompts)
    return first[: next((i for i, c in enumerate(first) if c != last[i]), len(first))]
