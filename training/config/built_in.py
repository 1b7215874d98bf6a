"""The tables of what is built in. A new algorithm or kind of network is one file, and a row."""

# A class's name, in lower case, is that of its section in a config.
ALGORITHMS = {
    "ppo": "training.algorithms.ppo:PPO",
    "mmd": "training.algorithms.mmd:MMD",
    "rnad": "training.algorithms.rnad:RNaD",
    "dmc": "training.algorithms.dmc:DMC",
    "nfsp": "training.algorithms.nfsp:NFSP",
}

# A module is written against `networks.base.Backend`, and plays without torch. `module:Class` is
# a torch module such as a user would write, which gets the card features and `network.args`.
NETWORKS = {
    "card-scorer": "training.networks.card_scorer",
    "play-reader": "training.networks.play_reader",
}
