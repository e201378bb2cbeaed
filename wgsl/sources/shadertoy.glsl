// What the site declares before a shader's own code. shadertoy.wgsl sets those that vary.
uniform vec4 gl_FragCoord, iMouse, iDate;
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iChannelTime[4];
uniform int iFrame;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
uniform float iTimeDelta, iFrameRate, iSampleRate;
const bool gl_FrontFacing = true;

void mainImage(out vec4 fragColor, in vec2 fragCoord);
