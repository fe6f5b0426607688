"""Peer: the lit stage with Panda3D's lights, materials and shadow map, drawn offscreen.

The shader generator writes Cg, which does not load on llvmpipe. The GLSL here shades as it
would: Blinn-Phong for each pixel, and one filtered shadow tap.
"""

from collections.abc import Iterator

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d import core

from common import Frame, run
from scenes import FOV_Y, STAGES, Stage, orbit, sphere, triangulate

LAMPS = {(-2, 1, -2): (1, 0, 0), (2, 1, -2): (0, 1, 0), (-2, 1, 2): (0, 0, 1), (2, 1, 2): (1, 1, 0)}
SHADOW_PASS = core.BitMask32.bit(1)

INPUTS = """#version 330
uniform struct {
    vec4 color, position;
    sampler2DShadow shadowMap;
    mat4 shadowViewMatrix;
} p3d_LightSource[5];  // the sun, then the lamps
"""

VERTEX = """
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
uniform mat3 p3d_NormalMatrix;
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec2 p3d_MultiTexCoord0;
out vec3 P, N, shadow_coord;
out vec2 uv;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    P = (p3d_ModelViewMatrix * p3d_Vertex).xyz;
    N = p3d_NormalMatrix * p3d_Normal;
    shadow_coord = (p3d_LightSource[0].shadowViewMatrix * vec4(P, 1)).xyz;
    uv = p3d_MultiTexCoord0;
}
"""

FRAGMENT = """
uniform struct { vec4 ambient; } p3d_LightModel;
uniform struct { vec4 diffuse; vec3 specular; float shininess; } p3d_Material;
uniform sampler2D p3d_Texture0;
in vec3 P, N, shadow_coord;
in vec2 uv;
out vec4 pixel;

vec3 blinn_phong(vec3 albedo, vec3 n, vec3 v, vec3 l) {
    float highlight = pow(max(dot(n, normalize(l + v)), 0.0), p3d_Material.shininess);
    return max(dot(n, l), 0.0) * (albedo + p3d_Material.specular * highlight);
}

void main() {
#ifdef TEXTURED
    vec3 albedo = texture(p3d_Texture0, uv).rgb;
#else
    vec3 albedo = p3d_Material.diffuse.rgb;
#endif
    vec3 n = normalize(N), v = normalize(-P);
    vec3 sun = p3d_LightSource[0].color.rgb * texture(p3d_LightSource[0].shadowMap, shadow_coord);
    vec3 light = p3d_LightModel.ambient.rgb * albedo
        + sun * blinn_phong(albedo, n, v, p3d_LightSource[0].position.xyz);
    for (int i = 1; i < 5; i++) {
        vec3 d = p3d_LightSource[i].position.xyz - P;
        float d2 = dot(d, d), window = max(1.0 - d2 * d2 / 256.0, 0.0);  // a range of 4
        vec3 lamp = p3d_LightSource[i].color.rgb * (window * window / d2);
        light += lamp * blinn_phong(albedo, n, v, d * inversesqrt(d2));
    }
    pixel = vec4(pow(light, vec3(1.0 / 2.2)), 1);
}
"""


def make_shader(defines: str = "") -> core.Shader:
    return core.Shader.make(core.Shader.SL_GLSL, INPUTS + VERTEX, INPUTS + defines + FRAGMENT)


def make_material(albedo: tuple[float, float, float], roughness: float) -> core.Material:
    """Return the Blinn-Phong material that is nearest to a GGX dielectric."""
    shininess = 2 / roughness**4 - 2
    specular = 0.04 * (shininess + 8) / 8
    material = core.Material()
    material.diffuse = (*albedo, 1)
    material.specular = (specular, specular, specular, 1)
    material.shininess = shininess
    return material


def add_spheres(scene: Stage, root: core.NodePath) -> None:
    grid = sphere()
    vertices = core.GeomVertexData("sphere", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(grid.tobytes())
    indices = np.arange(vertices.get_num_rows(), dtype=np.uint16).reshape(grid.shape[:2])
    triangles = core.GeomTriangles(core.Geom.UH_static)
    triangles.modify_vertices().modify_handle().copy_data_from(triangulate(indices).tobytes())
    geom = core.Geom(vertices)
    geom.add_primitive(triangles)

    spheres = root.attach_new_node("spheres")
    for centre in scene.spheres:
        node = core.GeomNode("sphere")
        node.add_geom(geom)
        spheres.attach_new_node(node).set_pos(centre)
    spheres.flatten_strong()  # fewer draw calls
    spheres.set_material(make_material((0.604, 0.246, 0.133), 0.4))
    spheres.set_shader(make_shader())


def add_floor(scene: Stage, root: core.NodePath) -> None:
    file = core.Filename.from_os_specific(str(scene.floor_texture))
    texture = core.TexturePool.load_texture(file)
    texture.format = core.Texture.F_srgb
    texture.minfilter = core.SamplerState.FT_linear_mipmap_linear
    card = core.CardMaker("floor")
    card.set_frame((-20, 0, 20), (20, 0, 20), (20, 0, -20), (-20, 0, -20))
    card.set_uv_range((0, 0), (10, 10))
    card.set_has_normals(True)
    floor = root.attach_new_node(card.generate())
    floor.set_texture(texture)
    floor.set_material(make_material((1, 1, 1), 0.6))
    floor.set_shader(make_shader("#define TEXTURED"))
    floor.set_bin("unsorted", 0)  # after the spheres, so that the depth test saves shading
    floor.hide(SHADOW_PASS)  # nothing is below it


def add_lights(scene: Stage, root: core.NodePath) -> None:
    sky = core.AmbientLight("sky")
    sky.color = (0.1, 0.1, 0.1, 1)
    root.set_light(root.attach_new_node(sky))

    sun = core.DirectionalLight("sun")
    sun.color = (0.7, 0.7, 0.7, 1)
    sun.set_shadow_caster(True, scene.shadow_texels, scene.shadow_texels)
    sun.priority = 1  # first in p3d_LightSource
    sun.camera_mask = SHADOW_PASS
    depth_only = core.NodePath("depth only")
    depth_only.set_state(sun.initial_state)
    depth_only.set_shader_off(1)
    depth_only.set_light_off(1)
    sun.initial_state = depth_only.get_state()
    sun.get_lens().set_film_size(12, 12)
    sun.get_lens().set_near_far(-40, 40)
    path = root.attach_new_node(sun)
    path.set_pos(scene.sun)
    path.look_at(0, 0, 0)
    root.set_light(path)

    for position, colour in LAMPS.items():
        lamp = core.PointLight("lamp")
        lamp.color = (*colour, 1)
        path = root.attach_new_node(lamp)
        path.set_pos(position)
        root.set_light(path)


def make_buffer(scene: Stage, base: ShowBase) -> core.GraphicsOutput:
    """Return a multisampled FBO. The EGL pbuffer accepts samples, but reads back aliased."""
    properties = core.FrameBufferProperties()
    properties.rgb_color = True
    properties.set_rgba_bits(8, 8, 8, 8)
    properties.depth_bits = 24
    properties.multisamples = scene.samples
    size = core.WindowProperties.size(scene.width, scene.height)
    flags = core.GraphicsPipe.BF_refuse_window
    buffer = base.graphicsEngine.make_output(
        base.pipe, "stage", 0, properties, size, flags, base.win.get_gsg(), base.win
    )
    buffer.set_clear_color((*scene.background, 1))
    buffer.set_clear_color_active(True)
    buffer.set_clear_depth_active(True)
    buffer.set_inverted(True)  # top row first
    buffer.make_display_region().camera = base.cam
    return buffer


def render(scene: Stage) -> Iterator[Frame]:
    """Yield the scene's frames as BGRA."""
    settings = """
        load-display p3headlessgl
        window-type offscreen
        win-size 16 16
        coordinate-system y-up-right
        audio-library-name null
        model-cache-dir
    """
    core.load_prc_file_data("", settings)
    base = ShowBase()
    base.win.active = False  # it only hosts the buffers
    base.camLens.set_min_fov(FOV_Y)
    base.camLens.set_aspect_ratio(scene.width / scene.height)
    colour_buffer = core.Texture()
    make_buffer(scene, base).add_render_texture(colour_buffer, core.GraphicsOutput.RTM_copy_ram)
    base.render.set_antialias(core.AntialiasAttrib.M_multisample)
    add_spheres(scene, base.render)
    add_floor(scene, base.render)
    add_lights(scene, base.render)

    def draw(frame: int) -> None:
        base.camera.set_pos(*orbit(frame))
        base.camera.look_at(scene.look_at)
        base.graphicsEngine.render_frame()

    draw(0)  # the shadow buffer is made on first use, and drawn from the next frame on
    sun = base.render.find("sun").node()
    sun.get_shadow_buffer(base.win.get_gsg()).set_clear_color_active(False)  # only depth is read
    for frame in range(scene.frames):
        draw(frame)
        yield memoryview(colour_buffer.get_ram_image())


if __name__ == "__main__":
    run("panda", render, STAGES, pixels="bgra")
