"""Reading Blender's objects, meshes, structs and motion, for all the other folders."""
