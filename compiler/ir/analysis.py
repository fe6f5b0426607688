"""Removes dead code, and finds which values differ from lane to lane. The rest stay scalar."""

from fxreel.compiler.ir.nodes import ACTIONS, Block, Node, walk


def remove_dead_code(root: Block) -> None:
    nodes = list(walk(root))
    waiting = [node for node in nodes if node.op in ACTIONS]
    while waiting:
        if not (node := waiting.pop()).is_live:
            node.is_live = True
            waiting += node.args
            if node.block.owner:
                waiting.append(node.block.owner)
    for node in nodes:
        node.results = [each for each in node.results if each.is_live]
    for block in {node.block for node in nodes}:
        block.nodes = [node for node in block.nodes if node.is_live]


def _varies(node: Node) -> bool:
    if node.op in ("read_lane", "lane_bits"):
        return False
    mixes_lanes = node.op == "shuffle" and node.args[0] is not node.args[1]
    return mixes_lanes or node.op == "interpolate" or any(arg.is_varying for arg in node.args)


def find_varying(root: Block) -> None:
    """A value that a loop carries stays uniform even if lanes leave at different turns: those
    that have left run on, masked, and only its exit varies."""
    nodes = list(walk(root))
    for node in nodes:
        for arg in node.args:
            if arg.op == "constant":
                arg.is_varying = arg.number is None
    count = len(nodes) + 1
    while len(nodes) < count:
        count = len(nodes)
        for node in nodes:
            node.is_varying = _varies(node)
        nodes = [node for node in nodes if not node.is_varying]
