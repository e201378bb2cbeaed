"""Godot 3 and 4. Its colour space depends on the node, so an export asks as it draws."""

from dataclasses import replace

from .host import Host

GODOT = Host(
    "godot",
    "Godot",
    clock="TIME",
    uv="UV",
    y_down=True,
    extensions=(".gdshader", ".tres", ".shader"),
    # Whichever of these a kind of shader does get are declared in `wgsl/hosts/godot.glsl`.
    unknowns={
        "the camera": r"VIEW|VIEW_INDEX|EYE_OFFSET|CAMERA_\w+|FRONT_FACING|CLIP_SPACE_FAR"
        r"|(MAIN_CAM_)?(INV_)?(VIEW|CAMERA|PROJECTION|MODELVIEW(_NORMAL)?)_MATRIX|EXPOSURE",
        "the mesh's shape or place": r"VERTEX(_ID)?|POSITION|NORMAL|TANGENT|BINORMAL|UV2|CUSTOM\d"
        r"|(MODEL(_NORMAL)?|WORLD)_MATRIX|NODE_POSITION_\w+|BONE_\w+|POINT_COORD",
        "what each instance or particle is given": "INSTANCE_(CUSTOM|ID)",
        "the scene's depth or occluders": r"DEPTH|(texture|screen_uv_to)_sdf\w*|sdf_to_screen_uv",
        "a place on the screen": "SCREEN_UV|FRAGCOORD",
        "the scene's light": r"(IR)?RADIANCE|FOG|NORMAL_TEXTURE|SPECULAR_SHININESS\w*",
    },
    blends=True,
    # Its keywords, the stage that a shader has, and its built-in values, which are all in capitals.
    reserved=(
        "global|instance(_index)?|group_uniforms|shader_type|(render|stencil)_mode|source_color"
        "|color_conversion_disabled|repeat_(en|dis)able|(hint_|filter_(nearest|linear))[a-z_]*"
        "|fragment|[A-Z][A-Z0-9_]*"
    ),
)
# By `shader_type`.
GODOT_KINDS = {
    "canvas_item": GODOT,
    "spatial": GODOT,
    "sky": replace(GODOT, blends=False),
}
# The render modes that say how a picture is drawn, and so go over to its export.
GODOT_MODES = (
    "blend_(mix|add|sub|mul|premul_alpha|disabled)|unshaded|light_only|cull_(back|front|disabled)"
    "|depth_draw_(opaque|always|never|alpha_prepass)|depth_prepass_alpha"
    "|depth_test_(disabled?|inverted)|(fog|shadows)_disabled|alpha_to_coverage(_and_one)?"
    "|disable_fog|use_debanding"
)
