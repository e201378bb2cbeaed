void main() {
$$ if kind == "sky"
    // The picture's centre looks along -z.
    vec2 gl_Angles = vec2(6.283185307179586, 3.141592653589793) * (gl_TexCoord[0].xy - vec2(0.5, 0.0));
    SKY_COORDS = vec2(fract(gl_TexCoord[0].x + 0.5), gl_TexCoord[0].y);
    EYEDIR = vec3(sin(gl_Angles.y) * sin(gl_Angles.x), cos(gl_Angles.y), -sin(gl_Angles.y) * cos(gl_Angles.x));
    $$ for share in ("QUARTER", "HALF", "") if not share or "use_%s_res_pass" % share.lower() in shader.modes
    AT_QUARTER_RES_PASS = {{ (share == "QUARTER") | lower }};
    AT_HALF_RES_PASS = {{ (share == "HALF") | lower }};
    COLOR = vec3(0.0);
    ALPHA = 1.0;
    {{ "sky();" if "sky" in shader.stages }}
    {{ "%s_RES_COLOR = vec4(COLOR, ALPHA);" % share if share }}
    $$ endfor
    gl_FragColor = vec4(COLOR, 1.0);
$$ else
    $$ if kind == "canvas_item"
    SCREEN_PIXEL_SIZE = 1.0 / gl_Size;
    SCREEN_MATRIX = PROJECTION_MATRIX = mat4(2.0 / gl_Size.x, 0, 0, 0, 0, 2.0 / gl_Size.y, 0, 0, 0, 0, 1, 0, -1, -1, 0, 1);
    {{ "TEXTURE_PIXEL_SIZE = 1.0 / vec2(textureSize(TEXTURE, 0));" if "TEXTURE_PIXEL_SIZE" in names }}
    $$ else
    VIEWPORT_SIZE = gl_Size;
    $$ endif
    bool gl_Covers = {{ "gl_Interpolate()" if vertex else "true" }};
    {{ "UV = gl_TexCoord[0].xy;" if not ("UV" in vertex or "VERTEX" in vertex) }}
    {{ "COLOR = vec4(1.0);" if not ("COLOR" in vertex or "VERTEX" in vertex) }}
    FRAGCOORD = gl_FragCoord;
    {{ "FRAGCOORD.y = gl_Size.y - FRAGCOORD.y;" if version == 3 }}
    SCREEN_UV = FRAGCOORD.xy / gl_Size;
    $$ if kind == "canvas_item"
    VERTEX = gl_FragCoord.xy;
    NORMAL = vec3(0.0, 0.0, 1.0);
    // Unless it is named, the node's own texture leaves the first channel to the shader's.
    $$ if ("TEXTURE" in names or not shader.samplers) and not (version == 3 and "COLOR" in names)
    COLOR *= texture(TEXTURE, UV);
    $$ endif
    $$ endif
    {{ "fragment();" if "fragment" in shader.stages }}
    $$ if kind == "canvas_item"
    gl_FragColor = vec4(COLOR.rgb, {{ "1.0" if "blend_disabled" in shader.modes else "clamp(COLOR.a, 0.0, 1.0)" }});
    $$ elif "ALPHA_SCISSOR_THRESHOLD" in names or "ALPHA_SCISSOR" in names
    gl_FragColor = vec4(ALBEDO, ALPHA >= ALPHA_SCISSOR_THRESHOLD + ALPHA_SCISSOR);
    $$ else
    gl_FragColor = vec4(ALBEDO, clamp(ALPHA, 0.0, 1.0));
    $$ endif
    {{ "if (!gl_Covers) discard;" if "VERTEX" in vertex }}
$$ endif
}
