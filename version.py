"""The version, whose one source is the manifest: Blender can read it from nowhere else.

setuptools runs this file alone as it builds the package, so it imports nothing of Flotsam's.
"""

import tomllib
from pathlib import Path

_MANIFEST = Path(__file__).with_name("blender_manifest.toml")

VERSION: str = tomllib.loads(_MANIFEST.read_text(encoding="utf-8"))["version"]
