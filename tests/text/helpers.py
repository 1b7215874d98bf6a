import re


def highest(prompt):
    """A model that chooses its highest cards."""
    wanted = int(re.search(r"^Choose (\d+)", prompt, re.M)[1])
    legal = prompt.rpartition("Legal cards: ")[2].split()
    return f"<think>Perhaps {legal[0]}.</think>I choose **{', '.join(legal[::-1][:wanted])}**."
