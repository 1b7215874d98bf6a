"""Networks and shaping functions that report from inside a run, or break it on cue."""

import hashlib
import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from hearts_env import OBSERVATION_SIZE


def _note(kind, value):
    if "PROBE_FOLDER" in os.environ:
        with Path(os.environ["PROBE_FOLDER"], f"{kind}-{os.getpid()}").open("a") as file:
            file.write(json.dumps(value) + "\n")


class Watched(nn.Module):
    """Notes its weights at each learning step. Its dropout and buffer must survive a resume."""

    def __init__(self):
        super().__init__()
        self.layer, self.dropout = nn.Linear(OBSERVATION_SIZE, 53), nn.Dropout(0.1)
        self.register_buffer("steps", torch.zeros(()))

    def forward(self, observation, mask):
        if torch.is_grad_enabled():
            self.steps += 1
            _note("weights", hashlib.sha256(self.layer.weight.detach().numpy()).hexdigest())
        outputs = self.layer(self.dropout(observation))
        return outputs[:, :52], outputs[:, 52]


class WrongShape(Watched):
    def forward(self, observation, mask):
        return self.layer(observation)


def note_deals(hands):
    _note("rank", int(os.environ.get("RANK", -1)))
    _note("deals", [np.packbits(deal).tobytes().hex() for deal in hands.deals])
    return np.zeros(hands.cards.shape)


def _cued(hands):
    """True for the update that the variable names. Warm-ups play fewer hands, and do not count."""
    left = int(os.environ.get("PROBE_UPDATES", 0)) - (len(hands.cards) > 8)
    os.environ["PROBE_UPDATES"] = str(left)
    return left == 0 and len(hands.cards) > 8


def nan_on_cue(hands):
    return np.full(hands.cards.shape, np.nan if _cued(hands) else 0.0)


def stop_on_cue(hands):
    if _cued(hands):
        signal.raise_signal(signal.Signals[os.environ.get("PROBE_SIGNAL", "SIGINT")])
    return np.zeros(hands.cards.shape)


def stop_sweep_on_cue(hands):
    """Asks the parent to stop, and waits for it to pass the request on."""
    if _cued(hands):
        os.kill(os.getppid(), signal.SIGTERM)
        request, deadline = signal.getsignal(signal.SIGTERM).__self__, time.monotonic() + 60
        while not request.number and time.monotonic() < deadline:
            time.sleep(0.01)
    return np.zeros(hands.cards.shape)


def print_on_cue(hands):
    if _cued(hands):
        print("Somebody should read this.", flush=True)
    return np.zeros(hands.cards.shape)


def one_number(hands):
    return 1.0
