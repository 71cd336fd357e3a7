"""One plain scene under each kind of light, weather and camera fault."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from benchmarks.scenes import clutter, light, unsteady
from benchmarks.scenes.staging import LEFT, RIGHT, across, people, stage
from hebbtrack_workers.simulation.effects import Effect
from hebbtrack_workers.simulation.painting import Sun
from hebbtrack_workers.simulation.scene import Scene

Condition = Callable[[Scene], Scene]

SECONDS = 9.0
CHANGE_S = 4.0
"""When a sudden change comes. Both passers-by are well in view by then, and meet three seconds later."""
NIGHT_SIGMA = 10.0


def passers_by(seed: int) -> Scene:
    return stage(people(seed, across(0.5, LEFT, 11.5), across(1.0, RIGHT, 14.0)), SECONDS, seed)


def passers_by_under(condition: Condition, seed: int) -> Scene:
    return condition(passers_by(seed))


def empty_under(condition: Condition, seed: int) -> Scene:
    return condition(stage([], SECONDS, seed))


def _with(*effects: Effect) -> Condition:
    """They come before the sensor's own noise."""
    return lambda scene: replace(scene, effects=(*effects, *scene.effects))


def _infrared(scene: Scene) -> Scene:
    actors = [light.InInfrared(actor, CHANGE_S) for actor in scene.actors]
    return replace(scene, actors=actors, effects=(*scene.effects, light.Infrared(CHANGE_S)))


def _dusk(scene: Scene) -> Scene:
    """Nightfall in six seconds: the picture dims a little, and the gain that holds it up brings noise."""
    fading = light.Lighting(lambda time_s: np.interp(time_s, (1, 7), (1, 0.6)))
    return _with(fading, light.Grain(lambda time_s: float(np.interp(time_s, (1, 7), (0, NIGHT_SIGMA)))))(scene)


def _overcast() -> Effect:
    return light.Lighting(lambda _: (0.6, 0.62, 0.66))


CONDITIONS: Mapping[str, Condition] = {
    "low-rate": lambda scene: replace(scene, fps=3.0),
    "uneven-rate": unsteady.UnevenScene.of,
    "lights-off": _with(light.lights_switched(CHANGE_S, on=False)),
    "lights-on": _with(light.lights_switched(CHANGE_S, on=True)),
    "infrared": _infrared,
    "cloud": _with(light.passing_cloud(CHANGE_S)),
    "exposure": _with(light.exposure_swings(CHANGE_S)),
    "night": _with(light.Lighting(lambda _: light.one_lamp()), light.Grain(lambda _: NIGHT_SIGMA)),
    "dusk": _dusk,
    "clock": _with(clutter.clock),
    "tree": lambda scene: replace(scene, scenery=[clutter.SwayingTree(scene.camera, 3.5, 16.5)]),
    "rain": _with(_overcast(), clutter.rain),
    "snow": lambda scene: _with(_overcast(), clutter.Snow(scene.seed))(scene),
    "screen": lambda scene: replace(scene, scenery=[clutter.screen]),
    "long-shadows": lambda scene: replace(scene, sun=Sun(2.0, -0.6, darkness=0.5)),
    "headlights": _with(light.headlights(CHANGE_S)),
    "wind": lambda scene: unsteady.ShiftedScene.of(scene, unsteady.wind),
    "small-knock": lambda scene: unsteady.ShiftedScene.of(scene, unsteady.knock(CHANGE_S, 7, -4)),
    "large-knock": lambda scene: unsteady.ShiftedScene.of(scene, unsteady.knock(CHANGE_S, -70, 40)),
}
