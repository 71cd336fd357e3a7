from benchmarks.service.path_cost import path_cost_table


def test_a_path_costs_at_most_16_bytes_a_point():
    ((_, tracks, points, bytes_a_point, *_),) = path_cost_table(None, simulated_s=20).rows
    assert points > 10 * tracks > 0
    assert 0 < bytes_a_point <= 16
