"""An OpenAI-compatible server on loopback. It is no language model: it fills in the schema.

A reply is a function of its request, so runs against it can be compared exactly.
"""

import hashlib
import json
import math
import random
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"
MIND = "openai:mock"
SCHEMA_IN_PROMPT = "It must fit this JSON schema: "

_OPENING = "I was thinking about"
_TOPICS = (
    *("the weather", "a new recipe", "the election", "an old film", "the rent", "a long walk"),
    *("my aunt's visit", "broken gutters", "last night's dream", "winter boots", "cheap coffee"),
    *("a lost glove", "library fines", "garden snails", "the bus timetable", "birthday cakes"),
)
_ACTIVITIES = ("reading", "working", "having a meal", "running errands", "sketching", "resting")


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def chat(content, finish="stop", usage=True, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"content": content, **message}}
    counts = {"prompt_tokens": 500, "completion_tokens": 50} if usage else None
    return Response({"choices": [choice], "usage": counts})


def error(status, message, headers=None, **details):
    return Response({"error": {"message": message, **details}}, status, headers or {})


@dataclass
class Call:
    path: str
    body: dict
    headers: dict
    repeat: int
    """How often this same body came before."""

    @property
    def prompt(self):
        return self.body["messages"][0]["content"] if "messages" in self.body else ""

    @property
    def schema(self):
        if wrapped := self.body.get("response_format", {}).get("json_schema"):
            return wrapped["schema"]
        _, marker, text = self.prompt.partition(SCHEMA_IN_PROMPT)
        return json.loads(text) if marker else None

    @property
    def kind(self):
        return self.schema["title"] if self.schema else "embedding" if "input" in self.body else ""

    def dice(self, purpose=""):
        question = self.prompt.partition(SCHEMA_IN_PROMPT)[0].strip()
        return random.Random(f"{purpose}{self.body.get('seed')}{question}{self.body.get('input')}")

    def listed(self, heading):
        """The options that the prompt gives under a heading, such as "Places"."""
        return re.search(f"^{heading}: (.*)", self.prompt, re.MULTILINE)[1].split("; ")

    def value(self):
        """A valid reply, as a Python value."""
        return _Filler(self).reply_to(self.schema)

    def answer(self):
        if self.kind == "embedding":
            data = [{"index": i, "embedding": _vector(t)} for i, t in enumerate(self.body["input"])]
            return Response({"data": data[::-1], "usage": {"prompt_tokens": 10 * len(data)}})
        if not self.body.get("logprobs"):
            return chat(json.dumps(self.value()) if self.schema else "OK")
        p_yes = self.dice().uniform(0.01, 0.99)
        shares = {"Yes": 0.6 * p_yes, " yes": 0.2 * p_yes, "No": 0.8 * (1 - p_yes), "I": 0.001}
        top = [{"token": token, "logprob": math.log(p)} for token, p in shares.items()]
        response = chat("Yes", "length")
        response.body["choices"][0]["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
        return response


def _vector(text):
    vector = [0.0] * 32
    for word in text.casefold().split():
        vector[hashlib.md5(word.encode()).digest()[0] % 32] += 1
    return vector


class _Filler:
    """Keeps people in a few public places, and talking, so that every kind of prompt is used."""

    def __init__(self, call):
        self.dice, self.prompt, self.listed = call.dice(), call.prompt, call.listed

    def reply_to(self, schema):
        reply = self.fill(schema, "")
        if "plan" in reply:
            places = self.listed("Places")
            public = [p for p in places if re.search("Cafe|library|Park|Pub|Market", p)] or places
            reply["plan"] = [
                f"{hour:02}:{self.dice.randrange(0, 60, 5):02} "
                f"{'sleeping' if hour == 23 else self.dice.choice(_ACTIVITIES)} @ "
                f"{'home' if hour in (7, 23) else self.dice.choice(['home', *public])}"
                for hour in (7, 8, 9, 11, 12, 14, 16, 18, 20, 23)
            ]
        if "talk_to" in reply:
            is_keen = self.dice.random() < 0.35
            reply["talk_to"] = (
                self.dice.choice(self.listed("Free to talk")) if is_keen else "nobody"
            )
        if "move" in reply:
            spoken = self.prompt.rpartition("You are talking with")[2].splitlines()
            n_lines = sum(f": {_OPENING}" in line for line in spoken if "also remember" not in line)
            reply["move"] = "say goodbye" if n_lines >= 5 else "keep talking"
        if "names" in reply:
            reply["names"] = reply["names"][: self.dice.randrange(4)]
        return reply

    def asked_about(self):
        """The names in the last list of a survey's prompt."""
        lists = re.findall(r"(?:^- .*\n)+", self.prompt, re.MULTILINE)
        return [line.removeprefix("- ") for line in lists[-1].splitlines()]

    def numbers(self, fewest):
        shown = re.findall(r"^(\d+)\. ", self.prompt, re.MULTILINE)
        return [
            int(n) for n in self.dice.sample(shown, min(self.dice.randint(fewest, 3), len(shown)))
        ]

    def fill(self, schema, name):
        dice = self.dice
        if "anyOf" in schema and all(one.get("type") == "object" for one in schema["anyOf"]):
            return self.fill(dice.choice(schema["anyOf"]), name)
        if "anyOf" in schema:
            is_null = schema.get("type") == "null" or (name != "talk_to" and dice.random() > 0.06)
            rest = {key: value for key, value in schema.items() if key != "anyOf"}
            return (
                None
                if is_null and "enum" not in rest
                else self.fill(schema["anyOf"][0] | rest, name)
            )
        if "enum" in schema:
            return dice.choice(schema["enum"])
        match schema["type"]:
            case "object":
                return {key: self.fill(part, key) for key, part in schema["properties"].items()}
            case "array" if "enum" in schema["items"]:
                return dice.sample(schema["items"]["enum"], len(schema["items"]["enum"]))
            case "array" if name == "names":
                return []
            case "array" if name == "ranking":
                return dice.sample(self.asked_about(), len(self.asked_about()))
            case "array" if name in ("answers", "group_numbers"):
                answer = schema["items"]["properties"]["answer"]
                return [{"name": n, "answer": self.fill(answer, "")} for n in self.asked_about()]
            case "array" if schema["items"].get("type") == "integer":
                return self.numbers(schema.get("minItems", 0))
            case "array":
                count = dice.randint(schema.get("minItems", 1), schema.get("maxItems", 3))
                return [self.fill(schema["items"], name) for _ in range(count)]
            case "integer":
                bounds = schema.get("minimum", 1), schema.get("maximum", 3)
                return dice.randint(*((15, 40) if name == "minutes" else bounds))
            case "string" if name in ("activity", "steps"):
                return dice.choice(_ACTIVITIES)
            case "string":
                *some, last = dice.sample(_TOPICS, 6)
                return f"{_OPENING} {', '.join(some)} and {last} for {dice.randint(2, 99)} minutes."
        return {"boolean": False, "null": None}[schema["type"]]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class MockEndpoint:
    def __init__(self):
        self.calls = []
        self.peak_in_flight = 0
        self.delay = lambda call: 0
        self.respond = Call.answer
        """From a `Call` to a `Response`, or to None for hanging up."""
        self.in_flight, self._seen, self._lock = 0, Counter(), threading.Lock()
        self._is_down = False
        self._server = _Server(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shut_down()

    def shut_down(self):
        self._is_down = True
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, path, raw, headers):
        with self._lock:
            is_form = headers.get("content-type", "").startswith("multipart/")
            body = {"form": raw.decode(errors="replace")} if is_form else json.loads(raw)
            call = Call(path, body, headers, self._seen[raw])
            self._seen[raw] += 1
            self.calls.append(call)
            self.in_flight += 1
            self.peak_in_flight = max(self.peak_in_flight, self.in_flight)
        try:
            due = time.monotonic() + self.delay(call)
            response = None if self._is_down else self.respond(call)
            time.sleep(max(due - time.monotonic(), 0))
            return response
        finally:
            with self._lock:
                self.in_flight -= 1

    def _handler(self):
        serve = self._serve

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                response = serve(self.path, raw, {k.lower(): v for k, v in self.headers.items()})
                if response is None:
                    self.close_connection = True
                    return
                body = response.body
                payload = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(response.status)
                headers = {"Content-Type": "application/json", "Content-Length": len(payload)}
                for name, value in (headers | response.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(payload)

            def log_message(self, *_):
                pass

        return Handler
