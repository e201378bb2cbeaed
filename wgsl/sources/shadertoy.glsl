{#- What comes before a shader's own code. `names` are the words in that code. -#}
const bool gl_FrontFacing = true;
float gl_FragDepth;
out vec4 gl_FragColor;
$$ if "gl_FragData" in names
out vec4 gl_FragData[8];
$$ endif

{{ prelude }}
$$ for library in libraries
$$ include library
$$ endfor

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
