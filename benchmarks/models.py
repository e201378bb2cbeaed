"""What the presets cost beside the default model, and what learning the sky gains."""

import statistics
from pathlib import Path

from learned_shader import LearnedShader, Trainer
from learned_shader.gpu.offscreen import fill
from learned_shader.gpu.textures import create_frame
from learned_shader.sources import open_source

from harness import fill_pool, finishing, report, report_ratio, start, take_turns

ROUNDS = 9
SAMPLES = 2**17  # in each turn


def training(device, frame, batch_size, models):
    """Returns the trainers, a few steps in."""
    trainers = {
        name: Trainer(device, batch_size=batch_size, **model) for name, model in models.items()
    }

    def steps(trainer):
        fill_pool(device, trainer, frame, 1)
        count = SAMPLES // batch_size
        return finishing(device, lambda encoder: trainer.train(encoder, frame, 0.1, count))

    seconds = take_turns({name: steps(trainer) for name, trainer in trainers.items()}, ROUNDS)
    tiny = seconds.pop("tiny")
    report(
        f"tiny at batch {batch_size}", f"{SAMPLES / statistics.median(tiny) / 1e6:.2f} million/s"
    )
    for name, times in seconds.items():
        report_ratio(f"  {name}", tiny, times, 0.6 * (name in ("grid", "motion")))
    return trainers


def drawing(device, draws):
    """The speed of each over the first's."""
    output = create_frame(device, (960, 540))
    rivals = {
        name: finishing(device, lambda encoder, draw=draw: draw(encoder, output, 0.173))
        for name, draw in draws.items()
    }
    (first, base), *others = take_turns(rivals, ROUNDS).items()
    for name, times in others:
        report_ratio(f"Drawing {name}, over {first}", base, times)


def main():
    device, _ = start(__doc__)
    frame = create_frame(device, (256, 144))
    fill(device, open_source(device, "nebula").render, frame, 0.0)
    presets = {name: {"model": name} for name in ("tiny", "grid", "motion")}
    training(device, frame, 256, presets | {"grid, 8 MiB": {"model": "grid", "max_kib": 8192}})
    trainers = training(device, frame, 1024, presets | {"wide": {"model": "wide"}})
    training(device, frame, 4096, presets)
    drawing(device, {name: trainer.freeze().evaluate for name, trainer in trainers.items()})
    sky = LearnedShader.load(device, Path(__file__).parent.parent / "assets" / "sky")
    drawing(device, {"its source": open_source(device, "sky").render, "the sky": sky.evaluate})


if __name__ == "__main__":
    main()
