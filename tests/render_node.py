"""What a saved file shows in another Blender, which has no add-on, as on a farm."""

import json
import subprocess
import sys
import zlib


class RenderNode:
    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        self._process = subprocess.Popen([sys.executable, __file__], **pipes, encoding="utf-8")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._process:
            self._process.kill()

    def shown(self, path, frames):
        """For each layer that is shown, a checksum on each frame, or 0 if it is empty."""
        print(json.dumps([str(path), list(frames)]), file=self._process.stdin, flush=True)
        answers = (line for line in self._process.stderr if line.startswith("shown "))
        return json.loads(next(answers).removeprefix("shown "))


def _serve():
    import bpy
    import numpy as np

    def checksum(obj):
        geometry = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
        data = geometry.pointcloud or geometry.mesh
        points = data.attributes["position"].data if data and "position" in data.attributes else ()
        values = np.empty(3 * len(points), np.float32)
        if len(points):
            points.foreach_get("vector", values)
        return zlib.crc32(values.tobytes())

    for line in sys.stdin:
        path, frames = json.loads(line)
        bpy.ops.wm.open_mainfile(filepath=path)
        players = (obj for obj in bpy.data.objects if "flotsam_layer" in obj)
        found = {obj.name: [] for obj in players if not obj.hide_viewport}
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            for name, sums in found.items():
                sums.append(checksum(bpy.data.objects[name]))
        print("\nshown", json.dumps(found), file=sys.stderr, flush=True)


if __name__ == "__main__":
    _serve()
