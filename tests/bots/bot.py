"""A bot for the tests. It plays its first legal card, until the fault that its argument names."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def play(fault):
    pids = [os.getpid()]
    if fault in ("hang", "linger"):
        pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"]).pid)
    with Path("pids").open("a") as file:
        print(*pids, file=file)

    for number, line in enumerate(sys.stdin):
        view = json.loads(line)["view"]
        reply = json.dumps({"card": view["legal"][0]})
        if fault == "chatty":
            print("thinking " * 1000, file=sys.stderr)
            reply = "\r\n" + json.dumps({"card": view["legal"][0].lower(), "why": "first"}) + "\r"
        elif fault == "whole":
            with Path(f"{os.getpid()}.requests").open("a") as file:
                file.write(line)
            if view["passing"]:
                reply = json.dumps({"cards": view["legal"][: view["rules"]["pass_count"]]})
        elif fault == "once" and number:
            break
        elif number == 3 and fault not in ("none", "linger"):
            print("my last words", file=sys.stderr, flush=True)
            if fault == "crash":
                sys.exit(7)
            if fault == "hang":
                time.sleep(99)
            reply = {
                "junk": "I play the queen",
                "flood": "x" * 10**7,
                "illegal": json.dumps({"card": "3C" if "2C" in view["legal"] else "2C"}),
                "two": json.dumps({"cards": view["hand"][:2]}),
                "number": '{"card": 49}',
                "error": '{"error": "no idea"}',
            }[fault]
        print(reply, flush=True)
    if fault == "linger":
        time.sleep(99)


if __name__ == "__main__":
    play(sys.argv[1])
