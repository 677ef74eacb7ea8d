"""Writes skinned parts as binary glTF."""

import io
import json
import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from makehuman import Floats, Ints, Triangles

COMPONENTS = {"uint8": 5121, "uint16": 5123, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


@dataclass
class Part:
    """One mesh with one material. Every array but `uvs` and `triangles` has a row for each vertex."""

    name: str
    positions: Floats
    weights: Floats
    uvs: Floats
    triangles: Triangles
    texture: Image.Image | None = None
    colours: Floats | None = None
    roughness: float = 0.85
    morphs: dict[str, Floats] = field(default_factory=dict)


def normals(positions: Floats, corners: Ints) -> Floats:
    a, b, c = (positions[corners[:, i]] for i in range(3))
    sums = np.zeros_like(positions)
    for i in range(3):
        np.add.at(sums, corners[:, i], np.cross(b - a, c - a))
    sums[np.linalg.norm(sums, axis=1) == 0] = (0, 1, 0)
    unit: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return unit


class Glb:
    def __init__(self, joints: dict[str, tuple[str | None, Floats]]) -> None:
        """`joints` has the parent and the position of each, in the order of the weights' columns."""
        self.buffer = bytearray()
        self.json: dict[str, Any] = {"asset": {"version": "2.0", "copyright": "MakeHuman team, CC0"}, "scene": 0}
        names = list(joints)
        for name, (parent, position) in joints.items():
            offset = position - (joints[parent][1] if parent else 0)
            node: dict[str, Any] = {"name": name, "translation": offset.round(5).tolist()}
            children = [index for index, child in enumerate(names) if joints[child][0] == name]
            self.add("nodes", node | ({"children": children} if children else {}))
        matrices = np.tile(np.eye(4), (len(names), 1, 1))
        matrices[:, 3, :3] = [-position for _, position in joints.values()]
        binds = self.accessor(matrices.reshape(-1, 16).astype("float32"))
        self.add("skins", {"joints": list(range(len(names))), "inverseBindMatrices": binds})
        self.add("scenes", {"nodes": [index for index, name in enumerate(names) if not joints[name][0]]})

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data: bytes) -> int:
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)})
        self.buffer += data + bytes(-len(data) % 4)
        return view

    def accessor(self, rows: NDArray[Any], *, normalized: bool = False, sparse: bool = False) -> int:
        item = {"componentType": COMPONENTS[rows.dtype.name], "count": len(rows), "type": TYPES[rows.shape[1]]}
        if rows.shape[1] == 3:
            item |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        if sparse:
            moved = np.union1d(np.flatnonzero(rows.any(axis=1)), [0]).astype("uint16")
            indices = {"bufferView": self.view(moved.tobytes()), "componentType": COMPONENTS["uint16"]}
            values = {"bufferView": self.view(rows[moved].tobytes())}
            item["sparse"] = {"count": len(moved), "indices": indices, "values": values}
        else:
            item["bufferView"] = self.view(rows.tobytes())
        return self.add("accessors", item | ({"normalized": True} if normalized else {}))

    def material(self, part: Part) -> int:
        surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": part.roughness}
        material = {"name": part.name, "pbrMetallicRoughness": surface, "doubleSided": True}
        if part.texture:
            is_cut_out = part.texture.mode == "RGBA"
            encoded = io.BytesIO()
            part.texture.save(encoded, "PNG" if is_cut_out else "JPEG", quality=88, optimize=True, icc_profile=None)
            image = {
                "bufferView": self.view(encoded.getvalue()),
                "mimeType": "image/png" if is_cut_out else "image/jpeg",
            }
            surface["baseColorTexture"] = {"index": self.add("textures", {"source": self.add("images", image)})}
            material["alphaMode"] = "BLEND" if is_cut_out else "OPAQUE"
        return self.add("materials", material)

    def add_part(self, part: Part) -> None:
        corners: Ints = part.triangles.reshape(-1, 2) * np.array([1, part.texture is not None], dtype=np.int64)
        pairs, indices = np.unique(corners, axis=0, return_inverse=True)
        vertices = pairs[:, 0]
        joints = np.argsort(-part.weights[vertices], axis=1, kind="stable")[:, :4]
        shares = np.take_along_axis(part.weights[vertices], joints, axis=1).clip(0)
        shares = (255 * shares / shares.sum(axis=1, keepdims=True)).astype("uint8")
        shares[:, 0] += (255 - shares.sum(axis=1)).astype("uint8")
        attributes = {
            "POSITION": self.accessor(part.positions[vertices].astype("float32")),
            "NORMAL": self.accessor(normals(part.positions, part.triangles[..., 0])[vertices].astype("float32")),
            "JOINTS_0": self.accessor((joints * (shares > 0)).astype("uint8")),
            "WEIGHTS_0": self.accessor(shares, normalized=True),
        }
        if part.texture:
            attributes["TEXCOORD_0"] = self.accessor(([0, 1] + part.uvs[pairs[:, 1]] * [1, -1]).astype("float32"))
        if part.colours is not None:
            colours = np.pad(part.colours[vertices].clip(0, 1), [(0, 0), (0, 1)], constant_values=1)
            attributes["COLOR_0"] = self.accessor((65535 * colours).astype("uint16"), normalized=True)
        primitive: dict[str, Any] = {"attributes": attributes, "material": self.material(part)}
        primitive["indices"] = self.accessor(indices.reshape(-1, 1).astype("uint16"))
        mesh: dict[str, Any] = {"name": part.name, "primitives": [primitive]}
        if part.morphs:
            moves = [np.round(move[vertices], 5).astype("float32") for move in part.morphs.values()]
            primitive["targets"] = [{"POSITION": self.accessor(move, sparse=True)} for move in moves]
            mesh["extras"] = {"targetNames": list(part.morphs)}
        node = self.add("nodes", {"name": part.name, "mesh": self.add("meshes", mesh), "skin": 0})
        self.json["scenes"][0]["nodes"].append(node)

    def encode(self) -> bytes:
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.buffer)}]}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
