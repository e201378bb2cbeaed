// Draws the export and the maps for test_threejs.py.
async ([backend, hasFormat]) => {
  const THREE = await import("three"), [rock, other] = [await import("/a.js"), await import("/b.js")];
  const isNodes = backend !== "WebGLRenderer", loader = new THREE.TextureLoader();
  const renderer = isNodes ? new THREE.WebGPURenderer({ forceWebGL: backend === "WebGL" }) : new THREE.WebGLRenderer();
  if (isNodes) await renderer.init();
  if (Boolean(renderer.backend?.isWebGPUBackend) !== (backend === "WebGPU")) throw Error("the wrong back end");
  if (!hasFormat) renderer.extensions.has = () => false;

  async function standard(normal, tiles, flipY) {
    const slots = { map: "color", normalMap: normal, roughnessMap: "roughness", metalnessMap: "metalness", aoMap: "occlusion", emissiveMap: "emission" };
    const material = new THREE.MeshStandardMaterial({ metalness: 1, emissive: 0xffffff });
    material.normalScale.y = flipY ? 1 : -1;
    for (const [slot, role] of Object.entries(slots)) {
      material[slot] = Object.assign(await loader.loadAsync(`/${role}.png`), { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, flipY });
      material[slot].repeat.set(tiles, tiles);
      if (role === "color" || role === "emission") material[slot].colorSpace = THREE.SRGBColorSpace;
    }
    return material;
  }
  const learned = (module, values) => isNodes ? module.createNodeMaterial(values) : module.createMaterial(values).clone();
  async function drawn(material) {
    const scene = new THREE.Scene(), light = new THREE.DirectionalLight(0xffffff, 3), camera = new THREE.PerspectiveCamera(75);
    light.position.set(-0.4, 1, 0.8);
    camera.position.z = 1.3;
    scene.add(new THREE.Mesh(new THREE.SphereGeometry(), material), light, new THREE.AmbientLight());
    const target = new (isNodes ? THREE.RenderTarget : THREE.WebGLRenderTarget)(192, 192, { colorSpace: THREE.SRGBColorSpace });
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const bytes = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 192, 192, isNodes ? 0 : new Uint8Array(4 * 192 * 192));
    return btoa(Array.from(bytes, (each) => String.fromCharCode(each)).join(""));
  }

  const pictures = [];
  for (const [tiles, flipY] of [[3, true], [36, true], [3, false]]) {
    const materials = [learned(rock, { uv_scale: [tiles, tiles], flipY }), standard("normal", tiles, flipY), standard("flipped", tiles, flipY)];
    for (const material of materials) pictures.push(await drawn(await material));
  }
  for (const wet of [0, 2]) pictures.push(await drawn(await learned(other, { wet })));
  const [latent] = rock.textures(renderer);
  return [pictures, Boolean(latent.isCompressedTexture) || latent.type === THREE.UnsignedShort4444Type];
}
