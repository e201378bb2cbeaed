import json
import mimetypes

import pytest
from playwright.sync_api import sync_playwright

from learned_shader.checkpoint.reading import read_checkpoint

from support import NEBULA, ROOT, lacking, program

THREE = ROOT / "examples" / "threejs" / "node_modules" / "three"

# SwiftShader gives WebGL2 and WebGPU without a GPU. The rest keeps the browser off the network.
FLAGS = """
--enable-unsafe-webgpu --enable-unsafe-swiftshader --use-webgpu-adapter=swiftshader
--use-angle=swiftshader --disable-background-networking --disable-component-update --disable-sync
--disable-quic --no-first-run
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=program("chromium"), args=FLAGS.split()
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, tmp_path):
    """A blank page, which must log no error. WebGPU needs it to come from a file."""
    page, errors = browser.new_page(viewport={"width": 800, "height": 600}), []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    (tmp_path / "blank.html").write_text("<!doctype html>")
    page.goto((tmp_path / "blank.html").as_uri())
    yield page
    page.close()
    assert not errors


@pytest.fixture(scope="session")
def nebula():
    return read_checkpoint(NEBULA)


@pytest.fixture
def site(page, tmp_path):
    """Opens a page that has three.js, and the files in the test's folder."""
    if not THREE.exists():
        lacking("three.js")

    def answer(route):
        name = route.request.url.partition("localhost/")[2]
        path = THREE / name.removeprefix("three/") if name.startswith("three/") else tmp_path / name
        route.fulfill(body=path.read_bytes(), content_type=mimetypes.guess_type(name)[0])

    def opened(build):
        imports = {
            "three": f"/three/build/three.{build}.js",
            "three/addons/": "/three/examples/jsm/",
        }
        imports |= {
            "three/webgpu": "/three/build/three.webgpu.js",
            "three/tsl": "/three/build/three.tsl.js",
        }
        script = f'<script type="importmap">{json.dumps({"imports": imports})}</script>'
        (tmp_path / "index.html").write_text(f'<link rel="icon" href="data:,">{script}')
        page.route("**/*", answer)
        page.goto("http://localhost/index.html")
        return page

    return opened
