"""Training configs: the schema, and reading and writing them as YAML."""

from .loading import ConfigSource, Overrides, bundled_names, load_config, save_config
from .schema import Config

__all__ = ["Config", "ConfigSource", "Overrides", "bundled_names", "load_config", "save_config"]
