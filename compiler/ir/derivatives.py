"""`dFdx` and `dFdy`, for lanes that are not neighbours on the screen.

`derivative_origin` marks a position, and a step from it along each axis. All that depends on the
position is then computed again one step further, and a derivative is the difference. What no
derivative needs is dead code, and goes with the rest.
"""

from fxreel.compiler.ir.nodes import ACTIONS, Block, Node, walk

# Branches stay those of the position itself, and a derivative is taken as constant.
_NOT_SHIFTED = *ACTIONS, "if", "loop", "lane_bits", "derivative"


def _dependents(nodes: list[Node], axis: int) -> list[Node]:
    found = {node for node in nodes if node.op == "origin" and node.attr == axis}
    count = 0
    while count < len(found):  # again, for what a loop carries round
        count = len(found)
        for node in nodes:
            if node.op not in _NOT_SHIFTED and not found.isdisjoint(node.args):
                found.add(node)
    return [node for node in nodes if node in found]


def _shift(nodes: list[Node], axis: int) -> dict[Node, Node]:
    twins = {
        node: Node(node.builder, node.op, node.kind, node.args, node.attr, node.block)
        for node in _dependents(nodes, axis)
    }
    for node, twin in twins.items():
        twin.args = tuple(twins.get(arg, arg) for arg in node.args)
        if node.op == "origin":
            twin.op = "add"
        elif node.op in ("part", "merge", "exit"):
            twin.args[0].results.append(twin)
        elif node.op == "carried" and node.block.owner:
            node.block.owner.results.append(twin)
    for block in {node.block for node in twins}:
        block.nodes = [each for node in block.nodes for each in (node, twins.get(node)) if each]
    return twins


def expand_derivatives(root: Block) -> None:
    nodes = list(walk(root))
    for axis in (0, 1):
        if derivatives := [node for node in nodes if node.op == "derivative" and node.attr == axis]:
            twins = _shift(nodes, axis)
            for node in derivatives:
                node.args = twins.get(node.args[0], node.args[0]), node.args[0]
    for node in nodes:
        if node.op == "derivative":
            node.op = "sub"
        elif node.op == "origin":
            node.op, node.args = "bitcast", node.args[:1]
