out vec4 pc_fragColor;
vec4 LinearTransferOETF(vec4 color) { return color; }
vec4 sRGBTransferOETF(vec4 color) {
    vec3 curved = 1.055 * pow(color.rgb, vec3(0.41666)) - 0.055;
    return vec4(mix(12.92 * color.rgb, curved, greaterThan(color.rgb, vec3(0.0031308))), color.a);
}
vec4 sRGBTransferEOTF(vec4 color) {
    vec3 curved = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(mix(color.rgb / 12.92, curved, greaterThan(color.rgb, vec3(0.04045))), color.a);
}
vec4 LinearTosRGB(vec4 color) { return sRGBTransferOETF(color); }
vec4 linearToOutputTexel(vec4 color) { return sRGBTransferOETF(color); }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }
