"""A Hugging Face model in this process, as a backend for surveys."""

import json
from functools import cached_property
from typing import Any

from netcog.core.errors import MindStoppedError
from netcog.minds.llm.calls import LEAST_YES_OR_NO, Completion, Request, Usage
from netcog.minds.settings import MindSettings
from netcog_analysis.base.errors import NetcogError


class LocalModel:
    def __init__(self, name: str) -> None:
        self.address = f"hf:{name}"
        try:
            import torch
            import transformers
        except ImportError:
            raise NetcogError(
                "An hf: mind needs PyTorch and transformers. In the project's folder, run "
                "'uv sync --extra local' or 'pip install -e \".[local]\"'."
            ) from None
        self._torch = torch
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            loader = (
                transformers.AutoModelForSeq2SeqLM
                if self._config.is_encoder_decoder
                else transformers.AutoModelForCausalLM
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            device = "cuda" if torch.cuda.is_available() else "cpu"
            precision = "auto" if device == "cuda" else torch.float32
            model = loader.from_pretrained(name, dtype=precision, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise NetcogError(
                f"Cannot load the model '{name}': {str(error).splitlines()[0]} "
                "Give its name on huggingface.co, or the path of its folder."
            ) from None
        self._model = model.to(device).eval()

    def dialect_of(self, settings: MindSettings) -> str:
        return ""

    def most_usage(self, request: Request, settings: MindSettings) -> Usage:
        return Usage()

    def complete(self, request: Request, settings: MindSettings) -> tuple[Completion, Usage]:
        text = request.text
        if request.schema is not None:
            text += (
                f"\nIt must fit this JSON schema: {json.dumps(request.schema, ensure_ascii=False)}"
            )
        inputs = self._encode(text)
        n_in = inputs["input_ids"].shape[1]
        # T5's positions are relative, so it has no hard limit.
        context = getattr(self._config, "max_position_embeddings", None)
        if context and n_in + request.max_tokens > context:
            raise MindStoppedError(
                f"A prompt of {n_in} tokens and its reply do not fit the {context} of "
                f"{self.address}. Use --pairwise, a lower --context-tokens or a larger model."
            )
        with self._torch.inference_mode():
            if request.yes_or_no:
                return Completion(p_yes=self._yes_against_no(inputs)), Usage(n_in, 1)
            tokens = self._generate(inputs, request, settings)
        reply = self._tokenizer.decode(tokens, skip_special_tokens=True)
        is_cut_off = len(tokens) >= request.max_tokens
        return Completion(reply, "cut off" if is_cut_off else "finished"), Usage(n_in, len(tokens))

    def _encode(self, text: str) -> Any:
        is_chat = bool(self._tokenizer.chat_template)
        if is_chat:
            text = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": text}], add_generation_prompt=True, tokenize=False
            )
        inputs = self._tokenizer(
            text, return_tensors="pt", add_special_tokens=not is_chat, return_token_type_ids=False
        )
        return inputs.to(self._model.device)

    def _yes_against_no(self, inputs: Any) -> float | None:
        first = self._model.generate(
            **inputs,
            max_new_tokens=1,
            do_sample=False,
            num_beams=1,
            output_logits=True,
            return_dict_in_generate=True,
        ).logits[0][0]
        logprobs = first.double().log_softmax(0)
        yes, no = (float(logprobs[ids].exp().sum()) for ids in self._answer_tokens)
        return yes / (yes + no) if yes + no >= LEAST_YES_OR_NO else None

    @cached_property
    def _answer_tokens(self) -> list[list[int]]:
        """Every single token that spells yes, and every one that spells no."""
        found = []
        for word in ("yes", "no"):
            spellings = (space + cased for space in ("", " ") for cased in (word, word.title()))
            encoded = (self._tokenizer.encode(s, add_special_tokens=False) for s in spellings)
            found.append(sorted({tokens[0] for tokens in encoded if len(tokens) == 1}))
        if not all(found):
            raise MindStoppedError(f"{self.address} has no single tokens for yes and no.")
        return found

    def _generate(self, inputs: Any, request: Request, settings: MindSettings) -> Any:
        """Greedy unless a temperature is given."""
        self._torch.manual_seed(request.seed)
        sampling = {"temperature": settings.temperature, "top_p": settings.top_p or 1.0}
        tokens = self._model.generate(
            **inputs,
            max_new_tokens=request.max_tokens,
            do_sample=bool(settings.temperature),
            **(sampling if settings.temperature else {}),
        )[0]
        return tokens[1 if self._config.is_encoder_decoder else inputs["input_ids"].shape[1] :]
