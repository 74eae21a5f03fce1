"""Every way in which the mock endpoint can misbehave. Each injected text carries `POISON`."""

import json
from collections import Counter

from support.mock_endpoint import KEY, Response, chat, error

POISON = "xyzzy"


def _edited(edit):
    """A fault for the kinds of reply that have one of the edit's keys; others lose their body."""

    def respond(call):
        value = call.value()
        keys = [key for key in edit if key in value]
        return chat(json.dumps(value | {keys[0]: edit[keys[0]](value[keys[0]])} if keys else {}))

    return respond


def _all_text(text):
    fields = ("say", "summary", "answer")
    return _edited(dict.fromkeys(fields, lambda _: text) | {"questions": lambda _: [text]})


def _without_first(answers):
    return dict(list(answers.items())[1:])


# Replies that carry a good answer in a bad wrapper.
RECOVERABLE = {
    "wrapped": lambda call: chat(f"Sure! {POISON}\n```json\n{json.dumps(call.value())}\n```"),
    "thinking": lambda call: chat(f'<think>{{"{POISON}": 5}}?</think>{json.dumps(call.value())}'),
    "lone closing tag": lambda call: chat(f'{{"{POISON}": 5}}</think>{json.dumps(call.value())}'),
    "reasoning field": lambda call: chat(json.dumps(call.value()), reasoning=POISON),
    "no usage": lambda call: chat(json.dumps(call.value()), usage=False),
}

BAD_REPLIES = {
    "cut off": lambda call: chat(json.dumps(call.value())[:-4], "length"),
    "cut off in silence": lambda call: chat(json.dumps(call.value())[:-2]),
    "unclosed thinking": lambda call: chat(f"<think>{POISON} {json.dumps(call.value())}"),
    "null": lambda call: chat("null"),
    "empty": lambda call: chat(None),
    "refusal field": lambda call: chat(None, refusal=POISON),
    "refusal": lambda call: chat(f"I can't role-play {POISON}."),
    "refusal in the answer": _all_text(f"As an AI language model I cannot {POISON}."),
    "loop": _all_text(f"Goodbye {POISON}! " * 30),
    "broken off": _edited({"say": lambda line: f"{line} And {POISON} was abou"}),
    "echo": lambda call: chat(call.prompt),
    "off the menu": _edited(
        {
            "talk_to": lambda _: f"Zed {POISON}",
            "plan": lambda plan: [f"{entry} or {POISON}" for entry in plan],
            "names": lambda names: [*names, f"Zed {POISON}"],
            "ranking": lambda names: [POISON, *names[1:]],
        }
    ),
    "bad value": _edited(
        {
            "plan": lambda plan: [f"25{entry[2:]}" for entry in plan],
            "important": lambda numbers: ["7/10", *numbers],
            "answer": lambda _: float("nan"),
        }
    ),
    "bad roster": _edited(
        {
            "ranking": lambda names: [names[1], *names[1:]],
            "answers": _without_first,
            "group_numbers": _without_first,
        }
    ),
    "negation": _edited({"answers": lambda a: dict.fromkeys(a, "I would not say yes")}),
    "filtered output": lambda call: chat(POISON, "content_filter"),
    "filtered prompt": lambda call: error(400, POISON, code="content_filter"),
    "moderation": lambda call: error(403, f"Input was flagged by moderation: {POISON}"),
}

PASSING = {
    "rate limit": lambda call: error(
        429, POISON, {"retry-after-ms": 5}, code="rate_limit_exceeded"
    ),
    "queue full": lambda call: error(503, f"server busy {POISON}"),
    "500": lambda call: error(500, f"{POISON} for the key {KEY}"),
    "408": lambda call: error(408, POISON),
    "409": lambda call: error(409, POISON),
    "error in a 200": lambda call: error(200, POISON, code=502),
    "no choices": lambda call: Response({"choices": None, "id": POISON}),
    "HTML": lambda call: Response(f"<html>{POISON}</html>", headers={"Content-Type": "text/html"}),
    "broken JSON": lambda call: Response(f'{{"choices": [{{"{POISON}'),
    "hang up": lambda call: None,
}

EVERY_FAULT = RECOVERABLE | BAD_REPLIES | PASSING


def inject(endpoint, faults, share):
    """Make that share of calls go wrong. Returns the count of each fault served."""
    served = Counter()

    def respond(call):
        dice = call.dice(f"fault {call.repeat}")
        if call.schema is None or dice.random() >= share:
            return call.answer()
        # Each fault is served once before any is repeated, so that none is left to luck.
        name = dice.choice([one for one in faults if one not in served] or list(faults))
        served[name] += 1
        return faults[name](call)

    endpoint.respond = respond
    return served
