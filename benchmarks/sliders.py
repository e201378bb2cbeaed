"""Sliders and functions with the model `deep`, beside their sources and a table of the same bytes.

    python benchmarks/sliders.py [ISF_FILE...] [--model NAME] [--size WxH]

With no files it takes three cases of its own. For each ISF file, it varies the first three float
inputs that declare a range. This runs `train` and `eval` as a user would.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from video import run

BRDF = Path(__file__).parent.parent / "examples" / "layered_brdf.wgsl"
TONED = """
fn toned_brdf(view: vec3f, light: vec3f, roughness: f32) -> vec3f {
    let color = layered_brdf(vec3f(0.0, 0.0, 1.0), view, light, roughness);
    return color / (1.0 + color);
}"""


def varying(*ranges):
    return [word for each in ranges for word in ("--vary", each)]


def own_cases(folder):
    (folder / "brdf.wgsl").write_text(BRDF.read_text("utf-8") + TONED, "utf-8")
    scatter = varying("view=-1.7,0:1.7,1", "height=0:1.2", "dust=0.2:4")
    brdf = varying("view=direction", "light=direction", "roughness=0.25:0.85")
    return {
        "a sky with two sliders and time": ["atmosphere", *varying("sun=0:1.2", "haze=0.2:4")],
        "its scattering function": ["atmosphere", "--function", "scatter", *scatter],
        "a layered BRDF": [folder / "brdf.wgsl", "--function", "toned_brdf", *brdf],
    }


def isf_case(path):
    header = json.loads(re.search(r"/\*(.*?)\*/", path.read_text("utf-8"), re.DOTALL)[1])
    ranged = (each for each in header["INPUTS"] if each["TYPE"] == "float" and "MAX" in each)
    return [path, *varying(*[each["NAME"] for each in ranged][:3])]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--model", default="deep")
    parser.add_argument("--size")
    arguments = parser.parse_args()
    flags = [
        f"--{name}={vars(arguments)[name]}" for name in ("model", "size") if vars(arguments)[name]
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = {path.stem: isf_case(path) for path in arguments.files} or own_cases(folder)
        for at, (title, words) in enumerate(cases.items()):
            trained, _ = run("train", *words, *flags, "-o", folder / str(at))
            verdict = run("eval", folder / str(at), words[0])[0]["verdict"]
            source, learned, table = (verdict[key] for key in ("source", "learned", "texture"))
            shown, rival = learned["display"], table["display"]
            print(
                f"{title}: {shown['psnr']:.1f} dB (worst {shown['worstFrame']:.1f}, "
                f"raw {trained['psnr']:.1f}) in "
                f"{trained['seconds']:.0f} s and "
                f"{learned['bytes']:,} bytes, at {source['ms'] / learned['ms']:.2f} times the "
                f"source's speed; the table, {rival['psnr']:.1f} dB at "
                f"{source['ms'] / table['ms']:.2f} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
