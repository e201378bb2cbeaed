$$ set down = 1 if host.y_down else -1
{{ comment }}

import * as THREE from "three";

/** Each control's type and first value, and for a number its range. */
export const controls = {{ controls | tojson }};
const PLAYS = {{ shader.plays | tojson }};
// What the picture takes: a control, and which of its components if not all.
const ORDER = [{% for uniform in shader.uniforms %}{{ [(uniform.kept or uniform).name, uniform.axis[1:] if uniform.kept else ""] | tojson }}{{ ", " if not loop.last }}{% endfor %}];

{{ unpacking }}
// In each language: the network, the function that calls it, and the picture that calls that.
$$ for language, parts in code.items()
const {{ language | upper }} = withWeights([
$$ for part in parts
`{{ part | trim }}`,
$$ endfor
]);
$$ endfor

/** The function {{ name }}, for a shader of your own. It takes `textures()` as its last arguments. */
export const glsl = GLSL.slice(0, 2).join("\n");

let loaded;

/** The model's grids. All its materials and nodes share them. */
export function textures() {
  loaded ??= grids().map(({ size: [width, height], channels, texels }) => {
    const texture = new THREE.DataTexture(
      texels,
      width,
      height,
      { 1: THREE.RedFormat, 2: THREE.RGFormat, 4: THREE.RGBAFormat }[channels],
      texels instanceof Uint8Array ? THREE.UnsignedByteType : THREE.HalfFloatType,
    );
    return Object.assign(texture, { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter, needsUpdate: true });
  });
  return loaded;
}

function startingValues(given) {
  const values = Object.fromEntries(ORDER.map(([name]) => [name, controls[name].value]));
  if (PLAYS) values.{{ speed }} = {{ shader.speed }};
  for (const [name, value] of Object.entries(given)) {
    if (!(name in values)) throw new Error(`{{ name }} takes ${Object.keys(values).join(", ")}; not ${name}.`);
    values[name] = typeof value === "boolean" ? Number(value) : value;
  }
  for (const [name] of ORDER) if (Array.isArray(values[name])) values[name] = new THREE[`Vector${values[name].length}`](...values[name]);
  return values;
}

/** A material for WebGLRenderer. `values` sets any of the controls, which are its `uniforms`. */
export function createMaterial(values = {}) {
  const uniforms = Object.fromEntries(Object.entries(startingValues(values)).map(([name, value]) => [name, { value }]));
  textures().forEach((value, at) => { uniforms[`{{ name }}_texture${at}`] = { value }; });
  const began = performance.now();
  uniforms.{{ name }}_seconds = { get value() { return (performance.now() - began) / 1000; } };
$$ if clock
  // Once your own code sets the time, as it did for the original, the material stops playing by itself.
  uniforms.{{ clock }} ??= {
    get value() { return uniforms[PLAYS].value; },
    set value(time) { [uniforms[PLAYS].value, uniforms.{{ speed }}.value] = [time, 0]; },
  };
$$ endif
  return new THREE.ShaderMaterial({
    uniforms,
    transparent: {{ signature.alpha | tojson }},
$$ if shader.is_sky
    side: THREE.BackSide,
    depthWrite: false,
    // Whatever the mesh's size and place, it is drawn around the camera and behind all else.
    vertexShader: `varying vec3 {{ name }}_place;
      void main() {
        {{ name }}_place = position;
        gl_Position = (projectionMatrix * vec4(mat3(modelViewMatrix) * position, 0.0)).xyww;
      }`,
$$ else
    vertexShader: `varying vec3 {{ name }}_place;
      void main() {
        {{ name }}_place = vec3(uv, 0.0);
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
$$ endif
    fragmentShader: `${GLSL.join("\n")}
      varying vec3 {{ name }}_place;
$$ for kept in shader.kept
      uniform {{ "vec%d" % kept.size if kept.size > 1 else "float" }} {{ kept.name }};
$$ endfor
$$ for uniform in shader.own
      uniform {{ {"map": "sampler2D", "direction": "vec3"}.get(uniform.type, "float") }} {{ uniform.name }};
$$ endfor
$$ if shader.plays
      uniform float {{ speed }}, {{ name }}_seconds;
$$ endif
$$ for _ in grids
      uniform highp sampler2D {{ name }}_texture{{ loop.index0 }};
$$ endfor
      void main() {
        gl_FragColor = max({{ name }}_picture(
          {{ name }}_place{{ ".xy * vec2(2.0, %.1f) + vec2(-1.0, %.1f)" % (2 * down, -down) if not shader.is_sky }}
{%- for uniform in shader.uniforms %},
$$ if uniform.type == "map"
          texture({{ uniform.name }}, {{ name }}_place.xy).{{ "xyzw"[:uniform.size] }}
{%- elif uniform.kept %}          {{ uniform.kept.name }}{{ uniform.axis }}
{%- else %}          {{ uniform.name }}{{ " + %s * %s_seconds" % (speed, name) if uniform.name == shader.plays }}
{%- endif %}
{%- endfor %}
{%- for _ in grids %},
          {{ name }}_texture{{ loop.index0 }}
{%- endfor %}
        ), 0.0);
        gl_FragColor.a = min(gl_FragColor.a, 1.0);
$$ if signature.color_space == "srgb"
        gl_FragColor = sRGBTransferEOTF(gl_FragColor);
$$ endif
        #include <tonemapping_fragment>
        #include <colorspace_fragment>
      }`,
  });
}

$$ if shader.is_sky
/** A mesh with that material, to add to a scene. */
export function createSky(values = {}) {
  const sky = new THREE.Mesh(new THREE.BoxGeometry(), createMaterial(values));
$$ if shader.light
  if (!values.LIGHT0_DIRECTION) sky.onBeforeRender = (_, scene) => follow(scene, sky.material.uniforms.LIGHT0_DIRECTION.value);
$$ endif
  return Object.assign(sky, { frustumCulled: false });
}
$$ if shader.light

// Points `direction` at the scene's first DirectionalLight.
function follow(scene, direction) {
  const light = scene.getObjectByProperty("isDirectionalLight", true);
  light?.getWorldPosition(direction).sub(light.target.getWorldPosition(new THREE.Vector3())).normalize();
  return direction;
}
$$ endif

/**
 * Lights `scene` with `sky`, by setting its environment. Call it again once the sky has changed.
 * `sky` is from createSky, or for WebGPURenderer from createNode.
 */
export async function lightScene(renderer, scene, sky) {
  const { PMREMGenerator } = sky.isNode ? await import("three/webgpu") : THREE;
  if (!surroundings.has(sky)) {
    const around = new THREE.Scene(), mesh = new THREE.Mesh(sky.geometry, sky.material);
    if (sky.isNode) around.backgroundNode = sky;
    else around.add(Object.assign(mesh, { frustumCulled: false }));
    surroundings.set(sky, { around, generator: new PMREMGenerator(renderer) });
  }
  const own = surroundings.get(sky), last = own.target;
$$ if shader.light
  if (!sky.isNode) sky.onBeforeRender(renderer, scene);
  own.around.userData.lit = scene;
$$ endif
  own.target = own.generator.fromScene(own.around);
  scene.environment = own.target.texture;
  last?.dispose();
}
const surroundings = new WeakMap();

$$ endif
// WebGPURenderer falls back on WebGL where it must, so the language is chosen as a shader is built.
function caller(TSL, level) {
  const { code, Fn, glslFn, sampler, texture, wgslFn } = TSL;
  const inLanguage = (fn, parts) => fn(parts[level], parts.slice(0, level).map((part) => code(part)));
  const [inWgsl, inGlsl] = [inLanguage(wgslFn, WGSL), inLanguage(glslFn, GLSL)];
  return (...given) => Fn(({ renderer }) => {
    const maps = textures().map((each) => texture(each));
    if (!renderer.backend.isWebGPUBackend) return inGlsl(...given, ...maps);
    return inWgsl(...given, ...maps, ...maps.slice(0, 1).map((map) => sampler(map)));
  })();
}

/**
 * A node for WebGPURenderer, which gives linear RGBA. Each of `values` is a number or a node.
 * The controls are in its `uniforms`. `place` is {{ "a direction" if shader.is_sky else "a UV" }}, if the usual one will not do.
 */
export async function createNode(values = {}, place = undefined) {
  const TSL = await import("three/tsl");
  const asNode = ([name, value]) => [name, value?.isNode ? value : value?.isTexture ? TSL.texture(value) : TSL.uniform(value ?? new THREE.Vector4())];
  const uniforms = Object.fromEntries(Object.entries(startingValues(values)).map(asNode));
$$ if shader.light
  if (!values.LIGHT0_DIRECTION) uniforms.LIGHT0_DIRECTION.onRenderUpdate(({ scene }, self) => follow(scene.userData.lit ?? scene, self.value));
$$ endif
  const given = ORDER.map(([name, axis]) => name === PLAYS ? uniforms[name].add(uniforms.{{ speed }}.mul(TSL.time)) : axis ? uniforms[name][axis] : uniforms[name]);
$$ if shader.is_sky
  const where = place ?? TSL.positionWorldDirection;
$$ else
  const where = (place ?? TSL.uv()).mul(TSL.vec2(2, {{ 2 * down }})).add(TSL.vec2(-1, {{ -down }}));
$$ endif
  const picture = caller(TSL, 2)(where, ...given).max(0).toVar();
  const color = {{ "TSL.sRGBTransferEOTF(picture.rgb)" if signature.color_space == "srgb" else "picture.rgb" }};
  return Object.assign(TSL.vec4(color, picture.a.min(1)), { uniforms });
}
$$ if signature.outputs <= 4

/** The function {{ name }} itself, to call with a node for each of its arguments. */
export async function createFunction() {
  return caller(await import("three/tsl"), 1);
}
$$ endif
