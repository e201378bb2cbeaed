// How much each corner of a triangle counts at this pixel. Outside it, one is negative.
vec3 gl_Shares(vec3 gl_A, vec3 gl_B, vec3 gl_C) {
    vec3 gl_Here = vec3(2.0 * gl_TexCoord[0].xy - 1.0, 1.0);
    vec3 gl_Found = gl_Here * mat3(cross(gl_B, gl_C), cross(gl_C, gl_A), cross(gl_A, gl_B));
    float gl_Sum = gl_Found.x + gl_Found.y + gl_Found.z;
    return gl_Sum == 0.0 ? vec3(-1.0) : gl_Found / gl_Sum;
}

bool gl_Interpolate() {
$$ for uv in ("0, 0", "0, 1", "1, 1", "1, 0")
$$ set at = loop.index0
    gl_Corner = vec2({{ uv }});
    {{ corner }}
    vec3 gl_At{{ at }} = {{ position }};
    $$ for varying in varyings
    {{ varying.variable.declared_as("gl_At%d_%s" % (at, varying.variable.name)) }} = {{ varying.output }};
    $$ endfor
$$ endfor
    vec3 gl_One = gl_Shares(gl_At0, gl_At1, gl_At2), gl_Other = gl_Shares(gl_At0, gl_At2, gl_At3);
    float gl_InOne = min(gl_One.x, min(gl_One.y, gl_One.z)), gl_InOther = min(gl_Other.x, min(gl_Other.y, gl_Other.z));
    // Of the last three corners. The second triangle is drawn over the first.
    vec3 gl_Share = gl_InOther >= min(gl_InOne, 0.0) ? vec3(0.0, gl_Other.yz) : vec3(gl_One.yz, 0.0);
$$ for variable, _ in varyings
    $$ set name, index = variable.name, "[gl_Index]" if variable.dimension else ""
    $$ if "flat" in variable.qualifiers or not variable.type.startswith(("float", "vec", "mat"))
    {{ name }} = gl_At0_{{ name }};
    $$ else
    {{ "for (int gl_Index = 0; gl_Index < %s.length(); gl_Index++)" % name if index }}
    {{ name }}{{ index }} = gl_At0_{{ name }}{{ index }}{% for at in (1, 2, 3) %} + gl_Share[{{ at - 1 }}] * (gl_At{{ at }}_{{ name }}{{ index }} - gl_At0_{{ name }}{{ index }}){% endfor %};
    $$ endif
$$ endfor
    return max(gl_InOne, gl_InOther) > -1e-5;
}
