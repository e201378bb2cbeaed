vec2 isf_FragNormCoord, vv_FragNormCoord, gl_Corner;
vec4 gl_Position;
void isf_vertShaderInit() {
    isf_FragNormCoord = vv_FragNormCoord = gl_Corner;
    gl_Position = vec4(2.0 * gl_Corner - 1.0, 0.0, 1.0);
}
void vv_vertShaderInit() { isf_vertShaderInit(); }
