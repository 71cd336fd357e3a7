import numpy as np
import pytest

from hebbtrack_models.htm import synapses
from hebbtrack_models.htm.pooler import Pool, PoolerSettings, SpatialPooler, random_pools
from tests.models.htm.statements import PlainPooler


@pytest.mark.parametrize(
    "settings",
    [
        PoolerSettings(700, 130, 0.5, 0.1, 0.05, 0.02, 0.1, boost_strength=0.0),
        PoolerSettings(1000, 64, 0.01, 0.1, 0.1, 0.05, 0.5, boost_strength=3.0, duty_period_steps=30),
        PoolerSettings(128, 37, 1.0, 1.0, 0.3, 0.3, 0.2),
        PoolerSettings(90, 70, 0.2, 0.1, 0.05, 0.25, 0.3, 4, 6.0, duty_period_steps=40, least_duty_share=0.9),
    ],
)
def test_it_follows_the_plain_statement(settings):
    rng, pools = np.random.default_rng(0), list(random_pools(settings, 0))
    pooler, plain = SpatialPooler(settings, pools), PlainPooler(settings, pools)
    for _ in range(250):
        bits, learn = rng.random(settings.inputs) < rng.choice([0, 0.05, 0.2, 0.9]), rng.random() < 0.8
        assert pooler.compute(np.flatnonzero(bits), learn).tolist() == plain.compute(bits, learn)
    assert np.array_equal(pooler.synapses.permanences.ravel(), plain.permanences[plain.pools])
    assert np.array_equal(pooler.boosts, plain.boosts)


def test_overlaps_may_be_far_more_than_a_byte_holds():
    pool = Pool(np.arange(70_000), np.ones(70_000, np.float32))
    pooler = SpatialPooler(PoolerSettings(70_000, 9, 1.0, 0.5), [pool] * 9)
    assert synapses.overlaps(pooler.synapses, pool.inputs).tolist() == [70_000] * 9


def test_a_new_pool_is_half_connected_and_even_on_each_side():
    pools = list(random_pools(PoolerSettings(4001, 20, 0.5, 0.1, connected_permanence=0.1), 0))
    assert {len(set(pool.inputs)) for pool in pools} == {2001}
    permanences = np.concatenate([pool.permanences for pool in pools])
    shares = np.histogram(permanences, [0, 0.05, 0.1, 0.55, 1])[0] / len(permanences)
    assert shares == pytest.approx([0.25] * 4, abs=0.01)


def test_a_pool_of_the_wrong_size_is_refused():
    with pytest.raises(ValueError, match="6 synapses, not 5"):
        SpatialPooler(PoolerSettings(10, 1, 0.5, 1.0), [Pool(np.arange(6), np.ones(6, np.float32))])
