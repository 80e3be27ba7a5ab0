"""The Geometry Nodes that join an open sea's patch to its ocean.

The ocean's nodes cut out the faces under the patch, and hand them on as an instance of no size.
The patch's nodes lay it on those faces, so the two meet at any resolution of the ocean.
"""

from typing import Any

from .frames import Sea, Source, named, read_frame, stored
from .nodes import Graph, Socket, Varying

SHARED_MATERIAL = "Shared Material"
DRIFT = "sea_drift"
_PIECE, _PLACE, _NORMAL, _OWN = "sea_piece", "sea_place", "sea_normal", "sea_own"
_DRAWN = "sea_drawn"
_ON = 0.005  # Spacings within which a point is on the rim.
_WAKE = 3  # Its `kind` among the whitewater.
_BLEND, _OVERHANG = 4.0, 0.9  # Spacings within and beyond the hole's rim.
_CATCH = 0.5  # Spacings from a vertex of that rim, within which the patch's rim goes through it.
_FLAT = (1, 1, 0)


def ocean_with_hole(graph: Graph, source: Source, material: Any) -> Socket:
    sea, ocean = source.sea or Sea(), graph.add("NodeGroupInput")
    itself = graph.node("GeometryNodeObjectInfo", {0: graph.add("GeometryNodeSelfObject")})
    to_world = itself.outputs["Transform"]
    place = graph.add("FunctionNodeTransformPoint", {0: _position(graph), 1: to_world})
    # Or the rim's vertices would turn towards the faces that are left.
    ocean = _with_normal(graph, ocean, graph.add("GeometryNodeInputNormal"))
    ocean = _with_drift(graph, sea, _with_wake(graph, source, ocean, place))
    # With a hole that moves, it cannot be blurred by its shapes. The patch's rim stays with it.
    ocean = stored(graph, ocean, "velocity", "FLOAT_VECTOR", (0, 0, 0))
    ocean = _painted_if_bare(graph, ocean, material)
    inside = graph.add("GeometryNodeFieldOnDomain", {0: _is_under_patch(graph, source, place)})
    cut = {0: ocean, 1: graph.math("GREATER_THAN", inside, 1 - 1e-3)}
    piece, rest = graph.node("GeometryNodeSeparateGeometry", cut, domain="FACE").outputs
    piece = graph.add("GeometryNodeSeparateComponents", {0: piece})
    piece = graph.add(
        "GeometryNodeSetPosition",
        {
            0: stored(graph, piece, _NORMAL, "FLOAT_VECTOR", _in_world(graph, to_world)),
            "Position": place,
        },
    )
    piece = graph.add("GeometryNodeGeometryToInstance", {0: piece})
    piece = graph.add("GeometryNodeScaleInstances", {0: piece, "Scale": (0, 0, 0)})
    piece = stored(graph, piece, _PIECE, "INT", Varying(sea.number), "INSTANCE")
    return _joined(graph, rest, piece)


def patch_on_ocean(graph: Graph, source: Source, mesh: Socket) -> Socket:
    """What the liquid adds to the waves that it was given, on top of the ocean itself."""
    sea, spacing = source.sea or Sea(), source.spacing * source.units_per_metre
    mesh = alone = _with_drift(graph, sea, mesh)
    piece, sample = _piece(graph, sea)
    rim = graph.math("LESS_THAN", graph.add("GeometryNodeInputMeshEdgeNeighbors"), 1.5)
    rim = graph.add("GeometryNodeSeparateGeometry", {0: piece, 1: rim}, domain="EDGE")
    flat = _vector(graph, "MULTIPLY", _position(graph), _FLAT)
    nearest = {0: rim, "Sample Position": flat}
    gap = graph.node("GeometryNodeProximity", nearest, target_element="EDGES").outputs["Distance"]
    mesh = stored(graph, mesh, _PLACE, "FLOAT_VECTOR", sample(named(graph, _PLACE, "FLOAT_VECTOR")))
    place = named(graph, _PLACE, "FLOAT_VECTOR")
    beyond = _vector(graph, "DISTANCE", flat, _vector(graph, "MULTIPLY", place, _FLAT))
    blend = {0: graph.math("SUBTRACT", gap, beyond), 2: Varying(_BLEND * spacing)}
    own = graph.add("ShaderNodeMapRange", blend, interpolation_type="SMOOTHSTEP")
    mesh, own = stored(graph, mesh, _OWN, "FLOAT", own), named(graph, _OWN)
    is_far = graph.math("GREATER_THAN", _at_points(graph, beyond), Varying(_OVERHANG * spacing))
    mesh = graph.add("GeometryNodeDeleteGeometry", {0: mesh, 1: is_far}, domain="FACE")
    mesh = _through_corners(graph, mesh, rim, beyond, spacing)
    fading = _vector(graph, "MULTIPLY", named(graph, "velocity", "FLOAT_VECTOR"), own)
    mesh = stored(graph, mesh, "velocity", "FLOAT_VECTOR", fading)
    foam = graph.add(
        "ShaderNodeMix", {0: own, 2: sample(named(graph, "foam")), 3: named(graph, "foam")}
    )
    mesh = stored(graph, mesh, "foam", "FLOAT", foam)
    uv = _at_points(graph, sample(named(graph, "UVMap", "FLOAT_VECTOR")))
    mesh = stored(graph, mesh, "UVMap", "FLOAT2", uv, "CORNER")
    mesh = _laid_on(graph, source, mesh, sample(named(graph, _NORMAL, "FLOAT_VECTOR")))
    # Of the faces that were drawn onto the rim, only those that fill its corners are needed.
    is_drawn = graph.math("GREATER_THAN", named(graph, _DRAWN), 1 - 1e-3)
    inset = graph.math("SUBTRACT", gap, _vector(graph, "DISTANCE", flat, sample(flat)))
    is_spare = graph.math(
        "MULTIPLY", is_drawn, graph.math("LESS_THAN", inset, Varying(_ON * spacing))
    )
    mesh = graph.add("GeometryNodeDeleteGeometry", {0: mesh, 1: is_spare}, domain="FACE")
    mesh = _with_material_of(graph, piece, mesh)
    has_piece = graph.node("GeometryNodeAttributeDomainSize", {0: piece}).outputs["Face Count"]
    return graph.add("GeometryNodeSwitch", {0: has_piece, 1: alone, 2: mesh}, input_type="GEOMETRY")


def points_on_ocean(graph: Graph, source: Source, points: Socket) -> Socket:
    """Without the wake's, and lifted as the surface is."""
    is_wake = graph.math("COMPARE", named(graph, "kind"), _WAKE, 0.5)
    points = graph.add("GeometryNodeDeleteGeometry", {0: points, 1: is_wake})
    piece, sample = _piece(graph, source.sea or Sea())
    ocean = _height(graph, sample(named(graph, _PLACE, "FLOAT_VECTOR")))
    lift = graph.math("SUBTRACT", ocean, _sea_level(graph, source))
    offset = _upwards(graph, graph.math("MULTIPLY", lift, named(graph, "sea_share")))
    has_piece = graph.add("GeometryNodeAttributeDomainSize", {0: piece})
    return graph.add("GeometryNodeSetPosition", {0: points, 1: has_piece, "Offset": offset})


def _painted_if_bare(graph: Graph, mesh: Socket, material: Any) -> Socket:
    """Only an empty slot can be selected, and a mesh with none gets one if it is painted."""
    for _ in range(2):
        bare = graph.add("GeometryNodeMaterialSelection")
        painted = {0: mesh, "Selection": bare, "Material": Varying(material)}
        mesh = graph.add("GeometryNodeSetMaterial", painted, label=SHARED_MATERIAL)
    return mesh


def _piece(graph: Graph, sea: Sea) -> tuple[Socket, Any]:
    """The ocean's faces under the patch, laid flat; and what reads their nearest value."""
    ocean = graph.node("GeometryNodeObjectInfo", {0: Varying(sea.ocean)}).outputs["Geometry"]
    instances = graph.node("GeometryNodeSeparateComponents", {0: ocean}).outputs["Instances"]
    is_own = graph.math("COMPARE", named(graph, _PIECE), Varying(sea.number), 0.5)
    piece = graph.add("GeometryNodeSeparateGeometry", {0: instances, 1: is_own}, domain="INSTANCE")
    unscaled = {0: piece, "Transform": graph.add("FunctionNodeCombineTransform")}
    piece = graph.add("GeometryNodeSetInstanceTransform", unscaled)
    piece = graph.add("GeometryNodeRealizeInstances", {0: piece})
    piece = stored(graph, piece, _PLACE, "FLOAT_VECTOR", _position(graph))
    flat = _vector(graph, "MULTIPLY", _position(graph), _FLAT)
    piece = graph.add("GeometryNodeSetPosition", {0: piece, "Position": flat})

    def sample(value: Socket) -> Socket:
        inputs = {0: piece, "Value": value, "Sample Position": flat}
        return graph.add("GeometryNodeSampleNearestSurface", inputs, data_type=_kind_of(value))

    return piece, sample


def _through_corners(
    graph: Graph, mesh: Socket, rim: Socket, beyond: Socket, spacing: float
) -> Socket:
    """A rim that passed by one of the ocean's vertices would leave a pinhole there."""
    place = named(graph, _PLACE, "FLOAT_VECTOR")
    nearest = {0: rim, "Sample Position": _vector(graph, "MULTIPLY", place, _FLAT)}
    found = {0: rim, "Value": place, "Index": graph.add("GeometryNodeSampleNearest", nearest)}
    corner = graph.add("GeometryNodeSampleIndex", found, data_type="FLOAT_VECTOR")
    is_near = graph.math(
        "LESS_THAN", _vector(graph, "DISTANCE", corner, place), Varying(_CATCH * spacing)
    )
    is_outside = graph.math("GREATER_THAN", beyond, Varying(_ON * spacing))
    mesh = stored(graph, mesh, _DRAWN, "FLOAT", is_outside)
    either = {0: graph.math("MULTIPLY", is_near, is_outside), 1: place, 2: corner}
    caught = graph.add("GeometryNodeSwitch", either, input_type="VECTOR")
    return stored(graph, mesh, _PLACE, "FLOAT_VECTOR", caught)


def _laid_on(graph: Graph, source: Source, mesh: Socket, ocean_normal: Socket) -> Socket:
    """The ocean's faces are flat, so its smooth normal is added to that of the liquid's part."""
    own, place, position = (
        named(graph, _OWN),
        named(graph, _PLACE, "FLOAT_VECTOR"),
        _position(graph),
    )
    level = _sea_level(graph, source)
    added = graph.math("MULTIPLY", graph.math("SUBTRACT", _height(graph, position), level), own)
    apart = _vector(
        graph, "ADD", _vector(graph, "MULTIPLY", position, _FLAT), _upwards(graph, added)
    )
    mesh = graph.add("GeometryNodeSetPosition", {0: mesh, "Position": apart})
    normal = graph.add("GeometryNodeInputNormal")
    steepness = graph.math("DIVIDE", _height(graph, normal), _height(graph, ocean_normal))
    slope = _vector(graph, "MULTIPLY", _vector(graph, "MULTIPLY", ocean_normal, _FLAT), steepness)
    mesh = _with_normal(
        graph, mesh, _vector(graph, "NORMALIZE", _vector(graph, "ADD", normal, slope))
    )
    spared = graph.math("MULTIPLY", own, graph.math("SUBTRACT", 1, named(graph, "sea_share")))
    shorter = graph.math("SUBTRACT", level, _height(graph, place))
    lift = graph.math("MULTIPLY_ADD", spared, shorter, _height(graph, position))
    return graph.add(
        "GeometryNodeSetPosition", {0: mesh, "Position": place, "Offset": _upwards(graph, lift)}
    )


def _with_material_of(graph: Graph, piece: Socket, mesh: Socket) -> Socket:
    """Only geometry carries material slots, so the piece is joined and dropped."""
    both, is_piece = (
        _joined(graph, stored(graph, piece, _OWN, "FLOAT", -1), mesh),
        graph.math("LESS_THAN", named(graph, _OWN), -0.5),
    )
    indices = {
        0: both,
        "Selection": is_piece,
        "Attribute": graph.add("GeometryNodeInputMaterialIndex"),
    }
    index = graph.node("GeometryNodeAttributeStatistic", indices, domain="FACE").outputs["Median"]
    both = graph.add("GeometryNodeSetMaterialIndex", {0: both, 2: index})
    return graph.add("GeometryNodeDeleteGeometry", {0: both, 1: is_piece})


def _is_under_patch(graph: Graph, source: Source, place: Socket) -> Socket:
    """1 within the box round the patch's mesh, along the tank's axes."""
    turn = Varying((0, 0, -(source.sea or Sea()).heading))
    mesh = read_frame(graph, source, source.layers["surface"])
    mesh = graph.add("GeometryNodeTransform", {0: mesh, "Rotation": turn})
    _, low, high = graph.node("GeometryNodeBoundBox", {0: mesh}).outputs
    along = graph.add("FunctionNodeRotateVector", {0: place, 1: turn})
    insets = (_vector(graph, "SUBTRACT", a, b) for a, b in ((along, low), (high, along)))
    x, y, _ = graph.node("ShaderNodeSeparateXYZ", {0: _vector(graph, "MINIMUM", *insets)}).outputs
    return graph.math("GREATER_THAN", graph.math("MINIMUM", x, y), 0)


def _with_wake(graph: Graph, source: Source, ocean: Socket, place: Socket) -> Socket:
    points = read_frame(graph, source, source.layers.get("whitewater", "whitewater"))
    is_wake = graph.math("COMPARE", named(graph, "kind"), _WAKE, 0.5)
    flat = _vector(graph, "MULTIPLY", _position(graph), _FLAT)
    points = graph.add("GeometryNodeMeshToPoints", {0: points, 1: is_wake, "Position": flat})
    at = _vector(graph, "MULTIPLY", place, _FLAT)
    index = graph.add("GeometryNodeSampleNearest", {0: points, "Sample Position": at})
    nearest, foam = (
        graph.add(
            "GeometryNodeSampleIndex",
            {0: points, "Value": each, "Index": index},
            data_type=_kind_of(each),
        )
        for each in (_position(graph), named(graph, "foam"))
    )
    reach = Varying(2 * source.spacing * source.units_per_metre)
    foam = graph.math(
        "MULTIPLY", foam, graph.math("LESS_THAN", _vector(graph, "DISTANCE", at, nearest), reach)
    )
    trailed = stored(
        graph, ocean, "foam", "FLOAT", graph.math("MAXIMUM", foam, named(graph, "foam"))
    )
    choices = {0: Varying("whitewater" in source.layers), 1: ocean, 2: trailed}
    return graph.add("GeometryNodeSwitch", choices, input_type="GEOMETRY")


def _with_drift(graph: Graph, sea: Sea, mesh: Socket) -> Socket:
    """`sea_drift` is how far the current has gone, and then the seconds."""
    seconds = graph.node("GeometryNodeInputSceneTime").outputs["Seconds"]
    drift = _vector(graph, "MULTIPLY", seconds, Varying(sea.drift))
    return stored(graph, mesh, DRIFT, "FLOAT_VECTOR", drift)


def _in_world(graph: Graph, to_world: Socket) -> Socket:
    """The normal."""
    inverse = graph.add("FunctionNodeInvertMatrix", {0: to_world})
    turn = {
        0: graph.add("GeometryNodeInputNormal"),
        1: graph.add("FunctionNodeTransposeMatrix", {0: inverse}),
    }
    return _vector(graph, "NORMALIZE", graph.add("FunctionNodeTransformDirection", turn))


def _sea_level(graph: Graph, source: Source) -> Socket:
    return graph.math("MULTIPLY", named(graph, "sea_level"), Varying(source.units_per_metre))


def _with_normal(graph: Graph, mesh: Socket, normal: Socket) -> Socket:
    return graph.add("GeometryNodeSetMeshNormal", {0: mesh, 1: normal}, mode="FREE", domain="POINT")


def _joined(graph: Graph, first: Socket, second: Socket) -> Socket:
    join = graph.node("GeometryNodeJoinGeometry", {0: first})
    graph.feed(join.inputs[0], second)
    return join.outputs[0]


def _at_points(graph: Graph, value: Socket) -> Socket:
    options = {"domain": "POINT", "data_type": _kind_of(value)}
    return graph.add("GeometryNodeFieldOnDomain", {0: value}, **options)


def _kind_of(value: Socket) -> str:
    return "FLOAT_VECTOR" if value.type == "VECTOR" else "FLOAT"


def _vector(graph: Graph, operation: str, *inputs: Any) -> Socket:
    return graph.add("ShaderNodeVectorMath", dict(enumerate(inputs)), operation=operation)


def _position(graph: Graph) -> Socket:
    return graph.add("GeometryNodeInputPosition")


def _height(graph: Graph, vector: Socket) -> Socket:
    return graph.node("ShaderNodeSeparateXYZ", {0: vector}).outputs[2]


def _upwards(graph: Graph, height: Socket) -> Socket:
    return graph.add("ShaderNodeCombineXYZ", {2: height})
