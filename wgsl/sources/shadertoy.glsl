{#- What comes before a shader's own code. `names` are the words in that code. -#}
const bool gl_FrontFacing = true;
float gl_FragDepth;
out vec4 gl_FragColor;
$$ if "gl_FragData" in names
out vec4 gl_FragData[8];
$$ endif

$$ for number in range(4) if "iCh%d" % number in names
$$ set channel = "iChannel%d" % number
struct gl_Channel{{ number }} { {{ types[channel] }} sampler; vec3 size; float time; int loaded; };
const gl_Channel{{ number }} iCh{{ number }} = gl_Channel{{ number }}(
    {{ channel }},
    gl_ChannelSize{{ number }},
    gl_ChannelTime{{ number }},
    int(gl_ChannelSize{{ number }}.x > 0.0)
);
$$ endfor

$$ if "st_assert" in names
int gl_Failed;
void st_assert(bool holds, int which) {
    if (!holds) gl_Failed = max(gl_Failed, which >= 0 && which < 3 ? which + 1 : 4);
}
void st_assert(bool holds) { st_assert(holds, 0); }
$$ endif

$$ if is_isf
vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 uv) { return textureLod(image, uv, 0.0); }
vec4 IMG_PIXEL(sampler2D image, vec2 at) { return IMG_NORM_PIXEL(image, at / IMG_SIZE(image)); }
vec4 IMG_THIS_PIXEL(sampler2D image) { return IMG_NORM_PIXEL(image, isf_FragNormCoord); }
vec4 IMG_THIS_NORM_PIXEL(sampler2D image) { return IMG_THIS_PIXEL(image); }
$$ endif

$$ if entry in ("main", "gl_Function")
void {{ entry }}();
void gl_Main() { {{ entry }}(); }
$$ elif entry == "mainCubemap"
void mainCubemap(out vec4 color, in vec2 pixel, in vec3 origin, in vec3 direction);
void gl_Main() {
    vec2 p = 2.0 * gl_TexCoord[0].xy - 1.0;
    vec3 faces[] = vec3[](
        vec3(1, -p.y, -p.x), vec3(-1, -p.y, p.x),
        vec3(p.x, 1, p.y), vec3(p.x, -1, -p.y),
        vec3(p.x, -p.y, 1), vec3(-p.x, -p.y, -1)
    );
    mainCubemap(gl_FragColor, gl_FragCoord.xy, vec3(0), normalize(faces[gl_Layer]));
}
$$ else
void mainImage(out vec4 color, in vec2 pixel);
void gl_Main() {
    mainImage(gl_FragColor, gl_FragCoord.xy);
$$ if "st_assert" in names
    // Red, green, blue or yellow.
    if (gl_Failed > 0) gl_FragColor = vec4(gl_Failed % 3 == 1, gl_Failed % 2 == 0, gl_Failed == 3, 1);
$$ endif
}
$$ endif
