"""Bodies about 0.3 m across, each with about as many triangles as it is asked for."""

import math

import numpy as np
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import ball, box, hull, lathe


def divided(mesh, triangles):
    """Every face is split alike, into a grid of its own, so the seams have doubled vertices."""
    count = max(round(math.sqrt(triangles / len(mesh.triangles))), 1)
    i, j = np.nonzero(np.add.outer(np.arange(count + 1), np.arange(count + 1)) <= count)
    number = np.zeros((count + 2, count + 2), int)
    number[i, j] = np.arange(len(i))
    upright = np.stack([number[i, j], number[i + 1, j], number[i, j + 1]], 1)[i + j < count]
    turned = np.stack([number[i + 1, j], number[i + 1, j + 1], number[i, j + 1]], 1)
    grid = np.concatenate([upright, turned[i + j < count - 1]])
    vertices = np.stack([count - i - j, i, j], 1) / count @ mesh.corners
    firsts = len(i) * np.arange(len(vertices))[:, None, None]
    return Mesh(vertices.reshape(-1, 3).round(12), (grid + firsts).reshape(-1, 3))


def turned(outline, triangles):
    """Turn an outline of (radius, z) points on a lathe, and divide its lines too."""
    outline, segments = np.array(outline), max(round(math.sqrt(triangles)), 3)
    parts = max(round(triangles / (2 * segments * (len(outline) - 1))), 1)
    along = np.linspace(0, len(outline) - 1, parts * (len(outline) - 1) + 1)
    profile = [np.interp(along, np.arange(len(outline)), each) for each in outline.T]
    return lathe(np.transpose(profile), segments=segments)


def crate(triangles):
    return divided(box((-0.15, -0.1, -0.08), (0.15, 0.1, 0.08)), triangles)


def globe(triangles):
    return ball((0, 0, 0), 0.13, max(round(math.sqrt(triangles)), 4))


def barrel(triangles):
    return turned([(0, -0.12), (0.11, -0.12), (0.11, 0.12), (0, 0.12)], triangles)


def spike(triangles):
    return turned([(0, -0.1), (0.07, -0.1), (0, 0.25)], triangles)


def boat(triangles):
    """Its many sections make every face a sliver."""
    return hull(0.4, 0.16, 0.1, max(triangles // 26, 2))


def ring(triangles):
    angles = np.linspace(0, 2 * np.pi, max(round(math.sqrt(triangles) / 2), 3) + 1)
    return turned(np.stack([0.12 + 0.035 * np.cos(angles), 0.035 * np.sin(angles)], 1), triangles)


def cup(triangles):
    outside = [(0, -0.1), (0.1, -0.1), (0.14, 0.1)]
    inside = [(0.125, 0.1), (0.09, -0.08), (0, -0.08)]
    return turned(outside + inside, triangles)


def rock(triangles):
    mesh = globe(triangles)
    waves = np.random.default_rng(1).normal(0, 25, (3, 12))
    swelling = 1 + 0.07 * np.sin(mesh.vertices @ waves + 1).sum(axis=1, keepdims=True)
    return Mesh(mesh.vertices * swelling, mesh.triangles)


def stool(triangles):
    """Its five pieces cross each other."""
    feet = [np.array((x, y, -0.12)) for x in (-0.1, 0.08) for y in (-0.1, 0.08)]
    legs = [box(foot, foot + np.array((0.02, 0.02, 0.21))) for foot in feet]
    return divided(Mesh.joined([box((-0.12, -0.12, 0.08), (0.12, 0.12, 0.11)), *legs]), triangles)


def bowl(triangles):
    """It is one open sheet."""
    return turned([(0, -0.08), (0.08, -0.08), (0.14, 0), (0.13, 0.08)], triangles)


def card(triangles):
    """It is 0.3 mm thick."""
    return divided(box((-0.15, -0.1, 0), (0.15, 0.1, 0.0003)), triangles)


def scan(triangles):
    """This rock has rough, unjoined, missing, doubled and collapsed faces, and a loose flap."""
    mesh, random = rock(triangles), np.random.default_rng(2)
    roughness = 0.02 / math.sqrt(triangles)
    corners = (mesh.vertices + random.normal(0, roughness, mesh.vertices.shape))[mesh.triangles]
    corners = corners[random.random(len(corners)) > min(0.02, 20 / len(corners))]
    flap = np.array([[(0.05, 0, 0), (0.2, 0.05, 0), (0.2, -0.05, 0)]])
    return Mesh.of_corners(np.concatenate([corners, corners[:3], corners[:9, [0, 1, 1]], flap]))


MODELS = (crate, globe, barrel, spike, boat, card, ring, cup, rock, stool, bowl, scan)
