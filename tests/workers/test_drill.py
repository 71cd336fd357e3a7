import subprocess
import sys

# In a process of its own, since this one may have any kernel loaded already.
PROGRAM = """
import numpy as np
from numba.core import event
from hebbtrack_workers.classifiers import CLASSIFIERS, make_learner
from hebbtrack_workers.classifiers.drill import drill

random = np.random.default_rng(1)
for name in CLASSIFIERS:
    drill(name)
    with event.install_recorder("numba:compiler_lock") as recorder:
        learner = make_learner(name)
        for labels in [[], [0], [0, 1], [], [2], [0, 1, 2, 3]] * 15:
            patches = random.integers(0, 256, (len(labels), 64, 32, 3), np.uint8)
            codes = learner.encode(patches, patches[..., 0].copy())
            learner.scores(codes, labels)
            learner.scores(codes, [0, 1, 2, 3])
            learner.learn(codes, labels)
        learner.forget(1)
        learner.scores(codes, [0, 1])
    print(name, len(recorder.buffer))
"""


def test_after_the_drill_no_frame_loads_a_kernel_however_many_it_shows():
    lines = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stdout
    loads = dict(line.split() for line in lines.splitlines())
    assert "hebbian-paper" in loads
    assert loads == dict.fromkeys(loads, "0")
