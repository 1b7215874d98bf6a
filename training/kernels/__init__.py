"""The trainer's compiled helpers. Like the engine's core, they trust their callers."""

from pathlib import Path

from hearts_env.core.jit import Compiler

kernel = Compiler(Path(__file__).parent.glob("*.py"))
