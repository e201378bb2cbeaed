{#- The built-in values of each kind of shader. `godot_main.glsl` sets them. -#}
const float PI = 3.141592653589793, TAU = 2.0 * PI, E = 2.718281828459045;
$$ if kind == "sky"
vec3 EYEDIR, COLOR;
vec2 SKY_COORDS;
float ALPHA;
vec4 HALF_RES_COLOR, QUARTER_RES_COLOR, FOG;
bool AT_CUBEMAP_PASS, AT_HALF_RES_PASS, AT_QUARTER_RES_PASS;
$$ if "POSITION" in names
uniform vec3 POSITION;
$$ endif
$$ for light in range(4)
$$ for type, part, value in [("bool", "ENABLED", 1), ("float", "ENERGY", 1), ("vec3", "COLOR", 1), ("float", "SIZE", 0)]
$$ if "LIGHT%d_%s" % (light, part) in names
uniform {{ type }} LIGHT{{ light }}_{{ part }} = {{ type }}({{ value if light in lights else 0 }});
$$ endif
$$ endfor
$$ endfor
$$ else
vec2 UV, SCREEN_UV, gl_Corner;
vec4 COLOR, FRAGCOORD;
float POINT_SIZE;
$$ if kind == "canvas_item"
uniform sampler2D TEXTURE;
vec2 VERTEX, SHADOW_VERTEX, SCREEN_PIXEL_SIZE, TEXTURE_PIXEL_SIZE;
vec3 NORMAL, NORMAL_MAP, NORMALMAP, LIGHT_VERTEX;
float NORMAL_MAP_DEPTH, NORMALMAP_DEPTH;
int VERTEX_ID;
mat4 SCREEN_MATRIX, PROJECTION_MATRIX;
mat4 MODEL_MATRIX = mat4(1.0), CANVAS_MATRIX = mat4(1.0), WORLD_MATRIX = mat4(1.0), EXTRA_MATRIX = mat4(1.0);
const vec4 REGION_RECT = vec4(0.0, 0.0, 1.0, 1.0), MODULATE = vec4(1.0);
const bool AT_LIGHT_PASS = false;
$$ else
vec2 VIEWPORT_SIZE;
vec3 ALBEDO = vec3(1.0);
float ALPHA = 1.0, ALPHA_SCISSOR_THRESHOLD, ALPHA_SCISSOR;
const bool OUTPUT_IS_SRGB = false;
// Without lights, nothing comes of these.
vec3 EMISSION, NORMAL_MAP, NORMALMAP, BACKLIGHT, TRANSMISSION;
float METALLIC, ROUGHNESS, SPECULAR, NORMAL_MAP_DEPTH, NORMALMAP_DEPTH, RIM, RIM_TINT, AO, AO_LIGHT_AFFECT;
float CLEARCOAT, CLEARCOAT_ROUGHNESS, CLEARCOAT_GLOSS, ANISOTROPY, SSS_STRENGTH;
$$ endif
uniform sampler2D SCREEN_TEXTURE, DEPTH_TEXTURE;

void gl_StartVertex() {
    UV = gl_Corner;
    COLOR = vec4(1.0);
$$ if kind == "canvas_item"
    VERTEX = gl_Corner * gl_Size;
    VERTEX_ID = int(abs(3.0 * gl_Corner.x - gl_Corner.y));
$$ endif
}
vec3 gl_Placed() { return vec3(2.0 * {{ "VERTEX / gl_Size" if kind == "canvas_item" else "gl_Corner" }} - 1.0, 1.0); }
$$ endif
