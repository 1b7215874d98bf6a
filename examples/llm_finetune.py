"""Fine-tune a small chat model on the moves of `pretrained-v1`, and judge it before and after.

pip install "transformers>=5.27"
python examples/llm_finetune.py --out runs/smol
"""

import argparse
import os
import time
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from hearts_env import TextAgent, collect
from training import evaluate

BATCH, REPLY_TOKENS, TUNED_LAYERS = 8, 12, 10  # Sized for minutes on one core.


class Chat:
    def __init__(self, name: str):
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    def tokens(self, prompt: str) -> list[int]:
        messages = [{"role": "user", "content": prompt}]
        return self.tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]

    def batch(self, rows: list[list[int]], last: int):
        """Prompts begin alike, so their shared start runs only once, and the padding follows it."""
        start = os.path.commonprefix([row[:-last] for row in rows])  # noqa: RUF071
        cache = DynamicCache(config=self.model.config)
        self.model.base_model(torch.tensor([start]), cache=cache)
        cache.batch_repeat_interleave(len(rows))
        rests = [torch.tensor(row[len(start) :]) for row in rows]
        padded = pad_sequence(rests, batch_first=True, padding_value=-1, padding_side="left")
        ids = torch.cat([torch.tensor([start] * len(rows)), padded], dim=1)
        return ids.clamp(min=0), (ids >= 0).long(), cache, len(start)

    @torch.no_grad()
    def replies(self, prompts: list[str]) -> list[str]:
        replies = []
        for first in range(0, len(prompts), 4 * BATCH):
            rows = [self.tokens(prompt) for prompt in prompts[first : first + 4 * BATCH]]
            ids, mask, cache, _ = self.batch(rows, 1)
            options = {"max_new_tokens": REPLY_TOKENS, "do_sample": False}
            out = self.model.generate(ids, attention_mask=mask, cache=cache, **options)
            replies += self.tokenizer.batch_decode(out[:, ids.shape[1] :], skip_special_tokens=True)
        return replies

    def loss(self, prompts: list[str], replies: list[str]) -> torch.Tensor:
        """Of the replies' tokens alone."""
        ends = [self.tokenizer.encode(reply, add_special_tokens=False) for reply in replies]
        ends = [torch.tensor([*end, self.tokenizer.eos_token_id]) for end in ends]
        labels = pad_sequence(ends, batch_first=True, padding_value=-100, padding_side="left")
        rows = [self.tokens(p) + end[:-1].tolist() for p, end in zip(prompts, ends, strict=True)]
        ids, mask, cache, shared = self.batch(rows, labels.shape[1])
        logits = self.model(
            ids[:, shared:],
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1)[:, shared:],
            cache=cache,
            logits_to_keep=labels.shape[1],
        ).logits
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten())


def fine_tune(chat: Chat, variant: str, steps: int, seed: int) -> None:
    data = collect("pretrained-v1", steps * BATCH, seed, rules=variant, observation="text")
    choices = torch.from_numpy(data["mask"].sum(axis=1) > 1).nonzero()[:, 0]
    chat.model.requires_grad_(False)
    chat.model.base_model.layers[-TUNED_LAYERS:].requires_grad_(True)
    optimizer = torch.optim.AdamW(chat.model.parameters(), lr=3e-4, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.1, steps)
    for step, rows in enumerate(choices[torch.randperm(len(choices))].split(BATCH)[:steps], 1):
        loss = chat.loss(*(data[name][rows.numpy()].tolist() for name in ("observation", "reply")))
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(chat.model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        print(f"Step {step}: loss {loss.item():.3f}", flush=True)


def judge(when: str, chat: Chat, variant: str, deals: int) -> None:
    agent = TextAgent(chat.replies, batched=True, retries=0)
    result = evaluate(agent, "random", rules=variant, deals=deals, seats=1)
    print(
        f"{when}: margin over random {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})"
        f", with {agent.invalid_moves} of {agent.asked_moves} moves left to chance, at "
        f"{time.process_time():.0f} seconds of processor time.",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fine-tune a chat model on a teacher's moves.")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--variant", default="mini")
    parser.add_argument("--steps", type=int, default=18)
    parser.add_argument("--deals", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a new folder for the tuned model")
    args = parser.parse_args()
    if args.out and args.out.exists():
        parser.error(f"{args.out} exists: choose another --out")
    torch.manual_seed(args.seed)
    chat = Chat(args.model)
    judge("Before", chat, args.variant, args.deals)
    fine_tune(chat, args.variant, args.steps, args.seed)
    if args.out:
        chat.model.save_pretrained(args.out)
        chat.tokenizer.save_pretrained(args.out)
    judge("After", chat, args.variant, args.deals)
