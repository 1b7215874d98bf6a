"""Judge a language model behind an OpenAI-compatible endpoint, such as vLLM's or Ollama's.

python examples/llm_endpoint.py http://localhost:11434/v1 MODEL --deals 20 --log replies.jsonl

It sends OPENAI_API_KEY to the endpoint if that is set. A deal of Hearts takes about 45 requests.
"""

import argparse
import json
import os
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from hearts_env import TextAgent
from training import evaluate

BUSY = (429, 500, 502, 503, 504)


def agent(url: str, model: str, threads: int = 8, log: str | None = None) -> TextAgent:
    def reply_to(prompt: str) -> str:
        body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
        request = Request(f"{url.rstrip('/')}/chat/completions", json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        if key := os.environ.get("OPENAI_API_KEY"):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        for pause in (1, 4, 16, None):
            try:
                with urlopen(request, timeout=600) as response:
                    return json.load(response)["choices"][0]["message"]["content"]
            except HTTPError as error:
                if error.code not in BUSY or pause is None:
                    raise RuntimeError(f"{error}: {error.read(300)!r}") from None
                time.sleep(pause)

    return TextAgent(reply_to, threads=threads, log=log)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Judge a model behind an endpoint.")
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--against", default="heuristic")
    parser.add_argument("--variant", default="hearts")
    parser.add_argument("--deals", type=int, default=20)
    parser.add_argument("--threads", type=int, default=8)
    parser.add_argument("--log")
    args = parser.parse_args()
    player = agent(args.url, args.model, args.threads, args.log)
    result = evaluate(player, args.against, rules=args.variant, deals=args.deals, seats=1)
    print(f"Margin in points: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")
    print(f"Moves left to chance by unusable replies: {result.style.invalid_rate:.1%}")
