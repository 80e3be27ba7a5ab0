"""The Geometry Nodes that join an open sea's patch to its ocean.

The patch has to meet the ocean with no gap, however coarse the ocean's mesh is. So the ocean's
nodes cut out the faces under the patch, and pass them on inside an instance that is scaled to
nothing and never shows. The patch's nodes read that piece, and lay the patch on its faces.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...solver.definitions.arrays import Floats
from ..display.frames import PlayedBake, read_frame
from ..display.nodes import Graph, Socket, Varying

SHARED_MATERIAL = "Shared Material"
DRIFT = "sea_drift"
_PIECE, _PLACE, _NORMAL, _OWN = "sea_piece", "sea_place", "sea_normal", "sea_own"
_DRAWN = "sea_drawn"
_WAKE = 3  # The wake's points have this `kind` among the whitewater.
# These distances from the hole's rim are in spacings.
_ON = 0.005  # A point that is nearer lies on the rim.
_BLEND = 4.0  # The patch fades into the ocean over this width.
_OVERHANG = 0.9  # The patch's faces are deleted if they lie farther outside.
_CATCH = 0.5  # The patch's rim goes through each vertex of the hole's that is this near.


class Sea(NamedTuple):
    """What the nodes need to know of a bake's open sea."""

    ocean: Any  # the object, if there is one
    heading: float  # the angle of the tank's X about Z
    drift: tuple[float, float, float]  # what a second adds to the current's X and Y, and to time
    number: int  # by which the patch knows its piece of an ocean that has several
    time_keys: Floats | None  # (n, 2) frames and the ocean's Time, in place of its own keys
    drifts: Floats | None  # (frames, 3) in place of `drift`, if the Time Scale is keyed


def on_ocean(
    bake: PlayedBake, sea: Sea | None, kind: str, graph: Graph, geometry: Socket
) -> Socket:
    """Lay the surface or the whitewater on the ocean, if the bake is of an open sea."""
    if not sea:
        return geometry
    with graph.prefixed("Sea"):
        return (_patch_on_ocean if kind == "surface" else _lifted)(graph, bake, sea, geometry)


def ocean_with_hole(bake: PlayedBake, sea: Sea, material: Any, graph: Graph) -> Socket:
    ocean = graph.add("NodeGroupInput")
    itself = graph.node("GeometryNodeObjectInfo", {0: graph.add("GeometryNodeSelfObject")})
    to_world = itself.outputs["Transform"]
    place = graph.add("FunctionNodeTransformPoint", {0: graph.position(), 1: to_world})
    # The normals are fixed first, or those on the rim would turn towards the faces that are left.
    ocean = _with_normal(graph, ocean, graph.add("GeometryNodeInputNormal"))
    ocean = _with_drift(graph, sea, _with_wake(graph, bake, ocean, place))
    # Cycles cannot blur a mesh by its shapes if its hole moves. The patch's rim is unblurred too.
    ocean = graph.stored(ocean, "velocity", "FLOAT_VECTOR", (0, 0, 0))
    for _ in range(2):  # Only an empty slot can be selected, and the first pass makes sure of one.
        bare = graph.add("GeometryNodeMaterialSelection")
        painted = {0: ocean, "Selection": bare, "Material": Varying(material)}
        ocean = graph.add("GeometryNodeSetMaterial", painted, label=SHARED_MATERIAL)
    inside = graph.add("GeometryNodeFieldOnDomain", {0: _is_under_patch(graph, bake, sea, place)})
    cut = {0: ocean, 1: graph.math("GREATER_THAN", inside, 1 - 1e-3)}
    piece, outside = graph.node("GeometryNodeSeparateGeometry", cut, domain="FACE").outputs
    piece = graph.add("GeometryNodeSeparateComponents", {0: piece})
    piece = graph.stored(piece, _NORMAL, "FLOAT_VECTOR", _normal_in_world(graph, to_world))
    piece = graph.add("GeometryNodeGeometryToInstance", {0: graph.moved_to(piece, place)})
    piece = graph.add("GeometryNodeScaleInstances", {0: piece, "Scale": (0, 0, 0)})
    piece = graph.stored(piece, _PIECE, "INT", Varying(sea.number), "INSTANCE")
    return _joined(graph, outside, piece)


def _patch_on_ocean(graph: Graph, bake: PlayedBake, sea: Sea, mesh: Socket) -> Socket:
    """Lay the patch on the ocean, raised by its own height above the waves that it was given."""
    spacing = bake.spacing * bake.units_per_metre
    mesh = alone = _with_drift(graph, sea, mesh)
    piece, sample = _piece(graph, sea)
    rim = graph.math("LESS_THAN", graph.add("GeometryNodeInputMeshEdgeNeighbors"), 1.5)
    rim = graph.add("GeometryNodeSeparateGeometry", {0: piece, 1: rim}, domain="EDGE")
    flat = _flat(graph, graph.position())
    nearest = {0: rim, "Sample Position": flat}
    gap = graph.node("GeometryNodeProximity", nearest, target_element="EDGES").outputs["Distance"]
    mesh = graph.stored(mesh, _PLACE, "FLOAT_VECTOR", sample(graph.named(_PLACE, "FLOAT_VECTOR")))
    beyond = graph.vector("DISTANCE", flat, _flat(graph, graph.named(_PLACE, "FLOAT_VECTOR")))
    blend = {0: graph.math("SUBTRACT", gap, beyond), 2: Varying(_BLEND * spacing)}
    own = graph.add("ShaderNodeMapRange", blend, interpolation_type="SMOOTHSTEP")
    mesh = graph.stored(mesh, _OWN, "FLOAT", own)
    own = graph.named(_OWN)
    is_far = graph.math("GREATER_THAN", _at_points(graph, beyond), Varying(_OVERHANG * spacing))
    mesh = graph.add("GeometryNodeDeleteGeometry", {0: mesh, 1: is_far}, domain="FACE")
    mesh = _through_corners(graph, mesh, rim, beyond, spacing)
    fading = graph.vector("MULTIPLY", graph.named("velocity", "FLOAT_VECTOR"), own)
    mesh = graph.stored(mesh, "velocity", "FLOAT_VECTOR", fading)
    foams = {0: own, 2: sample(graph.named("foam")), 3: graph.named("foam")}
    mesh = graph.stored(mesh, "foam", "FLOAT", graph.add("ShaderNodeMix", foams))
    uv = _at_points(graph, sample(graph.named("UVMap", "FLOAT_VECTOR")))
    mesh = graph.stored(mesh, "UVMap", "FLOAT2", uv, "CORNER")
    mesh = _laid_on(graph, bake, mesh, sample(graph.named(_NORMAL, "FLOAT_VECTOR")))
    # Of the faces that were drawn onto the rim, only those that fill its corners are needed.
    is_drawn = graph.math("GREATER_THAN", graph.named(_DRAWN), 1 - 1e-3)
    inset = graph.math("SUBTRACT", gap, graph.vector("DISTANCE", flat, sample(flat)))
    is_on_rim = graph.math("LESS_THAN", inset, Varying(_ON * spacing))
    is_spare = graph.math("MULTIPLY", is_drawn, is_on_rim)
    mesh = graph.add("GeometryNodeDeleteGeometry", {0: mesh, 1: is_spare}, domain="FACE")
    mesh = _with_material_of(graph, piece, mesh)
    has_piece = graph.node("GeometryNodeAttributeDomainSize", {0: piece}).outputs["Face Count"]
    return graph.switch(has_piece, alone, mesh)


def _lifted(graph: Graph, bake: PlayedBake, sea: Sea, points: Socket) -> Socket:
    """Drop the wake's points, which the ocean draws, and lift the others as the surface is."""
    is_wake = graph.math("COMPARE", graph.named("kind"), _WAKE, 0.5)
    points = graph.add("GeometryNodeDeleteGeometry", {0: points, 1: is_wake})
    piece, sample = _piece(graph, sea)
    ocean = graph.separated(sample(graph.named(_PLACE, "FLOAT_VECTOR")))[2]
    lift = graph.math("SUBTRACT", ocean, _sea_level(graph, bake))
    offset = graph.combined(0, 0, graph.math("MULTIPLY", lift, graph.named("sea_share")))
    has_piece = graph.add("GeometryNodeAttributeDomainSize", {0: piece})
    return graph.add("GeometryNodeSetPosition", {0: points, 1: has_piece, "Offset": offset})


def _piece(graph: Graph, sea: Sea) -> tuple[Socket, Callable[[Socket], Socket]]:
    """Return the ocean's faces under the patch, laid flat, and a function that samples them."""
    ocean = graph.node("GeometryNodeObjectInfo", {0: Varying(sea.ocean)}).outputs["Geometry"]
    instances = graph.node("GeometryNodeSeparateComponents", {0: ocean}).outputs["Instances"]
    is_own = graph.math("COMPARE", graph.named(_PIECE), Varying(sea.number), 0.5)
    piece = graph.add("GeometryNodeSeparateGeometry", {0: instances, 1: is_own}, domain="INSTANCE")
    unscaled = {0: piece, "Transform": graph.add("FunctionNodeCombineTransform")}
    piece = graph.add("GeometryNodeSetInstanceTransform", unscaled)
    piece = graph.add("GeometryNodeRealizeInstances", {0: piece})
    piece = graph.stored(piece, _PLACE, "FLOAT_VECTOR", graph.position())
    flat = _flat(graph, graph.position())
    piece = graph.moved_to(piece, flat)

    def sample(value: Socket) -> Socket:
        inputs = {0: piece, "Value": value, "Sample Position": flat}
        return graph.add("GeometryNodeSampleNearestSurface", inputs, data_type=_kind_of(value))

    return piece, sample


def _through_corners(
    graph: Graph, mesh: Socket, rim: Socket, beyond: Socket, spacing: float
) -> Socket:
    """Draw the patch's rim onto the hole's vertices. Passing by one would leave a pinhole there."""
    place = graph.named(_PLACE, "FLOAT_VECTOR")
    corner = _at_index(graph, rim, place, _nearest(graph, rim, _flat(graph, place)))
    distance = graph.vector("DISTANCE", corner, place)
    is_near = graph.math("LESS_THAN", distance, Varying(_CATCH * spacing))
    is_outside = graph.math("GREATER_THAN", beyond, Varying(_ON * spacing))
    mesh = graph.stored(mesh, _DRAWN, "FLOAT", is_outside)
    caught = graph.switch(graph.math("MULTIPLY", is_near, is_outside), place, corner)
    return graph.stored(mesh, _PLACE, "FLOAT_VECTOR", caught)


def _laid_on(graph: Graph, bake: PlayedBake, mesh: Socket, ocean_normal: Socket) -> Socket:
    """Move the patch onto the ocean's flat faces, and add the ocean's smooth normal to its own."""
    own = graph.named(_OWN)
    place = graph.named(_PLACE, "FLOAT_VECTOR")
    position = graph.position()
    level = _sea_level(graph, bake)
    added = graph.math("MULTIPLY", graph.math("SUBTRACT", graph.separated(position)[2], level), own)
    apart = graph.vector("ADD", _flat(graph, position), graph.combined(0, 0, added))
    mesh = graph.moved_to(mesh, apart)
    normal = graph.add("GeometryNodeInputNormal")
    steepness = graph.math("DIVIDE", graph.separated(normal)[2], graph.separated(ocean_normal)[2])
    slope = graph.vector("MULTIPLY", _flat(graph, ocean_normal), steepness)
    mesh = _with_normal(graph, mesh, graph.vector("NORMALIZE", graph.vector("ADD", normal, slope)))
    spared = graph.math("MULTIPLY", own, graph.math("SUBTRACT", 1, graph.named("sea_share")))
    shorter = graph.math("SUBTRACT", level, graph.separated(place)[2])
    lift = graph.math("MULTIPLY_ADD", spared, shorter, graph.separated(position)[2])
    return graph.moved_to(mesh, place, graph.combined(0, 0, lift))


def _with_material_of(graph: Graph, piece: Socket, mesh: Socket) -> Socket:
    """Give a mesh the ocean's material, by joining the piece to it and deleting that again."""
    both = _joined(graph, graph.stored(piece, _OWN, "FLOAT", -1), mesh)
    is_piece = graph.math("LESS_THAN", graph.named(_OWN), -0.5)
    indices = {0: both, 1: is_piece, "Attribute": graph.add("GeometryNodeInputMaterialIndex")}
    index = graph.node("GeometryNodeAttributeStatistic", indices, domain="FACE").outputs["Median"]
    both = graph.add("GeometryNodeSetMaterialIndex", {0: both, 2: index})
    return graph.add("GeometryNodeDeleteGeometry", {0: both, 1: is_piece})


def _is_under_patch(graph: Graph, bake: PlayedBake, sea: Sea, place: Socket) -> Socket:
    """Tell whether a place is within the box round the patch's mesh, along the tank's axes."""
    turn = Varying((0, 0, -sea.heading))
    mesh = read_frame(graph, bake, bake.layers["surface"])
    mesh = graph.add("GeometryNodeTransform", {0: mesh, "Rotation": turn})
    _, low, high = graph.node("GeometryNodeBoundBox", {0: mesh}).outputs
    along = graph.add("FunctionNodeRotateVector", {0: place, 1: turn})
    insets = graph.vector("SUBTRACT", along, low), graph.vector("SUBTRACT", high, along)
    x, y, _ = graph.separated(graph.vector("MINIMUM", *insets))
    return graph.math("GREATER_THAN", graph.math("MINIMUM", x, y), 0)


def _with_wake(graph: Graph, bake: PlayedBake, ocean: Socket, place: Socket) -> Socket:
    points = read_frame(graph, bake, bake.layers.get("whitewater", "whitewater"))
    is_wake = graph.math("COMPARE", graph.named("kind"), _WAKE, 0.5)
    flat = _flat(graph, graph.position())
    points = graph.add("GeometryNodeMeshToPoints", {0: points, 1: is_wake, "Position": flat})
    at = _flat(graph, place)
    index = _nearest(graph, points, at)
    values = graph.position(), graph.named("foam")
    nearest, foam = (_at_index(graph, points, each, index) for each in values)
    reach = Varying(2 * bake.spacing * bake.units_per_metre)
    is_near = graph.math("LESS_THAN", graph.vector("DISTANCE", at, nearest), reach)
    foam = graph.math("MAXIMUM", graph.math("MULTIPLY", foam, is_near), graph.named("foam"))
    trailed = graph.stored(ocean, "foam", "FLOAT", foam)
    return graph.switch(Varying("whitewater" in bake.layers), ocean, trailed)


def _with_drift(graph: Graph, sea: Sea, mesh: Socket) -> Socket:
    """Store `sea_drift`: X and Y are how far the current has gone, and Z is the time in seconds."""
    seconds = graph.node("GeometryNodeInputSceneTime").outputs["Seconds"]
    drift = graph.vector("MULTIPLY", seconds, Varying(sea.drift))
    return graph.stored(mesh, DRIFT, "FLOAT_VECTOR", drift)


def _normal_in_world(graph: Graph, to_world: Socket) -> Socket:
    inverse = graph.add("FunctionNodeInvertMatrix", {0: to_world})
    normal = graph.add("GeometryNodeInputNormal")
    turn = {0: normal, 1: graph.add("FunctionNodeTransposeMatrix", {0: inverse})}
    return graph.vector("NORMALIZE", graph.add("FunctionNodeTransformDirection", turn))


def _sea_level(graph: Graph, bake: PlayedBake) -> Socket:
    return graph.math("MULTIPLY", graph.named("sea_level"), Varying(bake.units_per_metre))


def _with_normal(graph: Graph, mesh: Socket, normal: Socket) -> Socket:
    return graph.add("GeometryNodeSetMeshNormal", {0: mesh, 1: normal}, mode="FREE", domain="POINT")


def _joined(graph: Graph, first: Socket, second: Socket) -> Socket:
    join = graph.node("GeometryNodeJoinGeometry", {0: first})
    graph.fill(join, {0: second})
    return join.outputs[0]


def _at_points(graph: Graph, value: Socket) -> Socket:
    return graph.add("GeometryNodeFieldOnDomain", {0: value}, data_type=_kind_of(value))


def _nearest(graph: Graph, geometry: Socket, place: Socket) -> Socket:
    return graph.add("GeometryNodeSampleNearest", {0: geometry, "Sample Position": place})


def _at_index(graph: Graph, geometry: Socket, value: Socket, index: Socket) -> Socket:
    inputs = {0: geometry, "Value": value, "Index": index}
    return graph.add("GeometryNodeSampleIndex", inputs, data_type=_kind_of(value))


def _kind_of(value: Socket) -> str:
    return "FLOAT_VECTOR" if value.type == "VECTOR" else "FLOAT"


def _flat(graph: Graph, vector: Socket) -> Socket:
    return graph.vector("MULTIPLY", vector, (1, 1, 0))
