$$ set columns = [["color", "opacity"], ["normal", "roughness"], ["emission", "metalness"], [none, "occlusion"]]
$$ macro in_columns(vec3, vec4)
{% for three, one in columns %}{{ vec4 }}({{ "maps." + three if three in maps else vec3 + ("(maps.height)" if not three and "height" in maps else "(0.0)") }}, {{ "maps." + one if one in maps else "1.0" }}){{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}
$$ macro passed()
uv{% for uniform in shader.uniforms %}, in_{{ uniform.name }}{% endfor %}{% for _ in latents %}, in_grid{{ loop.index0 }}{% endfor %}
{%- endmacro %}
{{ comment }}

import * as THREE from "three";

/** Each control's type and first value, and for a number its range. */
export const controls = {{ controls | tojson }};
/** The maps that it has. */
export const maps = {{ maps | list | tojson }};
const ORDER = {{ shader.uniforms | map(attribute="name") | list | tojson }};

{{ unpacking }}
// In each language: the network, a call of it with the controls, and that as a matrix, which a node
// can return. Its columns are colour and opacity, normal and roughness, emission and metalness, and
// height and occlusion.
const GLSL = withWeights([
$$ for part in code.glsl
`{{ part | trim }}`,
$$ endfor
`mat4 {{ name }}_columns(vec2 uv{% for uniform in shader.uniforms %}, {{ "vec3" if uniform.size == 3 else "float" }} in_{{ uniform.name }}{% endfor %}{% for _ in latents %}, sampler2D in_grid{{ loop.index0 }}{% endfor %}) {
  {{ name }}_result maps = {{ name }}_maps({{ passed() }});
  return mat4({{ in_columns("vec3", "vec4") }});
}`,
]);
const WGSL = withWeights([
$$ for part in code.wgsl
`{{ part | trim }}`,
$$ endfor
`fn {{ name }}_columns(uv: vec2f{% for uniform in shader.uniforms %}, in_{{ uniform.name }}: {{ "vec3f" if uniform.size == 3 else "f32" }}{% endfor %}{% for _ in latents %}, in_grid{{ loop.index0 }}: texture_2d<f32>{% endfor %}, in_sampler: sampler) -> mat4x4f {
  let maps = {{ name }}_maps({{ passed() }}, in_sampler);
  return mat4x4f({{ in_columns("vec3f", "vec4f") }});
}`,
]);

// Each latent's levels, the number of each level's first block of 4 x 4 texels, and those blocks.
const LATENTS = [
$$ for latent in latents
  [{{ latent.sizes | tojson }}, {{ latent.firsts | tojson }}, "{{ latent.text }}", {{ latent.length }}],
$$ endfor
];
const CHANNELS = {{ channels }};
const decoded = {{ decoder | trim }};

function inRows(blocks, first, width, height) {
  const rows = new Uint8Array(width * height * CHANNELS), across = Math.ceil(width / 4);
  for (let at = 0; at < rows.length; at++) {
    const texel = Math.floor(at / CHANNELS), x = texel % width, y = Math.floor(texel / width);
    rows[at] = blocks[((first + (y >> 2) * across + (x >> 2)) * 16 + (y & 3) * 4 + (x & 3)) * CHANNELS + at % CHANNELS];
  }
  return rows;
}

function latent([sizes, firsts, text, length], isNative) {
  const bytes = bytesOf(text, length), levels = (dataOf) => sizes.map(([width, height], at) => ({ width, height, data: dataOf(at, width, height) }));
$$ if is_bc5
  if (isNative) {
    return new THREE.CompressedTexture(levels((at) => bytes.subarray(16 * firsts[at], 16 * firsts[at + 1])), ...sizes[0], THREE.RED_GREEN_RGTC2_Format);
  }
$$ endif
  const blocks = decoded(bytes, [firsts.at(-1), 4, 4, CHANNELS]);
  const mipmaps = levels((at, width, height) => inRows(blocks, firsts[at], width, height));
$$ if is_bc5
  return Object.assign(new THREE.DataTexture(mipmaps[0].data, ...sizes[0], THREE.RGFormat), { mipmaps });
$$ else
  for (const level of isNative ? mipmaps : []) {
    const { data, width, height } = level, nibble = (at, channel) => data[4 * at + channel] >> 4 << (12 - 4 * channel);
    level.data = new Uint16Array(width * height).map((_, at) => nibble(at, 0) | nibble(at, 1) | nibble(at, 2) | nibble(at, 3));
  }
  const type = isNative ? THREE.UnsignedShort4444Type : THREE.UnsignedByteType;
  return Object.assign(new THREE.DataTexture(mipmaps[0].data, ...sizes[0], THREE.RGBAFormat, type), { mipmaps });
$$ endif
}

const loaded = new Map();

/** The latents, which all materials share. Where a renderer lacks their format, they take twice the memory. */
export function textures(renderer) {
  const isWebGpu = Boolean(renderer.backend?.isWebGPUBackend);
$$ if is_bc5
  const isNative = isWebGpu ? renderer.hasFeature("texture-compression-bc") : (renderer.backend ?? renderer).extensions.has("EXT_texture_compression_rgtc");
$$ else
  const isNative = !isWebGpu;
$$ endif
  const sampling = {
    minFilter: THREE.LinearMipmapLinearFilter, magFilter: THREE.LinearFilter, anisotropy: THREE.Texture.DEFAULT_ANISOTROPY,
    wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, needsUpdate: true,
  };
  if (!loaded.has(isNative)) loaded.set(isNative, LATENTS.map((each) => Object.assign(latent(each, isNative), sampling)));
  return loaded.get(isNative);
}

function startingValues(given) {
  const own = { uv_scale: [1, 1], uv_offset: [0, 0], flipY: true };
  const values = { ...Object.fromEntries(ORDER.map((name) => [name, controls[name].value])), ...own, ...given };
  for (const [name, value] of Object.entries(values)) {
    if (!(name in own || name in controls)) throw new Error(`{{ name }} takes ${[...ORDER, ...Object.keys(own)].join(", ")}; not ${name}.`);
    if (typeof value === "boolean") values[name] = Number(value);
    if (Array.isArray(value)) values[name] = new THREE[`Vector${value.length}`](...value);
  }
  return values;
}

// What the maps are multiplied by. A glTF mesh's V goes down, and so its normal map's green does.
function factors({ flipY }) {
  const normalScale = new THREE.Vector2(1, flipY ? 1 : -1);
  return { metalness: {{ ("metalness" in maps) | int }}, emissive: {{ "0xffffff" if "emission" in maps else 0 }}, transparent: {{ ("opacity" in maps) | tojson }}, normalScale };
}

// Each stands in for a map, so that three.js runs its own code for that, and is never read.
const READS = {
$$ for role, map, read in [("color", "map", "sRGBTransferEOTF(vec4(@[0].rgb, 1.0))"), ("opacity", "alphaMap", "@[0].aaaa"), ("normal", "normalMap", "@[1]"), ("roughness", "roughnessMap", "@[1].aaaa"), ("metalness", "metalnessMap", "@[2].aaaa"), ("occlusion", "aoMap", "@[3].aaaa"), ("emission", "emissiveMap", "sRGBTransferEOTF(@[2])")] if role in maps
  {{ map }}: "{{ read | replace("@", name + "_found") }}",
$$ endfor
};
const standIn = Object.assign(new THREE.DataTexture(new Uint8Array(4).fill(255)), { needsUpdate: true });

class LearnedMaterial extends THREE.MeshStandardMaterial {
  constructor(given = {}) {
    const values = startingValues(given);
    super({ ...factors(values), ...Object.fromEntries(Object.keys(READS).map((map) => [map, standIn])) });
    this.uniforms = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
    this.defines.USE_UV = "";
  }

  copy(source) {
    super.copy(source);
    return Object.assign(this, { uniforms: THREE.UniformsUtils.clone(source.uniforms), defines: { ...source.defines } });
  }

  customProgramCacheKey() {
    return GLSL[0];
  }

  onBeforeCompile(shader, renderer) {
    const latents = textures(renderer).map((value, at) => [`{{ name }}_texture${at}`, { value }]);
    Object.assign(shader.uniforms, this.uniforms, Object.fromEntries(latents));
    const inPlace = (chunk) => chunk.replace(/texture2D\( (\w+), \w+ \)/g, (call, map) => READS[map] ?? call);
    shader.fragmentShader = shader.fragmentShader
      .replace(/#include <(\w*map_fragment|normal_fragment_maps)>/g, (_, name) => inPlace(THREE.ShaderChunk[name]))
      .replace("void main() {", (main) => `${GLSL.join("\n")}
        uniform vec2 uv_scale, uv_offset;
        uniform float flipY;
$$ for uniform in shader.uniforms
        uniform {{ "vec3" if uniform.size == 3 else "float" }} {{ uniform.name }};
$$ endfor
        ${latents.map(([name]) => `uniform highp sampler2D ${name};`).join("\n")}
        ${main}
          vec2 {{ name }}_uv = vUv * uv_scale + uv_offset;
          {{ name }}_uv.y = mix({{ name }}_uv.y, 1.0 - {{ name }}_uv.y, flipY);
          mat4 {{ name }}_found = {{ name }}_columns(${["{{ name }}_uv", ...ORDER, ...latents.map(([name]) => name)]});`);
  }
}

/**
 * A MeshStandardMaterial for WebGLRenderer. `values` sets any of the controls, and `uv_scale` and
 * `uv_offset`, which are then its `uniforms`. For a mesh from a glTF file, set `flipY` to false.
 */
export function createMaterial(values = {}) {
  return new LearnedMaterial(values);
}

/** The same for WebGPURenderer. Each of `values` may be a node too. Its `maps` has a node for each map. */
export async function createNodeMaterial(given = {}) {
  const [{ MeshStandardNodeMaterial }, TSL] = await Promise.all([import("three/webgpu"), import("three/tsl")]);
  const values = startingValues(given), material = new MeshStandardNodeMaterial(factors(values));
  const uniforms = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value?.isNode ? value : TSL.uniform(value)]));
  const place = TSL.uv().mul(uniforms.uv_scale).add(uniforms.uv_offset);
  const taken = [TSL.vec2(place.x, TSL.mix(place.y, place.y.oneMinus(), uniforms.flipY)), ...ORDER.map((name) => uniforms[name])];
  // WebGPURenderer falls back on WebGL where it must, so the language is chosen as a shader is built.
  const found = TSL.Fn(({ renderer }) => {
    const latents = textures(renderer).map((each) => TSL.texture(each));
    const [fn, parts, ...last] = renderer.backend.isWebGPUBackend ? [TSL.wgslFn, WGSL, TSL.sampler(latents[0])] : [TSL.glslFn, GLSL];
    return fn(parts[2], parts.slice(0, 2).map((part) => TSL.code(part)))(...taken, ...latents, ...last);
  }).once()().toVar();
  const column = (at) => found.element(at), light = (at) => TSL.sRGBTransferEOTF(column(at).rgb);
  const all = { color: light(0), opacity: column(0).a, normal: column(1).rgb, roughness: column(1).a, emission: light(2), metalness: column(2).a, height: column(3).r, occlusion: column(3).a };
  return Object.assign(material, {
    uniforms,
    maps: Object.fromEntries(maps.map((role) => [role, all[role]])),
$$ for role, node, value in [("color", "color", "all.color.mul(TSL.materialColor)"), ("opacity", "opacity", "all.opacity.mul(TSL.materialOpacity)"), ("normal", "normal", 'TSL.normalMap(all.normal, TSL.materialReference("normalScale", "vec2"))'), ("roughness", "roughness", "all.roughness.mul(TSL.materialRoughness)"), ("metalness", "metalness", "all.metalness.mul(TSL.materialMetalness)"), ("occlusion", "ao", "all.occlusion"), ("emission", "emissive", "all.emission.mul(TSL.materialEmissive)")] if role in maps
    {{ node }}Node: {{ value }},
$$ endfor
  });
}
