from benchmarks.chaos import Chaos


def test_a_small_chaos_run_loses_and_duplicates_nothing(rig, redis_server):
    chaos = Chaos(rig, redis_server, seed=1, faults=0.1)

    assert chaos.run(targets=120, blows=3) == {}
    assert chaos.faulted
    assert chaos.tries.total() > chaos.faulted + 240, "The blows were meant to cut calls off"
