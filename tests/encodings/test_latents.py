"""A material's kernels and samplers, against the reference."""

import numpy as np
import pytest

from learned_shader import LearnedShader, Trainer
from learned_shader.checkpoint.snapshot import Snapshot
from learned_shader.gpu.adapters import open_device
from learned_shader.materials.drawing import level_of
from learned_shader.mlp import reference
from learned_shader.mlp.check import first_gradient
from learned_shader.mlp.options import Options
from learned_shader.mlp.replay import record_fields, record_parts
from learned_shader.sources.materials.levels import Maps

from maps import WET, material, psnr, random_material
from support import first_is_quick, snapshot, train, use_tuning

SIZE, BATCH = (64, 40), 2000


def trilinear(levels, uv, depth):
    def bilinear(level, uv):
        height, width = level.shape[:2]
        position = uv * [width, height] - 0.5
        low = np.floor(position).astype(int)
        total = 0
        for corner in ([0, 0], [0, 1], [1, 0], [1, 1]):
            x, y = (low + corner) % [width, height]
            total += level[y, x] * np.prod(1 - np.abs(position - low - corner)) / 65535
        return total

    upper = min(int(depth) + 1, len(levels) - 1)
    return (1 - depth % 1) * bilinear(levels[int(depth)], uv) + depth % 1 * bilinear(
        levels[upper], uv
    )


@pytest.mark.parametrize(
    ("tuning", "latents", "roles"),
    first_is_quick(
        (None, "bc5", ("color", "normal", "roughness")),
        ("features", "bc5", ("color", "normal", "roughness")),
        ("features", "rgba4", ("color",)),
        ("discrete", "bc5", ("color", "normal", "roughness")),
        ("direct3d", "rgba4", ("color", "normal", "roughness")),
    ),
)
def test_a_step_matches_the_reference(device, monkeypatch, tuning, latents, roles):
    if tuning == "features":
        device = open_device()
    elif tuning:
        use_tuning(monkeypatch, tuning)
    saved = random_material(latents, roles=roles, size=SIZE, uniforms=(WET,))
    model, weights = saved.model, saved.weights.astype(np.float32)
    options = Options(model=model, recipe="classic", batch_size=BATCH, learning_rate=0.05)
    trainer = Trainer._restored(device, options, Snapshot.starting_from(weights))
    maps = Maps.of([(role, material(SIZE)[role]) for role in roles], SIZE)
    train(device, trainer, maps.uploaded(device), {"level": 0, "wet": 1.5}, 1)

    records = trainer._kernels._samples.read().reshape(-1, 4 * record_parts(model))[:BATCH]
    fields, wanted = np.split(records[:, : len(record_fields(model))].astype(float), [5], 1)
    fields, depths = fields[:, :4], (fields[:, 2] + 1) / 2 * (len(maps.levels) - 1)
    assert (fields[:, 3] == 0.5).all()
    assert 0 < np.mean(np.abs(depths - depths.round()) > 0.01) < 0.2
    assert len(set(depths.round())) > 2
    read = [
        trilinear(maps.levels, uv / 2 + 0.5, d) for uv, d in zip(fields[:, :2], depths, strict=True)
    ]
    np.testing.assert_allclose(wanted, read, atol=1e-3)

    _, expected = reference.backward(model, weights.astype(float), fields, wanted, depths >= 0)
    after = snapshot(trainer)
    found = first_gradient(options, after)
    for part in np.split(np.array([found, expected]), [model.network_size], 1):
        # A filtered value that lies halfway between two bytes may be rounded either way.
        assert np.linalg.norm(part[0] - part[1]) < 0.02 * np.linalg.norm(part[1])

    # The GPU rounds what it has moved as NumPy does, but for the odd tie and for unused texels.
    moved, size = after.first_moment[model.network_size :] != 0, model.network_size
    whole = np.repeat(moved.reshape(-1, 32).all(1), 32)
    assert whole.sum() > 300
    assert (after.average[size:][whole] != weights[size:][whole]).mean() > 0.3
    assert (after.average == model.rounded(after.weights))[size:][whole].mean() > 0.97
    assert (after.average == model.rounded(after.average)).all()


@pytest.mark.parametrize("latents", ["bc5", "rgba4"])
def test_every_way_of_drawing_gives_the_reference_s_maps(device, latents):
    saved = random_material(latents, size=SIZE)
    model, weights = saved.model, saved.weights.astype(np.float32)
    drawables = [LearnedShader(each, saved) for each in (device, open_device())]
    if latents == "bc5":
        drawables.append(
            Trainer._restored(device, Options(model=model), Snapshot.starting_from(weights))
        )
    for level, size in list(enumerate(saved.signature.domain.level_sizes))[::2]:
        wanted = reference.forward(model, weights, reference.pixel_inputs(*size, level / 3 - 1))
        assert level or wanted.std(0).min() > 0.01
        for each in drawables:
            found = np.dstack(list(level_of(each, level).values()))
            assert psnr(found.reshape(wanted.shape), wanted) > 60
