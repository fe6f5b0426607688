"""Small model files, written here so that their right answers are known."""

import base64
import json
import struct
from pathlib import Path

import numpy as np

HALF = 0.5**0.5


class Gltf:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.data = b""

    def view(self, data):
        self.json["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        )
        self.data += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, values, dtype="<f4", **extra):
        array = np.array(values, dtype).reshape(len(values), -1)
        kind = {1: "SCALAR", 16: "MAT4"}.get(array.shape[1], f"VEC{array.shape[1]}")
        component = {"<f4": 5126, "<u2": 5123, "u1": 5121}[dtype]
        entry = {"bufferView": self.view(array.tobytes()), "componentType": component, "type": kind}
        self.json["accessors"].append(entry | {"count": len(array)} | extra)
        return len(self.json["accessors"]) - 1

    def clip(self, name, node, path, times, values, interpolation="LINEAR"):
        sampler = {"input": self.accessor(times), "output": self.accessor(values)}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        sampler["interpolation"] = interpolation
        clip = {"name": name, "samplers": [sampler], "channels": [channel]}
        self.json.setdefault("animations", []).append(clip)

    def save(self, name, uri=None):
        buffer = self.json.setdefault("buffers", [{}])[0]
        buffer["byteLength"] = len(self.data)
        if name.endswith(".gltf"):
            buffer["uri"] = uri or "data:;base64," + base64.b64encode(self.data).decode()
            Path(name).write_text(json.dumps(self.json))
            return name
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.data), b"BIN") + self.data
        Path(name).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return name


def quad(**material):
    file = Gltf()
    attributes = {"POSITION": file.accessor([[-1, 1, 0], [-1, -1, 0], [1, 1, 0], [1, -1, 0]])}
    uvs = [[0, 0], [0, 255], [255, 0], [255, 255]]
    attributes["TEXCOORD_0"] = file.accessor(uvs, "u1", normalized=True)
    file.json |= {"nodes": [{"mesh": 0}], "materials": [material]}
    file.json["meshes"] = [{"primitives": [{"attributes": attributes, "mode": 5, "material": 0}]}]
    return file


def glowing_tiles(image, **sampler):
    """A black quad with one side, across which an emissive image lies twice."""
    black = {"baseColorFactor": [0, 0, 0, 1]}
    file = quad(pbrMetallicRoughness=black, emissiveFactor=[1, 1, 1], emissiveTexture={"index": 0})
    uvs = file.accessor([[0, 0], [0, 1], [2, 0], [2, 1]])
    file.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = uvs
    file.json |= {"images": [{"uri": image}], "textures": [{"source": 0, "sampler": 0}]}
    file.json["samplers"] = [sampler or {"wrapS": 33648, "wrapT": 33071}]
    return file


def bumpy(image, **texture):
    """A grey quad that faces +z, with a normal map."""
    grey = {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0}
    file = quad(pbrMetallicRoughness=grey, normalTexture={"index": 0} | texture)
    file.json |= {"images": [{"uri": image}], "textures": [{"source": 0}]}
    return file


def arm():
    """A triangle on two bones. Its vertices: one on the root, one half and half, one on the elbow,
    which stands at y = 1. `bend` turns the elbow by 90 degrees about z in a second; `slide` moves
    the root by 4 along x in two."""
    file = Gltf()
    attributes = {
        "POSITION": file.accessor([[0, 0, 0], [1, 1, 0], [0, 2, 0]]),
        "JOINTS_0": file.accessor([[0, 1, 0, 0]] * 3, "u1"),
        "WEIGHTS_0": file.accessor([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 1, 0, 0]]),
    }
    down = np.eye(4)
    down[3, 1] = -1
    file.json |= {
        "nodes": [
            {"name": "elbow", "translation": [0, 1, 0]},
            {"name": "root", "children": [0]},
            {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},  # a skin ignores its node's place
        ],
        "meshes": [{"primitives": [{"attributes": attributes}]}],
        "skins": [{"joints": [1, 0], "inverseBindMatrices": file.accessor([np.eye(4), down])}],
    }
    file.clip("bend", 0, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, HALF, HALF]])
    file.clip("slide", 1, "translation", [0, 2], [[0, 0, 0], [4, 0, 0]])
    return file


def bent(degrees, x=0.0):
    """The arm's vertices with the elbow at this angle and the root at this x."""
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return np.array([[x, 0, 0], [x + (1 + cosine) / 2, 1 + sine / 2, 0], [x - sine, 1 + cosine, 0]])


# In centimetres with z up: a red quad, 100 up, that moves 200 along x in one second.
FBX = """; FBX 7.5.0 project file
FBXHeaderExtension:  {
    FBXVersion: 7500
}
GlobalSettings:  {
    Properties70:  {
        P: "UpAxis", "int", "Integer", "",2
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",1
    }
}
Objects:  {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *12 {
            a: 0,0,0,100,0,0,100,0,50,0,0,50
        }
        PolygonVertexIndex: *4 {
            a: 0,1,2,-4
        }
    }
    Model: 2, "Model::sign", "Mesh" {
        Properties70:  {
            P: "Lcl Translation", "Lcl Translation", "", "A+",0,0,100
        }
    }
    Material: 3, "Material::paint", "" {
        ShadingModel: "lambert"
        Properties70:  {
            P: "DiffuseColor", "Color", "", "A",1,0,0
        }
    }
    AnimationStack: 4, "AnimStack::walk", "" {
        Properties70:  {
            P: "LocalStop", "KTime", "Time", "",46186158000
        }
    }
    AnimationLayer: 5, "AnimLayer::", "" {
    }
    AnimationCurveNode: 6, "AnimCurveNode::T", "" {
        Properties70:  {
            P: "d|Z", "Number", "", "A",100
        }
    }
    AnimationCurve: 7, "AnimCurve::", "" {
        KeyTime: *2 {
            a: 0,46186158000
        }
        KeyValueFloat: *2 {
            a: 0,200
        }
        KeyAttrFlags: *1 {
            a: 260
        }
        KeyAttrDataFloat: *4 {
            a: 0,0,0,0
        }
        KeyAttrRefCount: *1 {
            a: 2
        }
    }
}
Connections:  {
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    C: "OO",5,4
    C: "OO",6,5
    C: "OP",6,2, "Lcl Translation"
    C: "OP",7,6, "d|X"
}
"""
